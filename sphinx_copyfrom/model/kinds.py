"""The subtypes of ``copyfrom`` warnings that belong to no one check."""

from __future__ import annotations


class Kind(str):
    """A kind of finding, with one sentence on its usual cause and one on its cure.

    A plug-in may add an ``explanation`` in Markdown, which the ``explain`` command prints. Those of
    our own kinds are in ``findings.md``. A kind that is read from the cache has only its name.
    """

    cause: str
    cure: str
    explanation: str

    def __new__(cls, name: str, cause: str = "", cure: str = "", explanation: str = "") -> Kind:
        kind = super().__new__(cls, name)
        kind.cause, kind.cure, kind.explanation = cause, cure, explanation
        return kind


SYNTAX = Kind(
    "syntax",
    "A reference, row or flag is malformed, or an example is not Python.",
    "Write it in the form that the message gives.",
)
IMPORT = Kind(
    "import",
    "A library is not installed, or it or its `setup` raises, crashes or hangs.",
    "Install it for the interpreter named, set its `python`, or mark it `optional`.",
)
STALE_LIBRARY = Kind(
    "stale-library",
    "The installed library fails `require`, or differs from the `source` checkout.",
    "Install the version that the pages are for.",
)
MISSING_OBJECT = Kind(
    "missing-object",
    "A name is misspelt, or the library has moved or dropped it.",
    "Use one of the near names, or remove the page.",
)
LEFTOVER = Kind(
    "leftover",
    "A marker shares its line with other text, so it was published as text.",
    "Give it a line of its own, or quote it as code.",
)
BASELINE = Kind(
    "baseline",
    "A fault that the baseline lists has been fixed.",
    "Delete that line, or run `sphinx-copyfrom accept` again.",
)

SIGNATURE = Kind(
    "signature",
    "A hand-written signature or parameter list is not the library's.",
    "Run `sphinx-copyfrom fix`, or paste the corrected signature and bring the list in line.",
)
SHARED = (SYNTAX, IMPORT, STALE_LIBRARY, MISSING_OBJECT, LEFTOVER, BASELINE)
