"""Give each mention its verdict. The site answers first, and then its libraries."""

from __future__ import annotations

import builtins
import functools
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from ...core.names import top_level
from ...engine.check import Context
from ...library.description import Detail
from ...library.presence import as_missing, find_names, is_library
from ...model.document import Markup
from ...model.edits import Replacement, replace_spans
from ...model.findings import Problem, Status, Verdict
from ...model.kinds import MISSING_OBJECT
from ...model.settings import EVERY_LIBRARY
from ...worker.protocol.names import TYPO_SIMILARITY, NameAnswer, NameKind, NameQuery
from . import extras
from .aliases import aliases_of
from .doubts import doubt_about
from .model import NameRequest

_ADVICE = "If the text speaks of another release, add its page to copyfrom_history."


def check_names(
    mentions: Sequence[NameRequest], context: Context
) -> dict[NameRequest, Verdict | None]:
    judge = _NamesJudge(mentions, context)
    verdicts: dict[NameRequest, Verdict | None] = dict.fromkeys(mentions)
    waiting = []
    for each in mentions:
        if each.is_literal and top_level(judge.in_full(each).name) not in judge.libraries:
            continue
        if each.skipped:
            verdicts[each] = each.skipped.verdict(Status.SKIPPED)
        elif reason := context.skips.why(each.place, each.ref):
            verdicts[each] = Verdict(Status.SKIPPED, reason)
        elif each.markup is Markup.EXTRA:
            verdicts[each] = judge.extra(each)
        elif each.name in judge.on_the_site or each.name in vars(builtins):
            verdicts[each] = Verdict(Status.PASSED)
        else:
            waiting.append(each)
    verdicts.update(judge.names(waiting))
    for each, verdict in verdicts.items():
        if verdict and verdict.status in (Status.SKIPPED, Status.UNVERIFIED):
            context.coverage.skip(each.place, each.ref)
    return verdicts


def _respelt(mention: NameRequest, answer: NameAnswer) -> str:
    """Return the name as it would be written with the one near name that differs only by case."""
    parts, absent = mention.name.split("."), answer.absent
    same = [name for name in answer.near if name.lower() == absent[0].lower()]
    if not answer.longest and absent[0][0].isupper():  # It may be another library's class.
        same = [name for name in same if name[0].isupper()]
    if len(same) != 1 or any(_fits_as_well(name, absent[0], same[0]) for name in answer.near):
        return ""
    return ".".join([*parts[: -len(absent)], *same, *absent[1:]])


def _fits_as_well(near: str, written: str, respelt: str) -> bool:
    """Return whether a near name is as likely to be meant as the one that differs only by case.

    The case tells a function from a class, so ``file`` may be ``open_file`` as well as ``File``.
    """
    last = near.rpartition(".")[2]
    changes_kind = written[0].isupper() != respelt[0].isupper()
    keeps_kind = written[0].isupper() == last[0].isupper()
    is_alike = written in last or SequenceMatcher(None, written, last).ratio() >= TYPO_SIMILARITY
    return last == written or (changes_kind and keeps_kind and is_alike)


