"""The edits that fix a hand-written object: its name, its signatures and its parameter list."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...core.text import display_width
from ...core.words import CHINESE
from ...library.description import Description
from ...model.document import WrittenSignature
from ...model.edits import Edit, TextFile, TextFiles
from ...signatures.descriptions import DocstringEntry
from ...signatures.rewrite import rewrite
from . import entries
from .comparison import SignatureComparison
from .list_fixes import ListFix

_DIRECTIVE = re.compile(r"\.\. +[\w:]+ ?::|(?:```|~~~|:::) *\{[\w:]+\}")
#: What markup would take for its own in a title.
_MARKUP = re.compile(r"[*|]|(?<=\w)_(?![\w(])")
#: Stands for the backslash that continues a line, and is white space to the signature's reader.
_CONTINUES = "\f"


@dataclass(frozen=True)
class Fix:
    edits: Sequence[Edit] = ()
    #: Sentences on what the edits leave for a person.
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class _Head:
    """A directive's lines up to its content, and where each of the object's signatures is."""

    first: int
    text: str
    spans: Sequence[slice]
    is_markdown: bool
    #: If so, it is a section's title and any underline.
    is_title: bool = False


def fix(
    comparison: SignatureComparison,
    found: Description,
    described: Mapping[str, DocstringEntry],
    files: TextFiles,
) -> Fix:
    """``found`` is what the page's own name leads to."""
    request = comparison.request
    file = files.get(request.place.path)
    head = file and (_title(file, request) or _find_head(file, request.place.line, request.written))
    if not file or not head or any(fault.about == "unreadable" for fault in comparison.faults):
        return Fix()
    texts = [head.text[span] for span in head.spans]
    fixed = [_fixed(*pair, comparison, found) for pair in zip(request.written, texts, strict=True)]
    distinct = {"".join(each.split()) for each in fixed if each}
    if len(distinct) < len(fixed):  # One cannot be fixed, or two would become the same.
        return Fix()
    text = head.text
    for span, new in reversed(list(zip(head.spans, fixed, strict=True))):
        text = f"{text[: span.start]}{new}{text[span.stop :]}"
    lines = text.replace(_CONTINUES, "\\").split("\n")
    lines = _as_title(lines) if head.is_title else lines
    edits = [file.edit(head.first + 1, head.text.count("\n") + 1, lines)] * (text != head.text)

    changes = comparison.list_changes
    if not changes:
        return Fix(edits)
    list_file = files.get(request.items[0].path or file.path)
    after = head.first if list_file and list_file.path == file.path else -1
    listed = list_file and entries.find(request.items, list_file.lines, after)
    if not list_file or not listed:
        return Fix(edits, ["Bring the parameter list in line by hand."])
    if entries.is_chinese(listed):
        in_chinese = {name for name, each in described.items() if CHINESE.search(each.text)}
        if names := [each.name for each in changes.added if each.name not in in_chinese]:
            return Fix((), [f"Describe {', '.join(map(repr, names))} in the list, in Chinese."])
    is_markdown = head.is_markdown if after >= 0 else list_file.path.endswith(".md")
    in_list = ListFix(list_file, listed, is_markdown)
    return Fix([*edits, *in_list.edits(changes, described)], in_list.remarks)


def _fixed(
    written: str, text: str, comparison: SignatureComparison, found: Description
) -> str | None:
    fit = comparison.fits.get(written)
    new = rewrite(text, fit) if fit else text
    if new is None or new.count("`") > text.count("`"):  # It would end a Markdown fence.
        return None
    if found.exists:
        return new
    name, bracket, rest = new.partition("(")
    parts, whole = name.rstrip().split("."), found.name.split(".")
    index = found.longest.count(".") + 1 - (len(whole) - len(parts))
    if index < 0 or parts[index] != found.absent_part:
        return None  # That part of the name is its module's or its class's.
    parts[index] = found.respelt
    return ".".join(parts) + name[len(name.rstrip()) :] + bracket + rest


def _title(file: TextFile, request: WrittenSignature) -> _Head | None:
    first, written = request.place.line - 1, request.written[0]
    line, under = (*file.lines[first : first + 2], "", "")[:2]
    line = line.replace("\\", "")
    if not re.fullmatch(rf"(?:#+ +)?{re.escape(written)}(?:\(\))? *", line):
        return None
    is_markdown, start = line.startswith("#"), line.index(written)
    is_overlined = first and file.lines[first - 1] == under
    if not is_markdown and (is_overlined or not re.fullmatch(r"(\W)\1+ *", under)):
        return None
    text = line if is_markdown else f"{line}\n{under}"
    return _Head(first, text, [slice(start, start + len(written))], is_markdown, True)


def _as_title(lines: Sequence[str]) -> list[str]:
    title, under = _MARKUP.sub(r"\\\g<0>", lines[0]), lines[1:]
    return [title, *(each.rstrip().ljust(display_width(title), each[0]) for each in under)]


def _find_head(file: TextFile, line: int, written: Sequence[str]) -> _Head | None:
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
    """Sphinx has joined continued lines and trimmed them, so white space is not compared."""
    places = [n for n in range(start, len(text)) if not text[n].isspace()]
    squeezed = "".join(text[n] for n in places)
    spans, at = [], 0
    for each in ("".join(each.split()) for each in written):
        while (at := squeezed.find(each, at)) >= 0:
            span = slice(places[at], places[at + len(each) - 1] + 1)
            before = text[start : span.start].rpartition("\n")[2]
            if not before.strip() and not text[span.stop :].partition("\n")[0].strip():
                break
            at += 1
        else:
            return []
        spans.append(span)
        at += len(each)
    return spans
