"""Make the edits that fix a hand-written object's name, signatures and parameter list."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...core.text import CHINESE, display_width
from ...library.description import Description
from ...model.document import WrittenSignature
from ...model.edits import Edit, TextFile, TextFiles
from ...signatures.docstring_entries import DocstringEntry
from ...signatures.rewrite import rewrite
from . import entries
from .comparison import SignatureComparison
from .list_fixes import ListFix

_DIRECTIVE = re.compile(r"\.\. +[\w:]+ ?::|(?:```|~~~|:::) *\{[\w:]+\}")
#: The characters that would be read as markup in a title.
_MARKUP = re.compile(r"[*|]|(?<=\w)_(?![\w(])")
#: This stands in for a backslash that continues a line, so that the parser sees white space.
_CONTINUES = "\f"


@dataclass(frozen=True)
class Fix:
    """The edits for one object, which may leave some work undone."""

    edits: Sequence[Edit] = ()
    #: Sentences on what the edits leave for a person.
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class _Head:
    """A directive's lines up to its content, and where each of the object's signatures is."""

    #: The index of the first line.
    first: int
    text: str
    spans: Sequence[slice]
    is_markdown: bool
    #: Whether the text is a section's title and any underline, instead of a directive.
    is_title: bool = False


def fix(
    comparison: SignatureComparison,
    found: Description,
    described: Mapping[str, DocstringEntry],
    files: TextFiles,
) -> Fix:
    """Return the fix for a comparison. ``found`` describes the name as the page spells it."""
    request = comparison.request
    file = files.get(request.place.path)
    if not file or any(fault.about == "unreadable" for fault in comparison.faults):
        return Fix()
    head = _find_title(file, request) or _find_directive(file, request.place.line, request.written)
    if not head:
        return Fix()
    edits = _head_edits(file, head, comparison, found)
    if edits is None:
        return Fix()

    changes = comparison.list_changes
    if not (changes or (changes.order and request.items)):  # The entries may have to be reordered.
        return Fix(edits)
    list_file = files.get(request.items[0].path or file.path)
    is_same_file = list_file is not None and list_file.path == file.path
    after = head.first if is_same_file else -1
    listed = entries.find(request.items, list_file.lines, after) if list_file else None
    if not list_file or not listed:
        return Fix(edits, ["Bring the parameter list in line by hand."] if changes else [])
    if entries.is_chinese(listed):
        in_chinese = {name for name, entry in described.items() if CHINESE.search(entry.text)}
        if names := [added.name for added in changes.added if added.name not in in_chinese]:
            return Fix((), [f"Describe {', '.join(map(repr, names))} in the list, in Chinese."])
    is_markdown = head.is_markdown if is_same_file else list_file.path.endswith(".md")
    list_fix = ListFix(list_file, listed, is_markdown)
    edits = [*edits, *list_fix.edits(changes, described)]
    if outdated := ", ".join(map(repr, list_fix.outdated)):
        return Fix((), [f"The entry of {outdated} explains the old default. Reword it by hand."])
    return Fix(edits, list_fix.remarks)


def _head_edits(
    file: TextFile, head: _Head, comparison: SignatureComparison, found: Description
) -> list[Edit] | None:
    """Return the edits that fix all the signatures, or None if they cannot all be fixed."""
    fixed = [
        _fixed(written, head.text[span], comparison, found)
        for written, span in zip(comparison.request.written, head.spans, strict=True)
    ]
    distinct = {"".join(signature.split()) for signature in fixed if signature}
    if len(distinct) < len(fixed):  # One signature cannot be fixed, or two would become the same.
        return None
    text = head.text
    for span, new in reversed(list(zip(head.spans, fixed, strict=True))):
        text = f"{text[: span.start]}{new}{text[span.stop :]}"
    if text == head.text:
        return []
    lines = text.replace(_CONTINUES, "\\").split("\n")
    if head.is_title:
        lines = _as_title(lines)
    return [file.edit(head.first + 1, head.text.count("\n") + 1, lines)]


def _fixed(
    written: str, text: str, comparison: SignatureComparison, found: Description
) -> str | None:
    """Return one signature with its parameters and name corrected, or None if that fails.

    ``written`` is the signature as it was parsed, and ``text`` is how the file has it.
    """
    fit = comparison.fits.get(written)
    new = rewrite(text, fit) if fit else text
    if new is None or new.count("`") > text.count("`"):  # A backtick could end a Markdown fence.
        return None
    if found.exists:
        return new
    name, bracket, rest = new.partition("(")
    parts, whole = name.rstrip().split("."), found.name.split(".")
    index = found.longest.count(".") + 1 - (len(whole) - len(parts))
    if index < 0 or parts[index] != found.absent_part:
        return None  # The misspelt part comes from the enclosing module or class directive.
    parts[index] = found.respelt
    return ".".join(parts) + name[len(name.rstrip()) :] + bracket + rest


def _find_title(file: TextFile, request: WrittenSignature) -> _Head | None:
    """Return the section title that gives the signature, if a title does."""
    first, written = request.place.line - 1, request.written[0]
    line, under = (*file.lines[first : first + 2], "", "")[:2]
    line = line.replace("\\", "")
    if not re.fullmatch(rf"(?:#+ +)?{re.escape(written)}(?:\(\))? *", line):
        return None
    is_markdown, start = line.startswith("#"), line.index(written)
    is_overlined = first > 0 and file.lines[first - 1] == under
    if not is_markdown and (is_overlined or not re.fullmatch(r"(\W)\1+ *", under)):
        return None
    text = line if is_markdown else f"{line}\n{under}"
    return _Head(first, text, [slice(start, start + len(written))], is_markdown, is_title=True)


def _as_title(lines: Sequence[str]) -> list[str]:
    """Escape the markup in a title, and lengthen its underline to match."""
    title = _MARKUP.sub(r"\\\g<0>", lines[0])
    return [title, *(line.rstrip().ljust(display_width(title), line[0]) for line in lines[1:])]


def _find_directive(file: TextFile, line: int, written: Sequence[str]) -> _Head | None:
    """Return the head of the directive nearest to a line that has these signatures."""
    for first in entries.nearest_first(line, file.lines):
        if not (directive := _DIRECTIVE.search(file.lines[first])):
            continue
        end = first + 1
        while end < len(file.lines) and file.lines[end].strip():
            end += 1
        text = "\n".join(file.lines[first:end])
        if _CONTINUES in text:
            return None
        text = re.sub(r"\\(?= *\n)", _CONTINUES, text)
        if spans := _spans(text, directive.end(), written):
            return _Head(first, text, spans, directive[0].endswith("}"))
    return None


def _spans(text: str, start: int, written: Sequence[str]) -> list[slice]:
    """Return the spans of the signatures after ``start``, or none unless each fills its lines.

    Sphinx has joined continued lines and trimmed them, so white space is not compared.
    """
    offsets = [offset for offset in range(start, len(text)) if not text[offset].isspace()]
    squeezed = "".join(text[offset] for offset in offsets)
    spans, at = [], 0
    for signature in written:
        sought = "".join(signature.split())
        while (at := squeezed.find(sought, at)) >= 0:
            span = slice(offsets[at], offsets[at + len(sought) - 1] + 1)
            before = text[start : span.start].rpartition("\n")[2]
            after = text[span.stop :].partition("\n")[0]
            if not before.strip() and not after.strip():
                break
            at += 1
        else:
            return []
        spans.append(span)
        at += len(sought)
    return spans
