"""A reader for each file format: bytes in, a `Grid` out. `sources.py` chooses among them."""
