"""Explain failures that come from a name defined elsewhere, an import, or the reader's file."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from posixpath import dirname, splitext

from ...core.names import top_level
from ...engine.check import Context
from ...examples.consequences import defined_by
from ...examples.dialects.pytest import Pytest, dialect_for
from ...examples.session import Result, Session
from ...examples.setup_advice import import_for
from ...library.library import Library
from ...model import guesses
from ...model.findings import Problem, Status
from .continuing import Sessions, is_page_session, names_assigned_by, would_pass
from .model import ShownBlock
from .sessions import code_of

_UNIMPORTED = "Add `import {}`. Under -b doctest, Sphinx or another page has imported it."
_ON_A_PAGE = "'{}' is defined in the page '{}'. If this page continues it, set copyfrom_continue."
_MOST_IMPORTS = 12
#: Each page that may be the one to continue costs a run.
_MOST_TRIALS = 2
_WRITTEN_FOR_PYTEST = (
    "Some docstrings fail on the name of their own object, which -b doctest does not define.\n"
    "If they are written for pytest or `python -m doctest`, take sphinx.ext.doctest out of "
    "`extensions`. Each then runs with the names of its module."
)


class Hints:
    """Adds advice to failures, and excuses those that are not the block's fault."""

    def __init__(self, site: Sessions, context: Context) -> None:
        self._site = site
        self._context = context
        #: The pages that lack a name which another page defines.
        self._lacking: set[str] = set()
        #: By page and groups, the imports that a finding has asked for.
        self._left_out: dict[object, dict[str, str]] = defaultdict(dict)

    @functools.cached_property
    def _definers(self) -> dict[tuple[str, str], list[ShownBlock]]:
        """The blocks that define a name, by folder and name.

        A page in another folder has the same name only by chance.
        """
        definers = defaultdict(list)
        in_pages = (
            ready
            for sessions in self._site.values()
            for ready in sessions
            if is_page_session(ready)
        )
        for block in dict.fromkeys(
            b for ready in in_pages for b in ready.blocks if b and not b.setting
        ):
            for name in defined_by(code_of(block)):
                definers[dirname(block.place.page), name].append(block)
        return definers

    def added(self, block: ShownBlock, result: Result, session: Session) -> Result:
        """Return the result with a hint, or as skipped if its fault is not the block's own."""
        problem = result.problem
        if problem and (name := self._readers_file(problem, session)):
            reason = f"it opens '{name}', a file that the reader is to have"
            return Result(Status.SKIPPED, reason, excused_by=(guesses.READERS_FILE.name,))
        if not problem or (block.docstring and not block.groups):
            return result
        if module := next(filter(None, (error.missing_attribute for error in problem.raised)), ""):
            is_unimported = block.groups and module in self._context.site.imported
            hint = _UNIMPORTED.format(module) if is_unimported else ""
            return replace(result, problem=problem.with_advice(hint))
        if missed := [error.undefined_name for error in problem.raised if error.undefined_name]:
            return self._with_undefined(block, result, problem, missed, session.library)
        return result

    def _with_undefined(
        self,
        block: ShownBlock,
        result: Result,
        problem: Problem,
        missed: list[str],
        library: Library,
    ) -> Result:
        """Return the result of a block that lacks names, with a hint or as skipped."""
        name, page = missed[0], block.place.page
        if name in block.docstring.split(".")[1:]:
            self._context.remark(_WRITTEN_FOR_PYTEST)
            return replace(result, undefined=())
        if page in self._lacking and not (block.groups or block.docstring):
            return Result(Status.SKIPPED, "its page lacks the names of one that it continues")
        asked_for = self._left_out[page, block.groups]
        if asked_for.keys() >= set(missed) and len(missed) > len(problem.further):
            reason = f"its page leaves out `{asked_for[name]}`"
            return replace(result, status=Status.SKIPPED, reason=reason, problem=None)
        defined_elsewhere = {
            used
            for used in map(top_level, result.undefined)
            if self._defining_pages(used, page) - {page}
        }
        imports = self._imports(name, result.undefined, page, library)
        if imports and len(defined_elsewhere) * 2 < len(imports):
            asked_for.update(imports)
            hint = f"Add what the page leaves out: {'; '.join(imports.values())}"
            return replace(result, problem=problem.with_advice(hint))
        if defined_elsewhere and not block.docstring:
            self._lacking.add(page)
            result = replace(result, undefined=())  # No import would define these names.
        return replace(result, problem=problem.with_advice(self._where_defined(name, block)))

    def _readers_file(self, problem: Problem, session: Session) -> str:
        """Return a missing file that only this statement names, unless a runner needs it too."""
        is_alone = problem.raised and not (problem.further or session.dialect)
        file = problem.raised[0].missing_file if is_alone else ""
        if file and (stand_in := guesses.READERS_FILE.pattern.search(problem.detail)):
            return stand_in[0]
        if not file or file not in problem.detail:
            return ""
        settings = self._context.settings
        codes = (piece.code for example in session.blocks for piece in example.selection.shown)
        # An earlier statement that is given the name less its suffix was to make the file.
        named = re.compile(rf"{re.escape(file)}|['\"]{re.escape(splitext(file)[0])}['\"]")
        first = next(
            filter(named.search, (line for code in codes for line in code.split("\n"))), ""
        )
        has_runner = isinstance(dialect_for(settings, session.page, session.module), Pytest)
        is_first = first.strip().removeprefix(">>>").removeprefix("...").strip() in problem.detail
        return file if is_first and not has_runner else ""

    def _imports(
        self, missed: str, uses: Sequence[str], page: str, library: Library
    ) -> dict[str, str]:
        """Return the import for each undefined name, or nothing if no import defines ``missed``."""
        found = {}
        for name in list(dict.fromkeys([missed, *map(top_level, uses)]))[:_MOST_IMPORTS]:
            pages = self._defining_pages(name, page)
            if not pages and (statement := import_for(name, uses, library, self._context)):
                found[name] = statement
            elif name == missed:
                break
        return found

    def _defining_pages(self, name: str, page: str) -> set[str]:
        """Return the pages in this page's folder that define the name other than by an import."""
        blocks = self._definers[dirname(page), name]
        return {block.place.page for block in blocks if name in names_assigned_by(block)}

    def _where_defined(self, name: str, block: ShownBlock) -> str:
        """Return a hint that names another page or group which defines the name, or ""."""
        page = block.place.page
        blocks = self._definers[dirname(page), name]
        other = next((b for b in blocks if (b.place.page, b.groups) != (page, block.groups)), None)
        if other is None:
            return ""
        if other.place.page != page:
            pages = list(dict.fromkeys(b.place.page for b in blocks if b.place.page != page))
            settings = self._context.settings
            helping = (
                p for p in pages[:_MOST_TRIALS] if would_pass(block, p, self._site, settings)
            )
            return next((_ON_A_PAGE.format(name, each) for each in helping), "")
        where = f"the group '{other.groups[0]}'" if other.groups else f"line {other.place.line}"
        return f"'{name}' is defined in {where}, which shares no names with this block."
