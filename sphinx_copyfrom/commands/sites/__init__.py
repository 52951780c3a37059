"""How ``check`` and ``fix`` get their findings: through a Sphinx build that is safe to try."""
