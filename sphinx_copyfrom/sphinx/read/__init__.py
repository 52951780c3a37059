"""The adapter that makes a document of a doctree, with the real file and line of each part."""
