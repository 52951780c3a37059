"""Mappings from one library's API to another's, and conversions that show them at work."""
