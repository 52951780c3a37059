"""The ways in which the two libraries can contradict a mapping's category, rows and notes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from ...model.findings import did_you_mean
from ...signatures.live import Live
from ...signatures.model import Signature, SignatureOrigin
from ..model.mapping import Category, MappingRequest, Row, parsed
from ..model.pairing import Matched, Pair, Pairing
from .categories import Derivation, class_sentence, compared
from .notes import says_only_the_name

_MOST_REASONS = 8


@dataclass(frozen=True)
class Evidence:
    """One way in which the libraries contradict a mapping."""

    #: The rule and its parameters, for the baseline.
    detail: str
    sentence: str
    #: Where a row is at fault: the row, the side that the name stands on (0 or 1), and the name.
    row: Row | None = None
    side: int = 0
    name: str = ""
    #: The evidence comes from a stub, which may be wrong.
    is_claim: bool = False

    @property
    def rule(self) -> str:
        return self.detail.partition(":")[0]


def contradictions(
    request: MappingRequest, matched: Matched, derivation: Derivation
) -> list[Evidence]:
    """Return everything in a mapping that the signatures contradict."""
    evidence = []
    for number, live in enumerate((matched.source, matched.target)[: len(request.sides)]):
        for name in absent_from_signatures(request.written(number), live):
            evidence.append(_no_such(name, live, "in the page's signature", number))
    for pair in matched.pairing.pairs:
        evidence += _in_row(pair, matched, request.at_most)
    # Parameters that a faulty or doubtful row leaves unpaired say nothing about the category.
    if request.target and not (evidence or request.is_damaged or unseen_name(request, matched)):
        evidence += in_category(request, derivation, matched.pairing)
    return evidence


def _is_absent(name: str, live: Live) -> bool:
    return live.lacks(name) and name != "self" and name not in live.description.aliases


def _no_such(name: str, live: Live, where: str, side: int) -> Evidence:
    holder = live.description.name
    if not live.is_live:
        holder += f", by {live.source},"
    sentence = f"{holder} has no parameter '{name}' ({where}).{did_you_mean(name, live.names)}"
    return Evidence(f"no:{name}", sentence, None, side, name, not live.is_live)


def absent_from_signatures(written: Collection[str], live: Live) -> Iterator[str]:
    """Yield the parameters in a page's written signatures that the library does not have."""
    if not (written and live.is_complete):
        return
    known = {"self", *live.names, *live.description.aliases}
    unnamed = {
        number
        for overload in live.signatures
        for number, parameter in enumerate(overload.parameters)
        if overload.goes_by_position(parameter)
    }
    for text in written:
        name, shown = parsed(text)
        for number, parameter in enumerate(
            shown.parameters if name == live.description.name else ()
        ):
            is_chosen = parameter.is_variadic or (parameter.is_positional and number in unnamed)
            if not is_chosen and parameter.name not in known:
                yield parameter.name


def _in_row(pair: Pair, matched: Matched, one_overload: bool) -> Iterator[Evidence]:
    """Yield the contradictions in a pair's row."""
    pairing, source, target = matched.pairing, matched.source, matched.target
    row = pair.row
    if row is None:
        return
    at = f"line {row.line}"
    for side, names, other, live, other_side, chosen in (
        (0, row.source, row.target, source, target, pairing.target),
        (1, row.target, row.source, target, source, pairing.source),
    ):
        # A page that takes the overloads one at a time speaks here only of this one.
        overloads = [chosen] if one_overload and chosen else other_side.signatures
        for written in names:
            name = written.lstrip("*")
            # "*size" may describe a call that a list parameter also accepts.
            is_about_stars = name in ("args", "kwargs") or written != name
            if _is_absent(name, live) and not (is_about_stars and _has_stars(live)):
                yield replace(_no_such(name, live, at, side), row=row, name=written)
            elif not other and not row.returns and _is_free(name, overloads, pairing):
                claim, holder = f"{at} says that {other_side.description.name} lacks '{name}'", "it"
                # The message shows only the chosen overload.
                if not (chosen and name in chosen.by_name):
                    holder = "its overload " + next(str(o) for o in overloads if name in o.by_name)
                yield Evidence(f"has:{name}", f"{claim}, but {holder} has it.", row, side, written)
    if says_only_the_name(row.note) and pair.source:
        claim, name = f"{at} says that only the name differs, but", pair.source[0].name
        if pair.class_against_instance:
            yield Evidence(f"class:{name}", f"{claim} {class_sentence(pair)}.", row)
        elif pair.defaults_differ:
            yield Evidence(f"default:{name}", f"{claim} so do the defaults: {compared(pair)}.", row)


