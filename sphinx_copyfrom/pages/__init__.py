"""What checks need of Sphinx: a base for directives, a record of each page, and plain nodes."""
