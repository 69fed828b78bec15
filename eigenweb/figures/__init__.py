"""Arrays as pictures and charts."""
