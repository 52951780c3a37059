"""The report of a check in each of its formats, for people and for tools."""
