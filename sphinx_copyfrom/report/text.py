"""Format diagnostics for people: in full with their source lines, on one line, or by cause."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..core.text import display_width, indent_of, printable
from ..model.findings import shorten
from . import causes
from .colours import Painter, Style
from .diagnostics import Diagnostic
from .excerpts import SourceLine
from .totals import FINDINGS, counted

#: Marks a finding that ``fix`` can correct.
FIXABLE = "[*]"
_MOST_CHARACTERS = 110
_MOST_CAUSES = 15
#: About how many findings are named under their causes.
_MOST_NAMED = 50
_DIFF_STYLES = {"  -": Style.REMOVED, "  +": Style.ADDED}


def concise(diagnostic: Diagnostic, paint: Painter) -> str:
    """Return the one line that has a finding's place, its kind, and what is wrong."""
    mark = f" {paint(FIXABLE, Style.HELP)}" if diagnostic.is_fixable else ""
    where = paint(diagnostic.where.replace("\n", r"\n"), Style.BOLD)
    return f"{where}: {paint(diagnostic.kind, Style.ERROR)}{mark} {paint(diagnostic.headline)}"


def full(diagnostic: Diagnostic, paint: Painter) -> Iterator[str]:
    """Yield the lines of a finding: what is wrong, the marked source, and what to do."""
    yield concise(diagnostic, paint)
    width = len(str(diagnostic.source[-1].number)) if diagnostic.source else 1
    margin = " " * (width + 1)
    if diagnostic.source:
        yield from _excerpt(diagnostic.source, width, paint)
    for note in diagnostic.notes:
        yield margin + paint(note, _DIFF_STYLES.get(note[:3]))
    label = f"{paint('=', Style.GUTTER)} {paint('help:', Style.HELP)} "
    for sentence in diagnostic.advice:
        yield margin + label + paint(sentence)
        label = " " * len("= help: ")


def _excerpt(source: Sequence[SourceLine], width: int, paint: Painter) -> Iterator[str]:
    def gutter(number: object = "") -> str:
        return paint(f"{number:>{width}} |", Style.GUTTER)

    texts = [line.before + line.marked for line in source if (line.before + line.marked).strip()]
    indent = min((text[: indent_of(text)] for text in texts), key=len, default="")
    yield gutter()
    for line in source:
        before, marked, after = _fitted(line, indent if len(indent) > 8 else "")
        yield f"{gutter(line.number)} {before}{marked}{after}".rstrip()
        if marked:
            carets = paint("^" * display_width(marked), Style.ERROR)
            yield f"{gutter()} {' ' * display_width(before)}{carets}"
    yield gutter()


def _fitted(line: SourceLine, indent: str) -> tuple[str, str, str]:
    """Return the three parts of a line as they are printed. A long line is cut round its mark."""
    parts = line.before.removeprefix(indent), line.marked, line.after
    before, marked, after = (printable(part).replace("\t", "    ") for part in parts)
    if not marked:
        return shorten(before, _MOST_CHARACTERS), "", ""
    marked = shorten(marked, _MOST_CHARACTERS)
    room = max(_MOST_CHARACTERS - len(marked), 20)
    kept = max(room - len(after), room // 2)
    if len(before) > kept:
        before = "…" + before[1 - kept :]
    return before, marked, shorten(after, max(room - len(before), 10))


def by_cause(diagnostics: Sequence[Diagnostic], paint: Painter) -> Iterator[str]:
    """Yield a line for each cause, with a few of its findings below."""
    of = {diagnostic.finding: diagnostic for diagnostic in diagnostics}
    groups = causes.groups(of)
    # Findings with a unique cause are the likeliest to be real, so their groups are always listed.
    listed = [group for n, group in enumerate(groups) if n < _MOST_CAUSES or not group.cause]
    sizes = [len(group.findings) for group in listed]
    fitting = (n for n in range(10, 2, -1) if sum(min(n, size) for size in sizes) <= _MOST_NAMED)
    most = next(fitting, 2)
    for group, count in zip(listed, sizes, strict=True):
        cause = paint(group.cause or "no shared cause", Style.BOLD)
        yield f"{paint(group.kind, Style.ERROR)}, {counted(count, FINDINGS)}: {cause}"
        for diagnostic in (of[finding] for finding in group.findings[:most]):
            yield "  " + paint(shorten(f"{diagnostic.where}: {diagnostic.headline}", 240))
        if count > most:
            yield f"  … and {count - most} more"
    if rest := len(of) - sum(sizes):
        yield f"… and {counted(rest, FINDINGS)} with {len(groups) - len(listed)} further causes"
