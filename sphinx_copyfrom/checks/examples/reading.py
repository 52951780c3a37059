"""Make requests of the examples that a document shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...core import limits
from ...core.names import top_level
from ...core.pysource import parses
from ...examples.sources.ipython import is_session
from ...examples.sources.scripts import shows_output
from ...library.pytest_project import runner_of
from ...model import guesses
from ...model.document import (
    BlockForm,
    CodeBlock,
    Docstring,
    DoctestConfig,
    DoctestDirective,
    Document,
)
from ...model.findings import Finding, Problem
from ...model.guesses import Excuse
from ...model.history import history_excuse
from ...model.kinds import SYNTAX
from ...model.settings import Settings
from ...readers.pieces import has_prompts, scan
from . import imports
from .model import BlockType, ShownBlock, ShownPage, Unchecked

_MARKUP_LANGUAGES = {"rst", "rest", "restructuredtext", "md", "markdown", "myst"}
_TRACEBACK_LANGUAGES = {"pytb", "py3tb", "py2tb", "traceback"}


def requests_in(
    document: Document, settings: Settings
) -> Iterator[ShownPage | ShownBlock | Unchecked | Finding]:
    """Yield the requests for a document's examples, or only their count if the check is off."""
    if not settings.check_examples:
        yield from _unchecked(document)
    elif shown := list((collector := _Collector(document, settings)).blocks()):
        yield collector.page(shown)
        yield from (_within_limit(replace(block, number=n)) for n, block in enumerate(shown))


def _unchecked(document: Document) -> Iterator[Unchecked]:
    """Count the examples, so that the build's summary can say that they were not checked."""

    def is_example(block: CodeBlock) -> bool:
        if block.doctest:
            return block.doctest.name in (BlockType.SESSION, BlockType.CODE)
        is_script = block.is_python and not document.doctest and shows_output(block.text)
        return is_script or (block.is_code and _shows_prompts(block))

    count = sum(map(is_example, document.blocks))
    places = tuple(block.place for block in document.blocks if block.is_python or is_example(block))
    docstrings = (*document.docstrings, *(block.context.docstring for block in document.blocks))
    names = dict.fromkeys(docstring.name for docstring in docstrings if docstring)
    if document.blocks or names:
        yield Unchecked(document.place, count, places, (document.name, *names))


class _Collector:
    """Finds the blocks of one document and of the docstrings that it shows."""

    def __init__(self, document: Document, settings: Settings) -> None:
        self._document, self._history = document, settings.history
        self._doctest = document.doctest
        self._project = runner_of(settings.runner, settings.confdir)
        #: The docstrings that have a directive of ``sphinx.ext.doctest``, and None if the page has.
        self._with_directives = {
            b.context.docstring for b in document.blocks if _is_for_sphinx_alone(b)
        }

    def blocks(self) -> Iterator[ShownBlock]:
        """Yield the document's blocks, and then those read from the text of its docstrings."""
        sessions: dict[Docstring | None, list[CodeBlock]] = defaultdict(list)
        for block in self._document.blocks:
            if _shows_prompts(block):
                sessions[block.context.docstring].append(block)
            if shown := self._of_block(block):
                yield shown
        for docstring in self._document.docstrings:
            if has_prompts(docstring.text) and not self._is_for_sphinx(docstring):
                yield from self._of_docstring(docstring, sessions[docstring])

    def page(self, shown: Sequence[ShownBlock]) -> ShownPage:
        """Return the record of the page, with the packages that its blocks import."""
        running = [
            b for b in shown if not b.skip and (b.groups or (b.is_example and not b.docstring))
        ]
        texts = [block.text for block in running or shown]
        named = imports.packages([self._doctest.setup if self._doctest else "", *texts])
        if any(block.groups for block in shown):
            named += tuple(
                {top_level(block.docstring): None for block in running if block.docstring}
            )
            # Under -b doctest too, autodoc or conf.py imports this package before any example.
            early = next((name for name in named if name in self._document.imported), "")
        else:
            early = imports.leading("\n".join(texts[:3]))
        return ShownPage(self._document.place, self._doctest, named, early, self._project)

    def _is_for_sphinx(self, docstring: Docstring | None) -> bool:
        """Return whether ``sphinx.ext.doctest`` runs a docstring, or the page if none is given.

        What the project's other runner would collect is that runner's, unless it has directives.
        """
        project = self._project
        if not self._doctest or not project or docstring in self._with_directives:
            return bool(self._doctest)
        return not (project.runs(docstring.module) if docstring else project.runs_pages)

    def _of_block(self, block: CodeBlock) -> ShownBlock | None:
        docstring, site = block.context.docstring, self._doctest
        is_tested = bool(
            block.doctest or (site and site.bare_group and block.form is BlockForm.DOCTEST)
        )
        if site and is_tested and self._is_for_sphinx(docstring):
            return self._with_directive(block, site)
        kind = _type_of(block)
        if kind is BlockType.SESSION and docstring and not self._is_for_sphinx(docstring):
            return None  # `_of_docstring` takes the block as its author wrote it.
        if kind is BlockType.SCRIPT and self._is_for_sphinx(docstring):
            kind = BlockType.PLAIN  # As under -b doctest, which runs no `code-block`.
        is_prompted = kind in (BlockType.SESSION, BlockType.IPYTHON)
        is_passed_over = bool(site and is_prompted and not is_tested)
        if kind is None or (is_passed_over and not block.is_code):
            return None
        return replace(self._shown(block), type=kind, is_passed_over=is_passed_over)

    def _shown(self, block: CodeBlock) -> ShownBlock:
        cell, context = block.cell, block.context
        shown = ShownBlock(
            block.place,
            0,
            block.text,
            block.lines,
            block.is_exact,
            skip=context.skip or (cell or block).no_run,
            requires=block.requires,
            history=history_excuse(self._document, context, self._history),
            transcript=_transcript(block),
            cell=cell,
        )
        return _in_docstring(shown, context.docstring) if context.docstring else shown

    def _with_directive(self, block: CodeBlock, site: DoctestConfig) -> ShownBlock:
        directive = block.doctest or DoctestDirective(BlockType.SESSION, (site.bare_group,))
        return replace(
            self._shown(block),
            type=BlockType(directive.name),
            groups=directive.groups,
            options=directive.flags,
            skipif=directive.skipif,
            skipif_line=directive.skipif_line,
            pyversion=directive.pyversion,
            fault=directive.fault,
            fault_line=directive.fault_line,
            is_refused=directive.is_refused,
        )

    def _of_docstring(
        self, docstring: Docstring, parsed: Sequence[CodeBlock]
    ) -> Iterator[ShownBlock]:
        """Yield a docstring's examples as a marker would find them.

        ``parsed`` are the blocks that the front end found in the same docstring.
        """
        at_line = {line: self._shown(block) for block in parsed for line in block.lines}
        reason = docstring.skip
        if at_line and all(block.skip for block in at_line.values()):
            reason = next(iter(at_line.values())).skip
        for piece in scan(docstring.text):
            if not piece.has_prompts or parses(piece.code):
                continue
            lines = docstring.lines[
                piece.code_start : piece.code_start + piece.code.count("\n") + 1
            ]
            twin = at_line.get(lines[0])
            block = ShownBlock(
                docstring.place.spanning(lines),
                0,
                piece.code,
                lines,
                docstring.is_exact,
                skip=reason or (twin.skip if twin and docstring.is_exact else ""),
                history=twin.history if twin else None,
                transcript=twin.transcript if twin else None,
            )
            yield _in_docstring(block, docstring)


