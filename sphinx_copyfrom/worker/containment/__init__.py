"""Limit what an example may change, reach and read."""
