"""Inspect the library: the object, source, signatures and members behind a name."""
