"""A local clone, which is only ever read."""
