"""Normalize and take apart dotted names, as people type them."""

from __future__ import annotations

import unicodedata

from . import limits


def plain(text: str) -> str:
    """Return the text with full-width characters as ASCII, and without invisible marks."""
    return unicodedata.normalize("NFKC", text).translate({0x200B: None, 0xFEFF: None})


def is_dotted_name(text: str) -> bool:
    return len(text) <= limits.REFERENCE_CHARACTERS and all(
        part.isidentifier() for part in text.split(".")
    )


def top_level(name: str) -> str:
    return name.partition(".")[0]
