"""Tell when a group fails only because it leans on another, as ``-b doctest`` lets it.

The text of the earlier groups gives suspects. A run after them, in one process, decides.
"""

from __future__ import annotations

import functools
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...core.names import top_level
from ...engine.check import Context
from ...examples.kinds import EXAMPLE_ERROR, EXAMPLE_OUTPUT
from . import imports, misses
from .group_runs import GroupRun, Job, obtain
from .misses import Miss, PartRun

_MOST_SUSPECTS = 4
_MISSING = re.compile("NameError|AttributeError: module ")
_QUOTED = re.compile(r"'([^'\s]{1,200})'")
_IMPORT = re.compile(r"^(?:>>> )?(?:from ([\w.]+) )?import ([^#;\n]+)", re.MULTILINE)
#: A statement that begins with a name and shows nothing: a call, a decorator or an assignment.
_EFFECT = re.compile(r"^(?:>>> )?@?(\w+)[.\[(].*(?=\n(?:>>>|\.\.\.|\n)|\n?\Z)", re.MULTILINE)
_SCRIPT_EFFECT = re.compile(r"^@?(\w+)[.\[(]", re.MULTILINE)


class Leaning:
    def __init__(self, runs: Sequence[GroupRun], context: Context) -> None:
        """``runs`` are in the order of ``-b doctest``."""
        self._runs = runs
        self._context = context
        self._text = functools.cache(_text)
        self._changed = functools.cache(_packages_changed)

    def hints(
        self, failed: Mapping[GroupRun, Sequence[PartRun]]
    ) -> dict[tuple[GroupRun, int], str]:
        """For a part of a group, a sentence on its likely cause."""
        trials: dict[tuple[GroupRun, GroupRun], Job] = {
            (run, other): (run.library, replace(run.task, after=(other.task,)))
            for run, parts in failed.items()
            for other in self._suspects(run, [miss for part in parts for miss in part.misses])
        }
        named = {job: run.page for (run, _), job in trials.items()}
        outcomes = obtain(named, self._context.libraries)
        hints = {}
        for (run, other), job in trials.items():
            then = misses.read(run, outcomes[job], self._context.settings)
            for index, (now, after) in enumerate(zip(failed[run], then, strict=True)):
                if now.misses and after.statements is not None and not after.misses:
                    hints[run, index] = _LEANS.format(_called(other, run))
        for run, parts in failed.items():
            for index, part in enumerate(parts):
                if part.misses and (hint := self._by_name(run, part.misses[0].error)):
                    hints.setdefault((run, index), hint)
        return hints

    def _suspects(self, run: GroupRun, found: Sequence[Miss]) -> list[GroupRun]:
        found = [miss for miss in found if miss.kind in (EXAMPLE_ERROR, EXAMPLE_OUTPUT)]
        words = {_QUOTED.findall(m.error)[-1] for m in found if _QUOTED.search(m.error)}
        sought = re.compile("|".join(rf"[.'\"]{re.escape(word)}\b" for word in words) or "$^")
        used = set(imports.packages([self._text(run)]))
        earlier = self._runs[: self._runs.index(run)] if found else []
        telling = [other for other in earlier if sought.search(self._text(other))]
        # Whatever would provide a missing name has to spell it.
        is_missing = all(_MISSING.match(miss.error) for miss in found)
        possible = [
            other
            for other in ([] if is_missing else earlier)
            if any(name in used or name in _FELT_BY_ALL for name in self._changed(other))
        ]
        return list(dict.fromkeys([*reversed(telling), *reversed(possible)]))[:_MOST_SUSPECTS]

    def _by_name(self, run: GroupRun, error: str) -> str:
        if found := re.match(r"AttributeError: module '([\w.]+)' has no attribute '(\w+)'", error):
            module = ".".join(found.groups())
            return _UNIMPORTED.format(module) if module in sys.modules else ""
        if found := re.match(r"NameError: name '(\w+)' is not defined", error):
            binds = re.compile(
                rf"^(?:>>> |\.\.\. )?(?:{found[1]} *=|(?:def|class|.*\bimport\b.*) {found[1]}\b)",
                re.MULTILINE,
            )
            others = (each for each in self._runs if each is not run)
            for other in sorted(others, key=lambda each: each.page != run.page):
                if binds.search(self._text(other)):
                    return _DEFINED.format(found[1], _called(other, run))
        return ""


def _text(run: GroupRun) -> str:
    return "\n\n".join(part.text for part in run.task.parts)


def _packages_changed(run: GroupRun) -> set[str]:
    """Those whose state it may change."""
    origins = {}
    for module, items in _IMPORT.findall(_text(run)):
        for words in (re.findall(r"[\w.]+", item) for item in items.split(",")):
            if words:
                origins[top_level(words[-1])] = top_level(module or words[0])
    roots = (
        root
        for each in run.members
        if each.block  # The code of a setting has run for every group.
        for root in (_EFFECT if each.part.output is None else _SCRIPT_EFFECT).findall(
            each.part.text
        )
    )
    return {origins[root] for root in roots if root in origins}


def _called(other: GroupRun, run: GroupRun) -> str:
    group = f"the group '{other.task.name}'"
    if other.page == run.page:
        return group
    return f"{group} of " * (other.task.name != "default") + f"the page '{other.page}'"


#: A change to one of these reaches code that never imports it.
_FELT_BY_ALL = {"builtins", "decimal", "locale", "logging", "os", "random", "sys", "warnings"}
_LEANS = (
    "It leans on {}: it passes if that has run before it in the same process, as under "
    "-b doctest. Here each group has a process of its own, so move what it needs to a testsetup "
    "or to doctest_global_setup."
)
_UNIMPORTED = (
    "Add `import {}`. Under -b doctest, Sphinx or another page has imported it by accident."
)
_DEFINED = "'{}' is defined in {}, but groups and pages share no names."
