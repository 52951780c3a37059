"""Names that a block has plainly forgotten to define.

Most names that a block does not define are the reader's, so each rule here is a narrow one.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Collection, Container, Iterator

from ...model.findings import Problem
from .model import CODE, CodeRequest, PageClass, Unbound
from .reach import Reach

#: Pages use these modules, and the members of the second group, without defining such names.
_MODULES = "asyncio collections functools itertools json logging math os pathlib re sys time typing"
_WITH_MEMBERS = "functools itertools collections contextlib dataclasses pathlib typing"


def faults_in(
    request: CodeRequest, page: Collection[CodeRequest], reach: Reach
) -> Iterator[tuple[Unbound, Problem]]:
    """Yield each forgotten name of a block once. ``page`` has all the blocks of its page."""
    made = {name: value for block in page for name, value in block.bindings}
    by_name = {str(each.value.root): each for each in reversed(request.unbound)}
    free = {name: each for name, each in by_name.items() if not each.value.stars}
    if "self" in free and (method := free["self"].method):
        message = f"The method {method} uses self, and has no such parameter.\nAdd the parameter."
        yield free["self"], Problem(CODE, message, f"self {method}")
    never_made = {name: each for name, each in free.items() if name not in made}
    imports = _forgotten_imports(request, made, reach)
    # A page whose other blocks leave imports out too does not mean its blocks to be whole.
    others = (block for block in page if block is not request)
    is_whole = imports.keys() == by_name.keys() and not any(
        _forgotten_imports(block, made, reach) for block in (others if imports else ())
    )
    classes = [
        name
        for name, value in made.items()
        if not value.steps and (isinstance(value.root, PageClass) or value.is_imported)
    ]
    for name, each in never_made.items():
        if request.looks_whole and is_whole:
            message = f"This block has its own imports, but none for {name}.\nAdd: {imports[name]}"
            yield each, Problem(CODE, message, name)
        elif (near := _one_slip_from(name, classes)) and _means_nothing(each, reach):
            message = f"The page has {near}, and nothing defines {name}.\nDid you mean {near}?"
            yield each, Problem(CODE, message, name)


def _means_nothing(unbound: Unbound, reach: Reach) -> bool:
    """Return whether neither another page nor a library gives a name a meaning."""
    return not reach.meanings(str(unbound.value.root)) and reach.paths(unbound.value) == [None]


def _forgotten_imports(block: CodeRequest, made: Container[str], reach: Reach) -> dict[str, str]:
    """Return, by name, the import for each name that a block uses and its page never makes.

    It may be of the standard library, or of a module from which the block imports other names.
    """
    imported = (str(use.value.root) for use in block.uses if use.is_import)
    modules = list(dict.fromkeys(name.rpartition(".")[0] for name in imported if "." in name))
    found = {}
    for each in block.unbound:
        name = str(each.value.root)
        if name in made or each.value.stars or reach.is_given(each.value):
            continue
        homes = (
            f"from {module} import {name}" for module in modules if reach.exports(module, name)
        )
        own = f"import {name}" if name in modules else next(homes, "")
        if statement := own or _standard_import(name, each):
            found[name] = statement
    return found


def _one_slip_from(name: str, classes: Collection[str]) -> str:
    """Return the class that differs from a name by one letter more or less, or by its case."""

    def shortened(word: str) -> set[str]:
        return {word[:at] + word[at + 1 :] for at in range(1, len(word)) if word[at].islower()}

    near = (
        other
        for other in classes
        if other.lower() == name.lower() or other in shortened(name) or name in shortened(other)
    )
    return next(near, "") if len(name) > 3 and name[0].isupper() else ""


def _standard_import(name: str, unbound: Unbound) -> str:
    """Return the statement that would import a name from the standard library, if one would."""
    if name in _MODULES.split() and unbound.attribute:
        return f"import {name}" if hasattr(importlib.import_module(name), unbound.attribute) else ""
    return f"from {_homes()[name]} import {name}" if name in _homes() else ""


@functools.cache
def _homes() -> dict[str, str]:
    """Return the module of each well-known member whose name a reader's variable would not have."""
    words = {"cache", "chain", "count", "cycle", "field", "fields", "product", "repeat", "replace"}
    words |= {"reveal_type", "assert_type"}  # Type checkers need no import for these.
    return {
        name: module
        for module in _WITH_MEMBERS.split()
        for name, member in vars(importlib.import_module(module)).items()
        if name[0] != "_" and name not in words and callable(member)
        if module in str(getattr(member, "__module__", ""))
    }
