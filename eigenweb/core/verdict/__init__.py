"""Known, unsure, stranger or not a face. `judge.py` is the way in."""
