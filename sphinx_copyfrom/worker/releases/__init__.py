"""List what a release offers, and tell which of its names are aliases."""
