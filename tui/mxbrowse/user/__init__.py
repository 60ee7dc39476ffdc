"""What the user makes and chooses: marks, the configuration and the keys."""
