"""Bring up to date the tables that the manual takes from the code."""

import re
from dataclasses import fields
from pathlib import Path

from sphinx_copyfrom.core import limits
from sphinx_copyfrom.model import settings
from sphinx_copyfrom.model.guesses import GUESSES
from sphinx_copyfrom.plugins import all_kinds

from .transcripts import PAGES


def _settings(cls, prefix):
    yield "Name", "Default", "Meaning"
    for field in (each for each in fields(cls) if each.metadata):
        default = "[]" if field.default == () else repr(field.default).replace("'", '"')
        shown = field.metadata["shown"] or f"`{default}`"
        yield f"`{prefix}{field.name.removesuffix('_')}`", shown, field.metadata["meaning"]


def _findings():
    yield "Kind", "Usual cause"
    for kind in sorted(all_kinds()):
        yield f"[`{kind}`](#{kind})", kind.cause


def _guesses():
    yield "Guess", "When it applies"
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


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(with_tables(page.read_text(encoding="utf-8")), encoding="utf-8")