def _in_docstring(block: ShownBlock, docstring: Docstring) -> ShownBlock:
    return replace(block, docstring=docstring.name, module=docstring.module, whole=docstring.text)


def _is_for_sphinx_alone(block: CodeBlock) -> bool:
    """Return whether only Sphinx knows the block's directive.

    pytest-doctestplus also has a ``testsetup``, which holds prompts.
    """
    if block.doctest is None:
        return False
    is_hidden = block.doctest.name in (BlockType.SETUP, BlockType.CLEANUP)
    return not (is_hidden and block.text.lstrip().startswith(">>>"))


def _type_of(block: CodeBlock) -> BlockType | None:
    if block.cell:
        return BlockType.CELL if block.is_python else None
    if _shows_prompts(block):
        return BlockType.SESSION
    if block.may_be_python and is_session(block.text):
        return BlockType.IPYTHON
    if block.is_python:
        return BlockType.SCRIPT if shows_output(block.text) else BlockType.PLAIN
    return BlockType.UNLABELLED if block.may_be_python and parses(block.text) else None


def _shows_prompts(block: CodeBlock) -> bool:
    """Return whether a block is a session, and not source code or markup that contains prompts."""
    if not has_prompts(block.text):
        return False
    is_source = block.label in _MARKUP_LANGUAGES or block.included_file.endswith(".py")
    return block.text.lstrip().startswith(">>>") or not (is_source or parses(block.text))


def _transcript(block: CodeBlock) -> Excuse | None:
    """Return why a block with prompts may be a record, and no example to repeat."""
    before, prompt, _ = block.text.partition(">>>")
    if not prompt:
        return None
    if block.language in _TRACEBACK_LANGUAGES:
        return guesses.TRANSCRIPT.excuse("it is a pasted traceback")
    if guesses.TRANSCRIPT.pattern.search(before):
        return guesses.TRANSCRIPT.excuse("shell commands start its session")
    if block.is_code and not block.may_be_python:
        lines = (line.strip() for line in block.text.split("\n"))
        if not any(parses(line[3:].strip()) for line in lines if line.startswith(">>> ")):
            return guesses.TRANSCRIPT.excuse("it is not labelled Python, and does not read as such")
    return None


def _within_limit(block: ShownBlock) -> ShownBlock | Finding:
    """Return the block, or a finding if it is an example that is too long to run."""
    if block.skip or len(block.text) <= limits.DOCSTRING_CHARACTERS:
        return block
    if not (block.is_example or block.groups):
        return replace(block, text="", skip="it is too long")
    message = (
        f"The block is longer than the limit of {limits.DOCSTRING_CHARACTERS:,} characters.\n"
        "Shorten it, or leave it out with copyfrom-skip."
    )
    return Finding(block.place, block.ref, Problem(SYNTAX, message, "length"))
