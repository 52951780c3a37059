"""Signatures, whether live or written in a page. Several checks share them."""
