"""Fixing a mapping: a plan that knows no page format, and its edits of a directive."""
