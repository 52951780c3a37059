"""Examples: finding one in a docstring, splitting it into statements, and judging its run."""
