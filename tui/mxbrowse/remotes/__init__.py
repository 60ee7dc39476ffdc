"""List servers. This is the only code that touches the network."""
