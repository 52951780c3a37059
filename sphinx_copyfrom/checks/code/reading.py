"""Find the Python blocks of a document, and what each of them uses."""

from __future__ import annotations

import ast
import re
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
from .scopes import Names
from .source import Source
from .walker import walk

_REGISTERED = re.compile(r"""@[\w.]*register\w*\(\s*["'](\w+)""")
_TOO_LONG = f"it is longer than the limit of {limits.DOCSTRING_CHARACTERS:,} characters"


def requests_in(document: Document, settings: Settings) -> Iterator[CodeRequest | Skip]:
    """Yield a request for each Python block, and a ``Skip`` for those that are left out."""
    of_page, of_docstrings = Names(), dict[Docstring, Names]()
    if document.doctest:
        walk(source.read(document.doctest.setup), of_page)
    for block in document.blocks:
        is_example = bool(block.doctest) or block.form is BlockForm.DOCTEST
        is_example = is_example or (block.may_be_python and has_prompts(block.text))
        is_output = block.doctest and block.doctest.name == "testoutput"
        if is_output or not (is_example or block.may_be_python or has_prompts(block.text)):
            continue
        names = of_page
        if docstring := block.context.docstring:
            # What one docstring binds means nothing in the next.
            if docstring not in of_docstrings:
                of_docstrings[docstring] = of_page.copy()
            names = of_docstrings[docstring]
        names.module = docstring.module if docstring else block.current_module
        request = replace(_request(block, names), is_example=is_example)
        has_code = any(use.value.is_imported or use.call for use in request.uses)
        if block.is_python or is_example or (block.may_be_python and (has_code or request.syntax)):
            yield replace(request, docstring=docstring.name if docstring else "")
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
        walk(source.read(block.preceding_code), names)
    walked = walk(code, names)
    release = next(filter(None, map(source.release_in_title, block.context.headings)), "")
    if code.error:
        bindings = tuple(walked.bindings)
        return replace(_not_parsed(block, code, bool(release)), bindings=bindings)
    in_title = Release(release, guesses.HEADING_NAMES_RELEASE.name) if release else None
    uses = (replace(_in_file(use, block), release=use.release or in_title) for use in walked.uses)
    unbound = (replace(each, line=block.place_at(each.line - 1).line) for each in walked.unbound)
    return CodeRequest(
        block.place,
        tuple(uses),
        excused_by=tuple(sorted(walked.excused_by)),
        bindings=tuple(dict.fromkeys(walked.bindings)),
        attributes=tuple(dict.fromkeys(walked.attributes)),
        parameters=tuple(dict.fromkeys(walked.parameters)),
        unbound=() if release or any(code.releases) else tuple(unbound),
        registered=tuple(_REGISTERED.findall(block.text)),
        looks_whole=_starts_with_an_import(code)
        and not (block.included_file or "..." in block.text),
    )


def _starts_with_an_import(code: Source) -> bool:
    return any(isinstance(node, ast.Import | ast.ImportFrom) for node in code.tree.body[:1])


def _not_parsed(block: CodeBlock, code: Source, names_a_release: bool) -> CodeRequest:
    """Return the request for a block that does not parse, which may be a fault."""
    request = CodeRequest(block.place, (), "it is not Python")
    # A block with no language shows by its first line that it is Python.
    is_python = block.label in PROGRAM_LANGUAGES or (
        not block.label and code.lines[0].startswith(("import ", "from ")) and code.tree.body
    )
    # An excerpt of a file may begin and end anywhere.
    if not is_python or block.included_file or has_prompts(block.text):
        return request
    found = guesses.HEADING_NAMES_RELEASE if names_a_release else syntax.fault_of(code)
    if isinstance(found, Guess):
        return replace(request, excused_by=(found.name,))
    return replace(request, syntax=(block.place_at(found[0] - 1), found[1]) if found else None)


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
