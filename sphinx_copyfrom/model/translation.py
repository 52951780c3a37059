"""The mark that a draft puts before each text that a person has yet to translate."""

MARK = "TRANSLATE-ME:"


def marked(text: str) -> str:
    """Return the text with the mark before it."""
    return f"{MARK} {text}"
