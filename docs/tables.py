"""Bring up to date what the manual takes from the code: its tables and the output of its commands.

Name some pages to update only those.
"""

import re
import sys
from dataclasses import fields
from pathlib import Path

from sphinx_copyfrom.cli.explain import all_kinds
from sphinx_copyfrom.core import limits
from sphinx_copyfrom.model import settings
from sphinx_copyfrom.model.guesses import GUESSES

from . import transcripts

PAGES = sorted(Path(__file__).parent.glob("*.md"))


def _settings(cls, prefix):
    yield "Name", "Default", "Meaning"
    for field in (each for each in fields(cls) if each.metadata):
        default = "[]" if field.default == () else repr(field.default).replace("'", '"')
        shown = field.metadata["shown"] or f"`{default}`"
        yield f"`{prefix}{field.name.removesuffix('_')}`", shown, field.metadata["meaning"]


def _findings():
    yield "Subtype", "Usual cause", "Cure"
    for kind in all_kinds():
        yield f"`{kind}`", kind.cause, kind.cure


def _guesses():
    yield "Guess", "When it excuses a claim"
    for guess in GUESSES:
        yield f"`{guess.name}`", guess.meaning


def _limits():
    yield "What", "Limit"
    source = Path(limits.__file__).read_text(encoding="utf-8")
    for comment, name in re.findall(r"((?:#: .*\n)*)([A-Z_]+) =", source):
        meaning = " ".join(comment.replace("#: ", "").replace("``", "`").split())
        assert meaning, f"limits.{name} needs a comment, which is its row in the manual"
        yield meaning.rstrip("."), f"{getattr(limits, name):,}"


TABLES = {
    "settings": lambda: _settings(settings.Settings, settings.PREFIX),
    "library": lambda: _settings(settings.LibrarySettings, ""),
    "findings": _findings,
    "guesses": _guesses,
    "limits": _limits,
}


def with_tables(text):
    """Return a page with a fresh table under each ``<!-- table: NAME -->``."""

    def table(match):
        heading, *rows = TABLES[match[2]]()
        lines = [heading, ["---"] * len(heading), *rows]
        return match[1] + "".join(f"| {' | '.join(line)} |\n" for line in lines)

    return re.sub(r"(<!-- table: (\w+) -->\n\n)(?:\|.*\n)*", table, text)


def current(file):
    """Return the text that a file of the manual should have today."""
    return transcripts.current(with_tables(file.read_text(encoding="utf-8")))


if __name__ == "__main__":
    for file in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        file.write_text(current(file), encoding="utf-8")
