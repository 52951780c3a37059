"""The data that all parts share: documents, findings, edits, settings and guesses."""
