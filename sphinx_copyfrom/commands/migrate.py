"""``migrate``: from code that a page holds to code that it copies."""

from __future__ import annotations

import difflib
import fnmatch
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.blocks import Piece
from ..core.settings import Settings
from ..core.text import printable
from ..library.description import Description, Detail
from ..library.libraries import Libraries
from ..running.lines import display
from ..running.reference import Reference
from ..running.selection import Examples, NoExampleError
from .inline import Inline, find_inline
from .inline_runs import try_out
from .project import UsageError

_NOT_CARRIED = {"dedent"}


@dataclass
class _Page:
    path: Path
    encoding: str
    #: With their own line ends. A byte order mark stays on the first.
    lines: list[str]
    blocks: list[Inline]


def migrate(sourcedir: Path, write: bool, settings: Settings, conf: dict[str, Any]) -> int:
    if not sourcedir.is_dir():
        raise UsageError(f"{sourcedir} is not a folder.")
    counts: Counter[str] = Counter()
    pages = [page for page in _read_pages(sourcedir, conf, counts) if page.blocks]
    with Libraries(settings) as libraries:
        names = [name for page in pages for block in page.blocks for name in block.owners]
        described = libraries.describe(names, Detail.DOCSTRING)
        others: list[tuple[Path, Piece, Description]] = []
        for page in pages:
            changed = list(page.lines)
            for block in page.blocks:
                owners = [described[name] for name in block.owners if described[name].exists]
                if reference := _same_code(block.piece, owners):
                    shift = len(changed) - len(page.lines)
                    lines = slice(block.piece.start + shift, block.piece.end + shift)
                    changed[lines] = _marker(page, block, reference)
                    counts["replaced"] += 1
                elif owners:
                    others.append((page.path, block.piece, owners[0]))
                else:
                    why = "the page names no object that it could be an example of"
                    if block.owners and (owner := described[block.owners[-1]]):
                        why = (
                            f"{owner.name} does not exist" if owner.longest else owner.why_unchecked
                        )
                    print(f"{page.path}:{block.piece.start + 1}: not run: {why}.")
                    counts["not run"] += 1
            if changed != page.lines and write:
                page.path.write_bytes("".join(changed).encode(page.encoding))
            elif changed != page.lines:
                _print_diff(page, changed)
        counts.update(try_out(others, libraries))
    replaced = counts.pop("replaced", 0)
    done = "replaced" if write else "to replace (with --write)"
    print(
        f"Inline blocks: {replaced} {done}" + "".join(f", {n} {k}" for k, n in counts.items()) + "."
    )
    return int(bool(counts["broken"] or counts["pages unreadable"]))


def _read_pages(sourcedir: Path, conf: dict[str, Any], counts: Counter[str]) -> Iterator[_Page]:
    # Without "-sig" a byte order mark is read as a character, and so is written back as it was.
    encoding = str(conf.get("source_encoding", "utf-8")).lower().removesuffix("-sig")
    suffixes = conf.get("source_suffix", ())
    suffixes = (".rst", ".md", *([suffixes] if isinstance(suffixes, str) else suffixes))
    excluded = ["_build", ".*", *conf.get("exclude_patterns", ())]
    for path in sorted(sourcedir.rglob("*")):
        relative = path.relative_to(sourcedir)
        names = [part.as_posix() for part in (relative, *relative.parents[:-1])]
        if not path.name.lower().endswith(suffixes) or not path.is_file():
            continue
        if any(fnmatch.filter(names, pattern) for pattern in excluded):
            continue
        try:
            lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", path.read_bytes().decode(encoding))
        except UnicodeError as error:
            print(f"{path}: left alone, since it is not {encoding} ({error}). Set source_encoding.")
            counts["pages unreadable"] += 1
            continue
        plain = [line.lstrip("\ufeff").rstrip().expandtabs() for line in lines]
        yield _Page(path, encoding, lines, list(find_inline(plain)))


def _gist(code: str) -> list[str]:
    return [line.rstrip() for line in code.split("\n") if line.strip() not in ("", ">>>")]


def _same_code(piece: Piece, owners: list[Description]) -> Reference | None:
    """The shortest reference that shows this very code."""
    wanted = _gist(display((piece,)))
    for owner in owners:
        examples = Examples(owner.text)
        # A name outlasts a change in the order of the blocks.
        names = [selector for selector in examples.selectors if not selector.isdigit()]
        numbers = map(str, range(1, len(examples.numbered) + 1))
        for selector in (*(names if len(examples.numbered) > 1 else ()), "", *names, *numbers):
            try:
                selection = examples.select(Reference(owner.name, selector))
            except NoExampleError:
                continue
            if _gist(display(selection.shown)) == wanted:
                return Reference(owner.name, selector)
    return None


def _marker(page: _Page, block: Inline, reference: Reference) -> list[str]:
    piece = block.piece
    old = page.lines[piece.start : piece.end]
    margin = old[0][: len(old[0]) - len(old[0].lstrip("\ufeff \t"))]
    options = [f":{k}: {v}".rstrip() for k, v in piece.options if k not in _NOT_CARRIED]
    new = [f"COPY-FROM: {reference}"]
    if options and old[0].lstrip("\ufeff \t").startswith(".."):
        new = [f".. copy-from:: {reference}", *(f"   {option}" for option in options)]
    elif options:
        new = [f"```{{copy-from}} {reference}", *options, "```"]
    ending = old[0][len(old[0].rstrip("\r\n")) :] or "\n"
    lines = [
        (margin.lstrip("\ufeff") if n else margin) + text + ending for n, text in enumerate(new)
    ]
    # A block ends where a paragraph would go on into the next line.
    if "".join(page.lines[piece.end : piece.end + 1]).strip():
        lines.append(ending)
    if not old[-1].endswith(("\r", "\n")):
        lines[-1] = lines[-1].removesuffix(ending)
    return lines


def _print_diff(page: _Page, changed: list[str]) -> None:
    old, new = ([line.rstrip("\r\n") for line in lines] for lines in (page.lines, changed))
    for line in difflib.unified_diff(old, new, str(page.path), str(page.path), lineterm=""):
        print(printable(line))