def _has_stars(live: Live) -> bool:
    return any(p.is_variadic for overload in live.signatures for p in overload.parameters)


def _is_free(name: str, overloads: Iterable[Signature], pairing: Pairing) -> bool:
    """Return whether a side has this parameter, and no row gives its name another meaning."""
    parameters = [overload.by_name[name] for overload in overloads if name in overload.by_name]
    taken = any(
        name in (parameter.name for parameter in (*pair.source, *pair.target))
        for pair in pairing.pairs
        if pair.row and pair.source and pair.target
    )
    is_receiver = name in pairing.receivers
    return any(not p.is_variadic for p in parameters) and not taken and not is_receiver


def in_category(
    request: MappingRequest, derivation: Derivation, pairing: Pairing
) -> Iterator[Evidence]:
    """Yield the contradiction if the signatures rule out the stated category."""
    stated, derived = request.category, derivation.at_least
    if stated is None or not (stated.is_derived or request.further) or derivation.allows(stated):
        return
    is_too_strong = stated.is_derived and stated.strength > derived.strength
    if is_too_strong:
        # A partial signature, or another pair of the page, may justify a stronger claim.
        sides = (pairing.source, pairing.target)
        whole = all(
            s and s.origin is not SignatureOrigin.DOCSTRING and not s.takes_any_keyword
            for s in sides
        )
        if not whole or request.at_most:
            return
        if stated is Category.DEFAULTS_DIFFER and any(map(_defaults_may_differ, pairing.pairs)):
            return
    reasons = [g for g in derivation.reasons if g.category is derived and g.is_certain]
    sentences = [reason.sentence for reason in reasons[:_MOST_REASONS]]
    if len(reasons) > _MOST_REASONS:
        sentences.append(f"and {len(reasons) - _MOST_REASONS} more")
    if is_too_strong:
        sentences = [_NOT_SO[stated]]
        if aliases := [f"'{pair.source[0].name}'" for pair in pairing.pairs if pair.is_alias]:
            sentences.append(f"the target also takes {', '.join(aliases)}")
    label = f"{request.label} ({stated})" if request.handwritten else stated
    sentence = f"the category is given as {label}, but it is {derived}: {'; '.join(sentences)}."
    about = ",".join(sorted({reason.about for reason in reasons})).replace(" ", "")
    yield Evidence(f"category:{derived}:{about}", sentence)


def _defaults_may_differ(pair: Pair) -> bool:
    """Return whether the defaults cannot be compared, or only one side has one.

    The author may then know better than the signatures.
    """
    a, b = pair.one_to_one or (None, None)
    return pair.same_defaults is None or bool(a and b and a.is_required != b.is_required)


_NOT_SO = {
    Category.RENAMED: "no parameter changes its name",
    Category.TARGET_EXTRA: "the target has no further parameter that counts",
    Category.DEFAULTS_DIFFER: "no two defaults differ",
    Category.SOURCE_EXTRA: "every parameter of the source has a counterpart",
}


def unseen_name(request: MappingRequest, matched: Matched) -> str:
    """Return a sentence on the first name in a row that a known signature lacks, if any."""
    for row in request.rows:
        for names, live in ((row.source, matched.source), (row.target, matched.target)):
            for name in names if live.signatures else ():
                if not live.has(name.lstrip("*")) and name != "self":
                    return f"the signature of {live.description.name} does not show '{name}'"
    return ""
