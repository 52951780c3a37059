"""Work out new expected output, and the edits that put it into a page or a docstring."""
