"""MkDocs sites: what ``mkdocs.yml`` says, and the objects that ``::: name`` shows."""
