"""Jobs and caches. Nothing here knows of faces or classes."""
