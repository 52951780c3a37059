"""Say where a name is to be had that an example lacks."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from ...engine.check import Context
from ...examples.session import Result
from .model import BlockSession, Shown

_NO_ATTRIBUTE = re.compile(r"\| AttributeError: module '([\w.]+)' has no attribute '(\w+)'")
_UNDEFINED = re.compile(r"\| NameError: name '(\w+)' is not defined")
_WRITTEN_FOR_PYTEST = (
    "Some docstrings fail on the name of their own object, which -b doctest does not define.\n"
    "If they are written for pytest or `python -m doctest`, take sphinx.ext.doctest out of "
    "`extensions`. Each then runs with the names of its module."
)


def added(block: Shown, result: Result, site: Sequence[BlockSession], context: Context) -> Result:
    if not result.problem or not block.groups:
        return result
    message, hint = result.problem.message, ""
    if (found := _NO_ATTRIBUTE.search(message)) and (
        name := ".".join(found.groups())
    ) in sys.modules:
        hint = f"Add `import {name}`. Under -b doctest, Sphinx or another page has imported it."
    elif found := _UNDEFINED.search(message):
        if found[1] in block.docstring.split(".")[1:]:
            context.remarks.extend({_WRITTEN_FOR_PYTEST} - {*context.remarks})
            return replace(result, undefined=())
        hint = _where_defined(found[1], block, site)
    return replace(result, problem=replace(result.problem, message=f"{message}\n{hint}".rstrip()))


def _where_defined(name: str, block: Shown, site: Sequence[BlockSession]) -> str:
    binds = re.compile(
        rf"^(?:>>> |\.\.\. )?(?:{name} *=|(?:def|class|.*\bimport\b.*) {name}\b)", re.MULTILINE
    )
    others = (other for each in site if block not in each.blocks for other in each.blocks)
    for other in sorted(others, key=lambda each: each.place.page != block.place.page):
        if binds.search(other.text):
            is_here = other.place.page == block.place.page and other.groups
            where = f"group '{other.groups[0]}'" if is_here else f"page '{other.place.page}'"
            return f"'{name}' is defined in the {where}, but groups and pages share no names."
    return ""
