"""Plumbing that knows nothing of documentation: files, folders, git, text and digests."""
