"""Worksheets: their format, where they are kept, and their right answers."""
