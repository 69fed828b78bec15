"""The use cases that the web pages and the CLI share."""
