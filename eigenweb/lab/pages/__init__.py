"""One module for each page. `catalogue.py` lists them."""
