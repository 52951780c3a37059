"""The ``migrate`` command, which replaces inline code with markers that copy it."""

from __future__ import annotations

import fnmatch
import functools
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.folders import short_path
from ...core.names import top_level
from ...core.text import printable
from ...engine.patches import Patch
from ...examples.lines import display
from ...examples.runner import run_sessions
from ...examples.session import Example, Session, SourceMap
from ...examples.sources.selection import Examples, NoExampleError, Reference, Selection
from ...library.description import Description, Detail
from ...library.libraries import Libraries
from ...model.edits import Edit, TextFile, TextFiles
from ...model.findings import MalformedError, Status
from ...model.settings import Settings
from ...readers.pieces import Piece
from ...sites.site import UsageError
from ..changes import print_patch, print_written
from ..conf import Conf
from ..trials import Change, Trials
from .inline import Inline, find_inline, marker_for


@dataclass(frozen=True)
class _Page:
    path: Path
    file: TextFile
    blocks: list[Inline]


def migrate(sourcedir: Path, write: bool, given: Conf, confdir: Path | None) -> int:
    """Replace each block that a docstring also has, run the others, and return the exit status."""
    settings, conf = given.settings, given.values
    if not sourcedir.is_dir():
        raise UsageError(f"{sourcedir} is not a folder.")
    if write and confdir and "sphinx_copyfrom" not in map(top_level, conf.get("extensions", ())):
        raise UsageError(
            f"{confdir / 'conf.py'} does not list sphinx_copyfrom, so the site would show the "
            "markers in the place of the code. Add it to `extensions` first."
        )
    counts: Counter[str] = Counter()
    files = TextFiles(str(conf.get("source_encoding", "utf-8")), str(sourcedir.resolve()))
    pages = [page for page in _read_pages(sourcedir, conf, files, counts) if page.blocks]
    with Libraries(settings) as libraries:
        names = [name for page in pages for block in page.blocks for name in block.owners]
        described = libraries.describe(names, Detail.DOCSTRING)
        others: list[tuple[Path, Piece, Description]] = []
        edits: set[Edit] = set()
        blocks = [(page, block) for page in pages for block in page.blocks]
        for page, block in blocks:
            at = f"{page.path}:{block.piece.start + 1}"
            owners = [described[name] for name in block.owners if described[name].exists]
            if reference := _same_code(block.piece, owners):
                try:
                    edits.add(marker_for(page.file, block, reference))
                except MalformedError as error:
                    print(
                        printable(f"{at}: left alone, although {reference} has its code: {error}.")
                    )
                    counts["left alone"] += 1
            elif owners:
                others.append((page.path, block.piece, owners[0]))
            else:
                why = "the page names no object that it could be an example of"
                if block.owners and (owner := described[block.owners[-1]]):
                    why = f"{owner.name} does not exist" if owner.longest else owner.why_unchecked
                print(f"{at}: not run: {why}.")
                counts["not run"] += 1
        if not write:
            print_patch(_patch_of(files, [Change((*edits,))]))
        counts.update(_try_out(others, libraries))
    replaced, left_alone = len(edits), set[str]()
    if write and edits:
        trials = _write(edits, files, _affected(edits, sourcedir, settings), confdir)
        left_alone = trials.left_alone
        replaced = sum(change.edits[0].path not in left_alone for change in trials.kept)
        counts.update("undone" for _ in trials.undone)
    done = "replaced" if write else "to replace (with --write)"
    print(
        f"Inline blocks: {replaced} {done}"
        + "".join(f", {count} {outcome}" for outcome, count in counts.items())
        + "."
    )
    return 1 if counts["broken"] or counts["pages unreadable"] or left_alone else 0


def _affected(edits: set[Edit], sourcedir: Path, settings: Settings) -> list[Path]:
    """Return what to check again. A page that continues another may need the names of its code."""
    return [sourcedir] if settings.continue_ else sorted({Path(edit.path) for edit in edits})


