"""``:skipif:`` and ``:pyversion:``, which only the library's interpreter can decide."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...core.pysource import Lexer
from ...examples.session import Result
from .model import ShownBlock

_VERSION = '>>> __import__("platform").python_version()'
_OWN_VERSION = "{}.{}.{}".format(*sys.version_info)


def _skipif(block: ShownBlock) -> str:
    code = " ".join(line[: Lexer().feed(line)] for line in block.skipif.split("\n"))
    return f">>> bool({code.strip()})"


def questions(blocks: Sequence[ShownBlock], is_other_python: bool) -> Iterator[ShownBlock]:
    """For each condition of a block, the block with one line that asks for its value."""
    for block in blocks:
        asked = [_skipif(block)] * bool(block.skipif)
        asked += [_VERSION] * bool(block.pyversion and is_other_python)
        for code in () if block.skip or block.is_refused else asked:
            line = block.skipif_line or block.place.line
            yield replace(block, text=code, lines=(line,), is_exact=False)


def decided(block: ShownBlock, answers: Mapping[str, Result]) -> ShownBlock:
    """``answers`` are by the text of the question. A block that a condition leaves out says so."""
    if holds := answers.get(_skipif(block)):
        if not holds.answer:
            return replace(block, is_refused=True)
        if holds.answer.strip() == "True":
            return replace(block, skip=f":skipif: {block.skipif}", is_left_out=True)
    if block.pyversion and not block.skip:
        from packaging.specifiers import SpecifierSet

        told = answers.get(_VERSION)
        version = told.answer.strip("'\n") if told and told.answer else _OWN_VERSION
        if version not in SpecifierSet(block.pyversion):
            return replace(block, skip=f":pyversion: {block.pyversion}")
    return block
