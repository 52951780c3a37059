"""The ways in which the two libraries can contradict a mapping's category, rows and notes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...core.findings import MalformedError, did_you_mean
from ...signatures.live import Live
from ...signatures.model import Origin, Signature
from ...signatures.text import parse_parameters, split_call
from .categories import Derivation, class_sentence
from .model import Category, MappingRequest, Side
from .notes import says_only_the_name
from .pairing import Pair, Pairing

_MOST_GROUNDS = 8


@dataclass(frozen=True)
class Evidence:
    #: The rule and its parameters, for the baseline.
    detail: str
    sentence: str


def contradictions(
    request: MappingRequest, pairing: Pairing, derivation: Derivation, source: Live, target: Live
) -> list[Evidence]:
    evidence = [*_in_written(request.source, source)]
    if request.target:
        evidence += _in_written(request.target, target)
    for pair in pairing.pairs:
        evidence += _in_row(pair, pairing, source, target, request.at_most)
    # Parameters that a faulty or doubtful row leaves unpaired say nothing about the category.
    if request.target and not (
        evidence or request.is_damaged or unseen_name(request, source, target)
    ):
        evidence += _in_category(request, derivation, pairing)
    return evidence


def _is_absent(name: str, live: Live) -> bool:
    return live.lacks(name) and name != "self" and name not in live.description.aliases


def _no_such(name: str, live: Live, where: str) -> Evidence:
    sentence = f"{live.description.name} has no parameter '{name}' ({where})."
    return Evidence(f"no:{name}", sentence + did_you_mean(name, live.names))


def _in_written(side: Side, live: Live) -> Iterator[Evidence]:
    for text in side.written:
        with contextlib.suppress(MalformedError):  # The page's reader has reported it.
            name, inside, _ = split_call(text)
            for parameter in parse_parameters(inside or "").parameters if name == side.name else ():
                if not parameter.is_variadic and _is_absent(parameter.name, live):
                    yield _no_such(parameter.name, live, "in the page's signature")


def _in_row(
    pair: Pair, pairing: Pairing, source: Live, target: Live, one_overload: bool
) -> Iterator[Evidence]:
    row = pair.row
    if row is None:
        return
    at = f"line {row.line}"
    for mine, other, live, across, chosen in (
        (row.source, row.target, source, target, pairing.target),
        (row.target, row.source, target, source, pairing.source),
    ):
        # A page that takes the overloads one at a time speaks here only of this one.
        overloads = [chosen] if one_overload and chosen else across.signatures
        for written in mine:
            name = written.lstrip("*")
            # "*size" may describe a call that a list parameter also accepts.
            is_about_stars = name in ("args", "kwargs") or written != name
            if _is_absent(name, live) and not (is_about_stars and _has_stars(live)):
                yield _no_such(name, live, at)
            elif not other and not row.returns and _is_free(name, overloads, pairing):
                claim, holder = f"{at} says that {across.description.name} lacks '{name}'", "it"
                if not (chosen and name in chosen.by_name):  # The message shows only that one.
                    holder = "its overload " + next(str(o) for o in overloads if name in o.by_name)
                yield Evidence(f"has:{name}", f"{claim}, but {holder} has it.")
    if says_only_the_name(row.note) and pair.source:
        claim, name = f"{at} says that only the name differs, but", pair.source[0].name
        if pair.class_against_instance:
            yield Evidence(f"class:{name}", f"{claim} {class_sentence(pair)}.")
        elif pair.defaults_differ:
            a, b = (", ".join(map(str, side)) for side in (pair.source, pair.target))
            yield Evidence(f"default:{name}", f"{claim} so do the defaults: {a} against {b}.")


def _has_stars(live: Live) -> bool:
    return any(p.is_variadic for each in live.signatures for p in each.parameters)


def _is_free(name: str, overloads: Iterable[Signature], pairing: Pairing) -> bool:
    """Whether a side has this parameter, and no row gives that name another meaning there."""
    parameters = [each.by_name[name] for each in overloads if name in each.by_name]
    taken = any(
        name in (parameter.name for parameter in (*pair.source, *pair.target))
        for pair in pairing.pairs
        if pair.row and pair.source and pair.target
    )
    is_receiver = name in pairing.receivers
    return any(not p.is_variadic for p in parameters) and not taken and not is_receiver


def _in_category(
    request: MappingRequest, derivation: Derivation, pairing: Pairing
) -> Iterator[Evidence]:
    stated, derived = request.category, derivation.at_least
    if stated is None or not stated.is_derived or derivation.allows(stated):
        return
    if stated.strength > derived.strength:
        # A stronger claim may rest on what a partial signature, or the page's other pair, holds.
        sides = (pairing.source, pairing.target)
        whole = all(
            s and s.origin is not Origin.DOCSTRING and not s.takes_any_keyword for s in sides
        )
        if not whole or request.at_most:
            return
        if stated is Category.DEFAULTS_DIFFER and any(map(_defaults_may_differ, pairing.pairs)):
            return
    grounds = [g for g in derivation.grounds if g.category is derived and g.is_certain]
    reasons = [ground.sentence for ground in grounds[:_MOST_GROUNDS]]
    if stated.strength > derived.strength:
        reasons = [_NOT_SO[stated]]
    label = f"{request.label} ({stated})" if request.label else stated
    sentence = f"the category is given as {label}, but it is {derived}: {'; '.join(reasons)}."
    about = ",".join(sorted({ground.about for ground in grounds})).replace(" ", "")
    yield Evidence(f"category:{derived}:{about}", sentence)


def _defaults_may_differ(pair: Pair) -> bool:
    """Where one is no literal, or absent, the author may know better than we do."""
    a, b = pair.one_to_one or (None, None)
    comparable = a and b and a.has_literal_default and b.has_literal_default
    return bool(a and b and not comparable and (a.default != b.default or a.default == "..."))


_NOT_SO = {
    Category.IDENTICAL: "neither side has a parameter that counts",
    Category.RENAMED: "no parameter changes its name",
    Category.TARGET_EXTRA: "the target has no further parameter that counts",
    Category.DEFAULTS_DIFFER: "no two literal defaults differ",
    Category.SOURCE_EXTRA: "every parameter of the source has a counterpart",
}


def unseen_name(request: MappingRequest, source: Live, target: Live) -> str:
    """The first name in a row that a known signature does not show."""
    for row in request.rows:
        for names, live in ((row.source, source), (row.target, target)):
            for name in names if live.signatures else ():
                if not live.has(name.lstrip("*")) and name != "self":
                    return f"the signature of {live.description.name} does not show '{name}'"
    return ""
