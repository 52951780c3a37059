"""Find the Python blocks of a document that no runner takes, and what each of them uses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core import limits
from ...engine.skips import Skip
from ...model import guesses
from ...model.document import PROGRAM_LANGUAGES, BlockForm, CodeBlock, Docstring, Document
from ...model.guesses import Guess
from ...model.history import history_excuse
from ...model.settings import Settings
from ...readers.pieces import has_prompts
from . import source, syntax
from .model import CodeRequest, Release, Use, Word
from .names import Names, follow

_TOO_LONG = f"it is longer than the limit of {limits.DOCSTRING_CHARACTERS:,} characters"


def requests_in(document: Document, settings: Settings) -> Iterator[CodeRequest | Skip]:
    of_page, of_docstrings = Names(), dict[Docstring, Names]()
    if document.doctest:
        follow(source.read(document.doctest.setup), of_page)
    for block in document.blocks:
        is_run = bool(block.doctest) or block.form is BlockForm.DOCTEST
        is_run = is_run or (not document.doctest and has_prompts(block.text))
        if not (is_run or block.may_be_python):
            continue
        names = of_page
        if docstring := block.context.docstring:
            # What one docstring binds means nothing in the next.
            if docstring not in of_docstrings:
                of_docstrings[docstring] = of_page.copy()
            names = of_docstrings[docstring]
        request = _request(block, names)
        is_python = block.is_python or any(use.imported or use.call for use in request.uses)
        if is_python and not is_run:
            yield request
            if excuse := history_excuse(document, block.context, settings.history):
                yield Skip(block.place, excuse.reason, excuse.guess)
            elif block.context.skip:
                yield Skip(block.place, block.context.skip)


def _request(block: CodeBlock, names: Names) -> CodeRequest:
    if len(block.text) > limits.DOCSTRING_CHARACTERS:
        return CodeRequest(block.place, (), _TOO_LONG)
    code = source.read(block.text)
    # An excerpt's names mean what they mean in the lines that come before it in its file.
    if block.preceding_code:
        follow(source.read(block.preceding_code), names)
    uses, excused_by = follow(code, names)
    release = next(filter(None, map(source.release_in_title, block.context.headings)), "")
    if code.error:
        request = CodeRequest(block.place, (), "it is not Python")
        # An excerpt of a file may begin and end anywhere.
        if block.label not in PROGRAM_LANGUAGES or block.included_file:
            return request
        found = guesses.HEADING_NAMES_RELEASE if release else syntax.fault_of(code)
        if isinstance(found, Guess):
            return replace(request, excused_by=(found.name,))
        return replace(request, syntax=found and (block.place_at(found[0] - 1), found[1]))
    in_title = Release(release, guesses.HEADING_NAMES_RELEASE.name) if release else None
    uses = [replace(_in_file(use, block), release=use.release or in_title) for use in uses]
    return CodeRequest(block.place, tuple(uses), excused_by=excused_by)


def _in_file(use: Use, block: CodeBlock) -> Use:
    """Return the use with the lines and columns of the block's file."""
    texts = block.text.split("\n")

    def in_file(word: Word) -> Word:
        # The code may lack a prompt or a margin that the block has, so words count from the end.
        end = len("".join(texts[word.line - 1 : word.line]).rstrip()) + word.end
        place = block.place_at(word.line - 1, end)
        return Word(place.line, place.column)

    return replace(
        use, line=block.place_at(use.line - 1).line, words=tuple(map(in_file, use.words))
    )
