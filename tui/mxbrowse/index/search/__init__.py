"""Narrows and ranks the threads of an index."""
