"""Signatures: reading them from text, and holding hand-written API pages against the library."""
