"""Who is in each photo, and in which gallery. `readings.py` is the way in."""
