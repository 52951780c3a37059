"""Normalize and take apart dotted names, as people type them."""

from __future__ import annotations

import re
import unicodedata

from . import limits

_LABELLED = re.compile(r"^(?P<package>\w+)@(?P<label>\w+)(?=\.|$)")


def plain(text: str) -> str:
    """Return the text with full-width characters as ASCII, and without invisible marks."""
    return unicodedata.normalize("NFKC", text).translate({0x200B: None, 0xFEFF: None})


def is_dotted_name(text: str) -> bool:
    return len(text) <= limits.REFERENCE_CHARACTERS and all(
        part.isidentifier() for part in text.split(".")
    )


def top_level(name: str) -> str:
    return name.partition(".")[0]


def label_of(name: str) -> str:
    """Return the label of a name in another release, such as ``1`` for ``numpy@1.in1d``, or ""."""
    found = _LABELLED.match(name)
    return found["label"] if found else ""


def without_label(name: str) -> str:
    """Return a name as code spells it, such as ``numpy.in1d`` for ``numpy@1.in1d``."""
    return _LABELLED.sub(r"\g<package>", name)


def in_release(key: str, name: str) -> str:
    """Return a package's dotted name with a library key, such as ``numpy@1``, as its first part."""
    return key + name.removeprefix(top_level(name))


def is_api_name(text: str) -> bool:
    """Return whether the text is a dotted name, with or without the label of a release."""
    return is_dotted_name(without_label(text))
