"""Record the examples that a page shows."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...core import limits
from ...core.names import top_level
from ...core.pysource import parses
from ...examples.sources.ipython import is_session
from ...model.findings import Finding, Place, Problem
from ...model.kinds import SYNTAX
from ...readers.pieces import has_prompts, scan
from ...sphinx import records
from ...sphinx.nodes import PLACE, walk
from ...sphinx.read import blocks, cells, docstrings, shown_docstrings
from ...sphinx.read import doctest as directives
from ...sphinx.read.blocks import Block
from ...sphinx.read.docstrings import Docstring
from ...sphinx.read.history import why_history
from ...sphinx.read.text_files import read_source
from . import copied, imports, runners
from .model import BlockType, DoctestConfig, ShownBlock, ShownPage, Unchecked

_MARKUP = {"rst", "rest", "restructuredtext", "md", "markdown", "myst"}
_SKIPS_ALL = re.compile(r"^\.\. +doctest-skip-all\b", re.MULTILINE)
_CELL_OPTIONS = (
    "okexcept",
    "okwarning",
    "verbatim",
    "raises",
    "raises-exception",
    "skip-execution",
)


def read(app: Sphinx, doctree: nodes.document) -> None:
    env = app.env
    if not app.config.copyfrom_check_examples:
        _count(env, doctree)
        return
    found = [each for each in blocks.of_page(env, doctree) if not each.is_of_a_conversion]
    site, project = runners.current(app), runners.project(app)
    with_directives = {each.docstring for each in found if _is_for_sphinx_alone(each)}

    def is_for_sphinx(docstring: Docstring | None) -> bool:
        """What the project's other runner would collect is that runner's, bar directives."""
        if not site or not project or docstring in with_directives:
            return bool(site)
        return not (project.runs(docstring.module) if docstring else project.runs_pages)

    shown = []
    for block in found:
        if site and is_for_sphinx(block.docstring) and _is_tested(block, site):
            shown.append(_of_directive(env, block, site))
        elif kind := _type_of(block):
            is_prompted = kind in (BlockType.SESSION, BlockType.IPYTHON)
            if kind is BlockType.SESSION and block.docstring and not is_for_sphinx(block.docstring):
                continue  # It is taken from the docstring as its author wrote it.
            is_left = bool(site and is_prompted and not _is_tested(block, site))
            if block.is_code or not is_left:
                shown.append(replace(_of_block(env, block), type=kind, is_passed_over=is_left))
    for docstring, reason in shown_docstrings.of_page(env, doctree).items():
        own = [each for each in found if each.docstring is docstring and _is_session(each)]
        if not is_for_sphinx(docstring) and (own or _has_prompts(docstring.written)):
            shown += _of_docstring(env, docstring, own, reason)
    for each in found:
        if "testnodetype" in each.node or cells.of(each.node) or _is_session(each):
            each.node[PLACE] = each.place
    if shown:
        records.ask(env, replace(_page(env, shown, site), project=project))
    for number, made in enumerate(shown):
        records.ask(env, _within_limit(replace(made, number=number)))


def _is_for_sphinx_alone(block: Block) -> bool:
    """Doctestplus has a ``testsetup`` and a ``testcleanup`` too, and those hold prompts."""
    kind = block.node.get("testnodetype")
    is_hidden = kind in (BlockType.SETUP, BlockType.CLEANUP)
    return bool(kind) and not (is_hidden and block.text.lstrip().startswith(">>>"))


def _type_of(block: Block) -> BlockType | None:
    if cell := cells.of(block.node):
        return BlockType.CELL if "python" in (cell.argument or "python").lower() else None
    if _is_session(block):
        return BlockType.SESSION
    if block.may_be_python and is_session(block.text):
        return BlockType.IPYTHON
    if block.is_python:
        return BlockType.PLAIN
    return BlockType.UNLABELLED if block.may_be_python and parses(block.text) else None


def _count(env: BuildEnvironment, doctree: nodes.document) -> None:
    """It looks nothing up unless another check does, since most sites pay for it on every page."""
    texts = [
        node
        for node in walk(doctree)
        if isinstance(node, nodes.FixedTextElement)
        if not isinstance(node.parent, nodes.system_message) and records.REQUEST not in node
    ]
    examples = [
        node
        for node in texts
        if (
            node["testnodetype"] in (BlockType.SESSION, BlockType.CODE)
            if "testnodetype" in node
            else not isinstance(node, nodes.comment | nodes.raw)
            and _shows_prompts(node, node.astext())
        )
    ]
    python = {*examples, *(node for node in texts if node.get("language") in blocks.PYTHON)}
    page = records.place_of(env, None, 1)
    places = [replace(page, line=-number) for number in range(len(python))]
    if env.config.copyfrom_check_code:
        places = [b.place for b in blocks.of_page(env, doctree) if b.node in python or b.is_python]
    names = [d.name for d in docstrings.of_page(env) if examples or _has_prompts(d.written)]
    if places or names or ">>>" in records.source_text(env):
        records.ask(env, Unchecked(page, len(examples), tuple(places), (env.docname, *names)))


def _within_limit(block: ShownBlock) -> ShownBlock | Finding:
    if block.skip or len(block.text) <= limits.DOCSTRING_CHARACTERS:
        return block
    if not (block.is_example or block.groups):
        return replace(block, text="", skip="it is too long")
    message = (
        f"The block is longer than the limit of {limits.DOCSTRING_CHARACTERS:,} characters.\n"
        "Shorten it, or leave it out with copyfrom-skip."
    )
    return Finding(block.place, block.ref, Problem(SYNTAX, message, "length"))


def _page(
    env: BuildEnvironment, shown: Sequence[ShownBlock], site: DoctestConfig | None
) -> ShownPage:
    is_grouped = any(each.groups for each in shown)
    own = [b for b in shown if not b.skip and (b.groups or (b.is_example and not b.docstring))]
    texts = [each.text for each in own or shown]
    named = imports.packages([site.setup if site else "", *texts])
    if is_grouped:
        named += tuple({top_level(each.docstring): None for each in own if each.docstring})
    early = imports.already_imported(named) if is_grouped else imports.leading("\n".join(texts[:3]))
    place = records.place_of(env, None, 1)
    return ShownPage(place, site, named, early, among_markers=copied.has_markers(env))


def _has_prompts(lines: Sequence[str]) -> bool:
    return has_prompts("\n".join(lines))


def _is_session(block: Block) -> bool:
    return _shows_prompts(block.node, block.text)


def _shows_prompts(node: nodes.Element, text: str) -> bool:
    """The source of a module or a page may have prompts too. Those are not shown at work."""
    if not has_prompts(text):
        return False
    is_source = node.get("language") in _MARKUP or str(node.get("source")).endswith(".py")
    return text.lstrip().startswith(">>>") or not (is_source or parses(text))


def _is_tested(block: Block, site: DoctestConfig) -> bool:
    return "testnodetype" in block.node or bool(site.bare_group and blocks.is_bare(block.node))


def _of_block(env: BuildEnvironment, block: Block) -> ShownBlock:
    cell = cells.of(block.node)
    shown = ShownBlock(
        block.place,
        0,
        block.text,
        block.lines,
        block.is_exact,
        skip=records.why_skipped(block.node) or _why_its_file_is_skipped(env, block),
        history=why_history(env, block.node),
        cell=(cell.directive, *filter(cell.has, _CELL_OPTIONS)) if cell else (),
    )
    return _from(block.docstring, shown) if block.docstring else shown


def _why_its_file_is_skipped(env: BuildEnvironment, block: Block) -> str:
    """Doctestplus takes an included file by itself, so the page's run does not see this there."""
    path = block.place.path
    skips: Any = env.current_document.setdefault("copyfrom_skips_all", {})
    if path not in skips and not block.docstring and path != str(env.doc2path(env.docname)):
        with contextlib.suppress(OSError, ValueError):
            skips[path] = _SKIPS_ALL.search(read_source(env, Path(path)))
    return "its file has doctest-skip-all" if skips.get(path) else ""


