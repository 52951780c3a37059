"""What an example takes for granted: a name from elsewhere, an import, or the reader's file."""

from __future__ import annotations

import functools
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from posixpath import dirname, splitext

from ...core.names import top_level
from ...engine.check import Context
from ...examples.consequences import UNDEFINED, defined_by
from ...examples.dialects.pytest import Pytest, dialect_for
from ...examples.session import Result, Session
from ...examples.setup_advice import import_for
from ...library.library import Library
from ...model.findings import Problem, Status
from .continuing import Sessions, is_own, made_by
from .model import ShownBlock
from .sessions import code_of

_NO_ATTRIBUTE = re.compile(r"\| AttributeError: module '([\w.]+)' has no attribute '(\w+)'")
_NO_FILE = re.compile(r"\| FileNotFoundError: .*: '(.+)'")
_PLACEHOLDER = re.compile(r"/?\bpath/to/[^'\"]*")
_UNDEFINED = re.compile(rf"\| {UNDEFINED.pattern}")
_UNIMPORTED = "Add `import {}`. Under -b doctest, Sphinx or another page has imported it."
_ON_A_PAGE = "'{}' is defined in the page '{}'. If this page continues it, set copyfrom_continue."
_MOST_IMPORTS = 12
_WRITTEN_FOR_PYTEST = (
    "Some docstrings fail on the name of their own object, which -b doctest does not define.\n"
    "If they are written for pytest or `python -m doctest`, take sphinx.ext.doctest out of "
    "`extensions`. Each then runs with the names of its module."
)


class Hints:
    def __init__(self, site: Sessions, context: Context) -> None:
        self._site = site
        self._context = context
        #: By page, the names that it lacks, if another page defines some of them.
        self.lacking: dict[str, set[str]] = {}
        #: By page and groups, the imports that a finding has asked for.
        self._left_out: dict[object, dict[str, str]] = defaultdict(dict)

    @functools.cached_property
    def _definers(self) -> dict[tuple[str, str], list[ShownBlock]]:
        """By folder and name. A page farther away has the name by chance, if at all."""
        definers = defaultdict(list)
        own = (each for sessions in self._site.values() for each in sessions if is_own(each))
        for block in dict.fromkeys(b for each in own for b in each.blocks if b and not b.setting):
            for name in defined_by(code_of(block)):
                definers[dirname(block.place.page), name].append(block)
        return definers

    def added(self, block: ShownBlock, result: Result, session: Session) -> Result:
        if result.problem and (name := self._readers_file(result.problem, session)):
            return Result(Status.SKIPPED, f"it opens '{name}', a file that the reader is to have")
        if not result.problem or (block.docstring and not block.groups):
            return result
        problem, hint = result.problem, ""
        message = problem.message
        if found := _NO_ATTRIBUTE.search(message):
            module = ".".join(found.groups())
            hint = _UNIMPORTED.format(module) if block.groups and module in sys.modules else ""
        elif found := _UNDEFINED.search(message):
            if found[1] in block.docstring.split(".")[1:]:
                self._context.remark(_WRITTEN_FOR_PYTEST)
                return replace(result, undefined=())
            hint, page = self._where_defined(found[1], block), block.place.page
            names, told = set(map(top_level, result.undefined)), self._left_out[page, block.groups]
            if page in self.lacking and not (block.groups or block.docstring):
                return Result(Status.SKIPPED, "its page lacks the names of one that it continues")
            missed = _UNDEFINED.findall(message)
            if told.keys() >= set(missed) and len(missed) > len(problem.further):
                reason = f"its page leaves out `{told[found[1]]}`"
                return replace(result, status=Status.SKIPPED, reason=reason, problem=None)
            made = {name for name in names if self._makers(name, page) - {page}}
            imports = self._imports(found[1], result.undefined, page, session.library)
            if imports and len(made) * 2 < len(imports):
                told.update(imports)
                added = f"Add what the page leaves out: {'; '.join(imports.values())}"
                return replace(result, problem=replace(problem, message=f"{message}\n{added}"))
            if not block.docstring and made:
                self.lacking.setdefault(page, names)
                result = replace(result, undefined=())  # No import would make up for them.
        problem = replace(problem, message=f"{message}\n{hint}".rstrip())
        return replace(result, problem=problem)

    def _readers_file(self, problem: Problem, session: Session) -> str:
        """One that the statement names and no other does. Another runner would need it too."""
        found = None if problem.further or session.dialect else _NO_FILE.search(problem.message)
        if found and (stand_in := _PLACEHOLDER.search(problem.detail)):
            return stand_in[0]
        if not found or found[1] not in problem.detail:
            return ""
        settings = self._context.settings
        codes = (piece.code for each in session.blocks for piece in each.selection.shown)
        # An earlier statement that is given the name less its suffix was to make the file.
        named = re.compile(rf"{re.escape(found[1])}|['\"]{re.escape(splitext(found[1])[0])}['\"]")
        first = next(
            filter(named.search, (line for code in codes for line in code.split("\n"))), ""
        )
        has_runner = isinstance(dialect_for(settings, session.page, session.module), Pytest)
        is_first = first.strip().removeprefix(">>>").removeprefix("...").strip() in problem.detail
        return found[1] if is_first and not has_runner else ""

    def _imports(
        self, missed: str, uses: Sequence[str], page: str, library: Library
    ) -> dict[str, str]:
        """For each lacking name that an import gives, if the one that was missed is such."""
        found = {}
        for name in list(dict.fromkeys([missed, *map(top_level, uses)]))[:_MOST_IMPORTS]:
            makers = self._makers(name, page)
            if not makers and (statement := import_for(name, uses, library, self._context)):
                found[name] = statement
            elif name == missed:
                break
        return found

    def _makers(self, name: str, page: str) -> set[str]:
        """The pages of its folder that define the name, and not by an import."""
        blocks = self._definers[dirname(page), name]
        return {each.place.page for each in blocks if name in made_by(each)}

    def _where_defined(self, name: str, block: ShownBlock) -> str:
        page = block.place.page
        blocks = self._definers[dirname(page), name]
        other = next((b for b in blocks if (b.place.page, b.groups) != (page, block.groups)), None)
        if other is None:
            return ""
        if other.place.page != page:
            return _ON_A_PAGE.format(name, other.place.page)
        where = f"the group '{other.groups[0]}'" if other.groups else f"line {other.place.line}"
        return f"'{name}' is defined in {where}, which shares no names with this block."
