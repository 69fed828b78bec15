"""Check my code: data to take away, and a student's results beside the lab's own."""
