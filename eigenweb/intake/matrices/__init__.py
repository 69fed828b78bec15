"""Matrix files -> photos."""
