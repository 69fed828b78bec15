"""A collection's snapshot, faces and models, from the store or from files."""
