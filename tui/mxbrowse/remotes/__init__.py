"""List servers, and GitHub's API. This is the only code that touches the network."""
