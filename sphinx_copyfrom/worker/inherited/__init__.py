"""Modules that are put on the path of the Python processes that an example starts."""
