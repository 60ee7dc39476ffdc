"""The text of a search, parsed."""
