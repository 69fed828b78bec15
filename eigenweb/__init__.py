"""Eigenweb: an eigenface laboratory in the browser."""
