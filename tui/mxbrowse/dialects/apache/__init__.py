"""Apache's relays of GitHub."""
