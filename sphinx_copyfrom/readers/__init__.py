"""The front ends that need no Sphinx: Markdown, MkDocs, notebooks and modules."""
