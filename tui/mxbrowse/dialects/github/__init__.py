"""GitHub's own mail."""
