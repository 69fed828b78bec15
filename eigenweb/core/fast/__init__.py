"""Tuned arithmetic. It gives the same answers as the plain files above it."""
