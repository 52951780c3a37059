"""Guides from one release of a library to another."""