class _NamesJudge:
    def __init__(self, mentions: Sequence[NameRequest], context: Context) -> None:
        self._context = context
        documented = [name.split(".") for name in context.site.documented]
        #: Each name that the site describes, and each of its endings.
        self.on_the_site = {".".join(p[n:]) for p in documented for n in range(len(p))}
        # Prose makes no package a library of the site: only settings and directives do.
        tops = {parts[0] for parts in documented}
        tops |= {top_level(scope) for each in mentions for scope in each.scopes}
        listed = context.settings.libraries.keys() - {EVERY_LIBRARY}
        shown = (each.name for each in mentions if each.markup is Markup.API_ENTRY)
        listed |= set(map(top_level, shown))
        self.libraries = sorted(listed | {t for t in tops if is_library(t, context.libraries)})
        self._aliases = aliases_of(self.libraries, context.settings)
        self._reported: set[tuple[str, int, str]] = set()
        self._declared = functools.cache(extras.declared_by)
        self._importable: dict[str, bool] = {}

    def in_full(self, mention: NameRequest) -> NameRequest:
        """Return the mention with the full name in the place of an alias that ``setup`` imports."""
        first, dot, rest = mention.name.partition(".")
        if dot and first in self._aliases:
            return replace(mention, name=f"{self._aliases[first]}.{rest}")
        return mention

    def _can_import(self, top: str, mention: NameRequest) -> bool:
        if top not in self._importable:
            found = self._context.libraries.describe([top], Detail.EXISTENCE)[top]
            self._context.reporter.note_library(mention.place, top)
            self._importable[top] = self._context.reporter.require(mention.place, top, found)
        return self._importable[top]

    def extra(self, mention: NameRequest) -> Verdict | None:
        for top in (each for each in self.libraries if self._can_import(each, mention)):
            declared = self._declared(self._context.libraries.of(top), mention.distribution)
            if declared.is_own:
                outcome = extras.judge_extra(mention, declared)
                if isinstance(outcome, Problem) and not mention.excuse:
                    self._context.reporter.add(mention.place, mention.ref, outcome)
                    return Verdict(Status.FAILED)
                excuse = mention.excuse if isinstance(outcome, Problem) else outcome
                return excuse.verdict(Status.UNVERIFIED) if excuse else Verdict(Status.PASSED)
        return None

    def names(self, mentions: Sequence[NameRequest]) -> dict[NameRequest, Verdict]:
        answers = self._ask(mentions)
        doubts = {each: doubt_about(self.in_full(each), answers[each]) for each in mentions}
        absent = [each for each in mentions if not (answers[each].exists or doubts[each])]
        right = {each: name for each in absent if (name := _respelt(each, answers[each]))}
        meant = self._ask([replace(each, name=name) for each, name in right.items()])
        right = {m: name for m, name in right.items() if meant[replace(m, name=name)].exists}
        replacements = {
            each: Replacement(each.place.path, each.place.line, each.column, each.name, name)
            for each, name in right.items()
        }
        made = replace_spans(replacements.values(), self._context.files)
        edits = {each: made[change] for each, change in replacements.items() if change in made}
        verdicts = {}
        for each in mentions:
            answer, place = answers[each], each.place
            if answer.exists:
                verdicts[each] = Verdict(Status.PASSED)
            elif doubt := doubts[each]:
                verdicts[each] = doubt.verdict(Status.UNVERIFIED)
            elif reason := self._context.skips.why(place, answer.name):
                verdicts[each] = Verdict(Status.SKIPPED, reason)
            else:
                verdicts[each] = Verdict(Status.FAILED)
                # Many pages may show one inherited docstring.
                if (place.path, place.line, each.name) not in self._reported:
                    self._reported.add((place.path, place.line, each.name))
                    fix = [edits[each]] if each in edits else []
                    self._context.reporter.add(place, each.name, self._problem(each, answer), fix)
        return verdicts

    def _ask(self, mentions: Sequence[NameRequest]) -> dict[NameRequest, NameAnswer]:
        """A short name goes from library to library, its own first, while it is absent."""
        turns = {each: self._libraries_for(self.in_full(each)) for each in mentions}
        answers: dict[NameRequest, NameAnswer] = {}
        while turns:
            asked: dict[str, dict[NameRequest, NameQuery]] = {}
            for each, (top, *_) in ((m, tops) for m, tops in turns.items() if tops):
                asked.setdefault(top, {})[each] = _query(self.in_full(each), top)
            for top, queries in asked.items():
                is_there = self._can_import(top, next(iter(queries)))
                library = self._context.libraries.of(top)
                told = find_names(library, queries.values()) if is_there else {}
                for each, query in queries.items():
                    answer = told.get(query, NameAnswer("", doubt=f"{top} cannot be imported"))
                    # Once a library has its first part, another's doubt says nothing.
                    is_placed = each in answers and answers[each].longest
                    is_better = answer.exists or not (is_placed or answer.is_absent)
                    if each not in answers or is_better or (answer.longest and not is_placed):
                        answers[each] = answer
            turns = {m: tops[1:] for m, tops in turns.items() if tops and answers[m].is_absent}
        nowhere = NameAnswer("", doubt="it is in no library of the site")
        return {each: answers.get(each, nowhere) for each in mentions}

    def _libraries_for(self, mention: NameRequest) -> list[str]:
        if (first := top_level(mention.name)) in self.libraries:
            return [first]
        # A cross-reference gives a whole name, so this one leads to another site or to a heading.
        is_whole = mention.markup is Markup.CROSS_REFERENCE
        if is_whole or (first in sys.stdlib_module_names and not mention.scopes):
            return []
        return sorted(self.libraries, key=lambda top: top not in mention.scopes)

    def _problem(self, mention: NameRequest, answer: NameAnswer) -> Problem:
        if answer.longest:
            top, message = answer.longest, as_missing(answer).absence
        else:
            top, near = (
                self._libraries_for(self.in_full(mention))[0],
                " or ".join(map(repr, answer.near)),
            )
            message = (
                f"{mention.name} does not exist: neither the site nor {top} has "
                f"'{top_level(mention.name)}'.\n"
            ) + (f"Did you mean {near}?" if near else "Give its new name, or its full one.")
        cause = as_missing(answer).cause_of_absence
        problem = Problem(MISSING_OBJECT, f"{message}\n{_ADVICE}", mention.name, cause=cause)
        return self._context.reporter.looked_in(problem, top, "")


def _query(mention: NameRequest, top: str) -> NameQuery:
    is_defined = mention.markup in (Markup.DEFINITION, Markup.CALL)
    scopes: Iterable[str] = (each for each in mention.scopes if top_level(each) == top)
    if top_level(mention.name) == top:
        # It may begin with a class or an instance that is named after the library.
        scopes = ()
    sought = NameKind.DEFINITION if is_defined else NameKind.ANYTHING
    return NameQuery(mention.name, sought, tuple(dict.fromkeys((*scopes, top))))
