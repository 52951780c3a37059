"""Hold one mapping's category, rows and notes against the two libraries."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from ..findings import Kind, MalformedError, Problem, Status, did_you_mean
from ..signatures.live import Live
from ..signatures.model import Origin, Parameter, Signature
from ..signatures.text import parse_parameters, split_call
from .categories import Derivation, class_sentence, derive
from .model import Category, MappingRequest, MappingResult, Side, TableRow
from .pairing import Pair, Pairing, pair_up

_ONLY_THE_NAME = re.compile(r"only the names? differs?|仅参数名不一致", re.IGNORECASE)
_MOST_GROUNDS = 8


@dataclass(frozen=True)
class _Evidence:
    #: The rule and its parameters, for the baseline.
    detail: str
    sentence: str


def judge(
    request: MappingRequest, source: Live, target: Live, ignored: Collection[str]
) -> tuple[MappingResult, Problem | None]:
    """A side that is absent or unavailable is a ``Live`` with no signatures."""
    pairing = pair_up(source, target, request.rows, ignored)
    derivation = derive(pairing, source, target)
    evidence = [*_in_written(request.source, source)]
    if request.target:
        evidence += _in_written(request.target, target)
    for pair in pairing.pairs:
        evidence += _in_row(pair, pairing, source, target, request.at_most)
    # Parameters that a faulty or doubtful row leaves unpaired say nothing about the category.
    if request.target and not (evidence or request.is_damaged or _unseen(request, source, target)):
        evidence += _in_category(request, derivation, pairing)

    doubt = _doubt(request, pairing, derivation, source, target)
    # Only what is certain is shown, and "no parameters" takes two signatures that have none.
    is_empty = pairing.source and pairing.target and not derivation.grounds
    says_nothing = derivation.at_least is Category.NO_PARAMETERS and not is_empty
    category = request.category or (None if says_nothing else derivation.at_least)
    result = MappingResult(
        Status.FAILED if evidence else Status.UNVERIFIED if doubt else Status.VERIFIED,
        category,
        "the libraries contradict it" if evidence else doubt,
        _shown(source, pairing.source),
        _shown(target, pairing.target),
        rows=_table(pairing, source, target) if request.target else (),
    )
    return result, _problem(request, evidence, result) if evidence else None


def _shown(live: Live, signature: Signature | None) -> str | None:
    if signature is None:
        return None
    return str(signature) if live.description.signatures else ""


def _is_absent(name: str, live: Live) -> bool:
    return live.lacks(name) and name != "self" and name not in live.description.aliases


def _no_such(name: str, live: Live, where: str) -> _Evidence:
    sentence = f"{live.description.name} has no parameter '{name}' ({where})."
    return _Evidence(f"no:{name}", sentence + did_you_mean(name, live.names))


def _in_written(side: Side, live: Live) -> Iterator[_Evidence]:
    for text in side.written:
        with contextlib.suppress(MalformedError):  # The page's reader has reported it.
            name, inside, _ = split_call(text)
            for parameter in parse_parameters(inside or "").parameters if name == side.name else ():
                if not parameter.is_variadic and _is_absent(parameter.name, live):
                    yield _no_such(parameter.name, live, "in the page's signature")


def _in_row(
    pair: Pair, pairing: Pairing, source: Live, target: Live, one_overload: bool
) -> Iterator[_Evidence]:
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
                sentence = (
                    f"{at} says that {across.description.name} lacks '{name}', but it has it."
                )
                yield _Evidence(f"has:{name}", sentence)
    if _ONLY_THE_NAME.search(row.note) and pair.source:
        claim, name = f"{at} says that only the name differs, but", pair.source[0].name
        if pair.class_against_instance:
            yield _Evidence(f"class:{name}", f"{claim} {class_sentence(pair)}.")
        elif pair.defaults_differ:
            a, b = (", ".join(map(str, side)) for side in (pair.source, pair.target))
            yield _Evidence(f"default:{name}", f"{claim} so do the defaults: {a} against {b}.")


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
) -> Iterator[_Evidence]:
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
    yield _Evidence(f"category:{derived}:{about}", sentence)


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


def _unseen(request: MappingRequest, source: Live, target: Live) -> str:
    """The first name in a row that a known signature does not show."""
    for row in request.rows:
        for names, live in ((row.source, source), (row.target, target)):
            for name in names if live.signatures else ():
                if not live.has(name.lstrip("*")) and name != "self":
                    return f"the signature of {live.description.name} does not show '{name}'"
    return ""


def _doubt(
    request: MappingRequest, pairing: Pairing, derivation: Derivation, source: Live, target: Live
) -> str:
    """Why the mapping cannot be called verified, if it cannot."""
    for live in (source, target) if request.target else (source,):
        if not live.description.exists:
            return live.description.why_unchecked
        if request.target and not live.signatures:
            return f"no signature is known for {live.description.name}"
    if request.is_damaged:
        return "a row cannot be read"
    if not request.target:
        return ""
    if unseen := _unseen(request, source, target):
        return unseen
    stated = request.category
    if stated is None or stated.is_derived:
        if derivation.category is not derivation.at_least:
            doubtful = (g for g in derivation.grounds if g.category is derivation.category)
            return f"it may be that {next(doubtful).sentence}"
        if stated not in (None, derivation.category) and not request.at_most:
            return "the signatures neither bear out the category nor rule it out"
    return ""


def _table(pairing: Pairing, source: Live, target: Live) -> tuple[TableRow, ...]:
    """The pairs in the order of the source's signature, then of the target's."""

    def place(pair: Pair) -> tuple[int, int]:
        sides = ((pair.source, pairing.source), (pair.target, pairing.target))
        for rank, (parameters, signature) in enumerate(sides):
            if parameters:
                names = list(signature.by_name) if signature else []
                name = parameters[0].name
                return rank, names.index(name) if name in names else len(names)
        return 2, 0

    def cells(parameters: tuple[Parameter, ...]) -> tuple[tuple[str, str | None], ...]:
        return tuple((parameter.starred_name, parameter.default) for parameter in parameters)

    # Beside an unknown signature, a row of its own would claim that the other side lacks it.
    are_known = source.signatures and target.signatures
    return tuple(
        TableRow(
            cells(pair.source),
            cells(pair.target),
            pair.number,
            pair.row.note if pair.row else "",
            bool(pair.row and pair.row.returns),
            pair.defaults_differ,
            pair.row is None and not (target if pair.source else source).is_complete,
        )
        for pair in sorted(pairing.pairs, key=place)
        if pair.row or are_known
    )


def _problem(request: MappingRequest, evidence: list[_Evidence], result: MappingResult) -> Problem:
    distinct = {item.detail + item.sentence.partition(" ")[0]: item for item in evidence}.values()
    lines = [f"The libraries contradict the mapping {request.ref}:"]
    lines += [f"- {item.sentence}" for item in distinct]
    for side, shown in (
        (request.source, result.source_signature),
        (request.target, result.target_signature),
    ):
        if side and shown:
            lines.append(f"Live: {side.name}{shown}")
    if request.target:
        draft = f"sphinx-copyfrom map {request.source.name} {request.target.name}"
        lines.append(f"Correct the page. `{draft}` prints a fresh draft.")
    return Problem(Kind.MAPPING, "\n".join(lines), " ".join(sorted({e.detail for e in evidence})))