def _write(edits: set[Edit], files: TextFiles, paths: list[Path], confdir: Path | None) -> Trials:
    """Write the markers, check the site again, and undo each marker that does harm."""
    from ...sites.targets import sites_of
    from ..front_ends import check_site

    site, *others = sites_of(paths, confdir)
    if others:
        raise UsageError("These pages belong to several sites. Migrate one site at a time.")
    check = functools.partial(check_site, site, quiet=True)
    before = check()
    # A block that failed as it stood fails as a marker too, under another name.
    failing = {
        (finding.place.page, finding.kind)
        for finding in before.new_findings
        if any(e.path == finding.place.path and e.line <= finding.place.line < e.end for e in edits)
    }
    patch_of = functools.partial(_patch_of, files)
    trials = Trials(before, patch_of, check, lambda _, new: (new.place.page, new.kind) in failing)
    trials.settle([Change((edit,)) for edit in sorted(edits, key=lambda e: (e.path, e.line))])
    print_written(trials.patch, trials.obstacles)
    for change, harm in trials.undone.items():
        at = f"{short_path(change.edits[0].path)}:{change.edits[0].line}"
        print(printable(f"{at}: the marker was undone, since {harm.text}"))
    return trials


def _patch_of(files: TextFiles, changes: Sequence[Change]) -> Patch:
    patch = Patch()
    patch.add((edit for change in changes for edit in change.edits), files)
    return patch


def _read_pages(
    sourcedir: Path, conf: dict[str, Any], files: TextFiles, counts: Counter[str]
) -> Iterator[_Page]:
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
        if (file := files.get(str(path))) is None:
            encoding = conf.get("source_encoding", "utf-8")
            print(
                f"{path}: left alone, since it cannot be read as {encoding}. Set source_encoding."
            )
            counts["pages unreadable"] += 1
        elif files.may_change(file.path):
            plain = [line.rstrip().expandtabs() for line in file.lines]
            yield _Page(path, file, list(find_inline(plain)))


def _significant_lines(code: str) -> list[str]:
    return [line.rstrip() for line in code.split("\n") if line.strip() not in ("", ">>>")]


def _same_code(piece: Piece, owners: list[Description]) -> Reference | None:
    """Return the shortest reference that shows exactly this code, if there is one."""
    wanted = _significant_lines(display((piece,)))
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
            if _significant_lines(display(selection.shown)) == wanted:
                return Reference(owner.name, selector)
    return None


def _try_out(blocks: list[tuple[Path, Piece, Description]], libraries: Libraries) -> Iterator[str]:
    """Run each block, print what to do with it, and yield the label that it is counted under."""
    sessions = [
        Session(
            libraries.of(owner.name),
            (Example(SourceMap("page", owner.name, str(path)), Selection((piece,))),),
            owner.module,
            owner.preload,
        )
        for path, piece, owner in blocks
    ]
    for (path, piece, owner), [verdict] in zip(
        blocks, run_sessions(sessions, libraries), strict=True
    ):
        at = f"{path}:{piece.start + 1}"
        if problem := verdict.problem or verdict.library_fault:
            message = textwrap.indent(problem.message, "  ")
            print(printable(f"{at}: broken [{problem.kind}]\n{message}\n"))
            yield "broken"
            continue
        ran = "it runs" if verdict.status is not Status.SKIPPED else f"not run ({verdict.reason})"
        print(f"{at}: {ran}. Add this to the docstring of {owner.name} ({owner.where}):\n")
        print(printable(textwrap.indent(_docstring_block(piece, owner), "    ")) + "\n")
        yield "not run" if verdict.status is Status.SKIPPED else "to add to a docstring"


def _docstring_block(piece: Piece, owner: Description) -> str:
    """Return a block as text for a docstring, in the style that the docstring already has."""
    examples = Examples(owner.text)
    if examples.share_names and piece.has_prompts:
        return piece.code
    name = f"    :name: example-{len(examples.numbered) + 1}\n" if examples.numbered else ""
    return f".. code-block:: python\n{name}\n{textwrap.indent(piece.code, '    ')}"
