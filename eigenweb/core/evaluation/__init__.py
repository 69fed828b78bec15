"""Measuring a recipe: splits, scores, metrics and disturbed test photos."""