def _from(docstring: Docstring, block: ShownBlock) -> ShownBlock:
    return replace(block, docstring=docstring.name, module=docstring.module, whole=docstring.text)


def _of_directive(env: BuildEnvironment, block: Block, site: DoctestConfig) -> ShownBlock:
    node, names = block.node, {bit: name for name, bit in runners.flags_by_name().items()}
    fault = node.attributes.pop(directives.FAULT, None)
    return replace(
        _of_block(env, block),
        type=BlockType(node.get("testnodetype", BlockType.SESSION)),
        groups=tuple(node.get("groups", [site.bare_group])),
        options=tuple((names[bit], on) for bit, on in node.attributes.get("options", {}).items()),
        skipif=node.get("skipif", ""),
        skipif_line=_line_of_option(block, ":skipif:") if "skipif" in node else 0,
        pyversion=node.attributes.pop(directives.PYVERSION, ""),
        fault=fault,
        fault_line=_line_of_option(block, fault.detail) if fault else 0,
        is_refused=node.attributes.pop(directives.REFUSED, False),
    )


def _line_of_option(block: Block, option: str) -> int:
    """Options stand just above the code: ``:name: value``, or in MyST also ``name: value``."""
    written = re.compile(rf"[\s>]*:?{re.escape(option[1:])}", re.IGNORECASE)
    found = (line for line, text in blocks.lines_above(block) if written.match(text))
    return next(found, block.place.line)


def _of_docstring(
    env: BuildEnvironment, docstring: Docstring, own: Sequence[Block], reason: str
) -> Iterator[ShownBlock]:
    """Its pieces as a marker would find them, in the text that its author wrote."""
    if _has_prompts(docstring.written):
        text, lines = docstring.written, docstring.written_lines
    else:  # A handler has put them in.
        text, lines = tuple(docstring.shown), docstring.shown_lines
    reasons = {line: records.why_skipped(each.node) for each in own for line in each.lines}
    histories = {line: why_history(env, each.node) for each in own for line in each.lines}
    if reasons and all(reasons.values()):
        reason = next(iter(reasons.values()))
    for piece in scan("\n".join(text)):
        if not piece.has_prompts or parses(piece.code):
            continue
        numbers = lines[piece.code_start : piece.code_start + piece.code.count("\n") + 1]
        path, first = docstrings.place(env, docstring, numbers[0])
        numbers = numbers if docstring.is_found else [first] * len(numbers)
        place = Place(env.docname, path, first, numbers[-1] if numbers[-1] > first else 0)
        skip = reason or (reasons.get(first, "") if docstring.is_found else "")
        block = ShownBlock(place, 0, piece.code, tuple(numbers), docstring.is_found, skip=skip)
        yield _from(docstring, replace(block, history=histories.get(first, "")))
