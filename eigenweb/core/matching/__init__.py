"""From coordinates to a ranking and a name: the last step of every method."""
