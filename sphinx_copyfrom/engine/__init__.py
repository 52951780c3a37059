"""The one check step, and what a check must be to take part in it."""
