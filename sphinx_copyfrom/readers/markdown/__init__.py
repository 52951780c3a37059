"""Markdown, read by markdown-it-py as CommonMark with the notations of MyST and MkDocs."""
