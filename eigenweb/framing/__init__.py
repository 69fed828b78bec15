"""Photos -> faces. `faces.py` is the way in. OpenCV loads only when a face must be found."""
