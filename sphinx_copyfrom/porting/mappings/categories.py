"""Derive a mapping's category from its pairs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ...signatures.live import Live
from ...signatures.model import Parameter, Passing, Signature
from ..model.mapping import Category
from ..model.pairing import Matched, Pair, Pairing
from .pairing import literals_differ

_HIDE_NO_USAGE = {Category.IDENTICAL, Category.RENAMED, Category.USAGE_DIFFERS}


@dataclass(frozen=True)
class Reason:
    """One reason for a category."""

    category: Category
    #: The parameters that the reason is about, and the reason in words.
    about: str
    sentence: str
    #: False if the reason depends on a signature that may be incomplete.
    is_certain: bool = True
    #: The reason is too slight to outrank a positional call that binds differently.
    is_slight: bool = False
    #: The page may count this reason or ignore it.
    is_optional: bool = False
    pair: Pair | None = None


@dataclass(frozen=True)
class Derivation:
    """The categories that follow from the signatures, and the reasons for them."""

    #: The category if the signatures are complete.
    category: Category
    #: The category that holds even if the signatures are incomplete.
    at_least: Category
    #: Like ``at_least``, for a page that ignores the optional reasons.
    leanest: Category
    reasons: tuple[Reason, ...]

    def allows(self, category: Category) -> bool:
        """Return whether a page may state this category."""
        if category is Category.IDENTICAL and self.at_least is Category.NO_PARAMETERS:
            return True  # Two empty lists of parameters are identical.
        doubtful = {reason.category for reason in self.reasons if not reason.is_certain}
        stronger = category.strength > self.at_least.strength
        return category in (self.at_least, self.leanest) or (stronger and category in doubtful)


def derive(matched: Matched) -> Derivation:
    """Derive the category from the paired parameters."""
    pairing, source, target = matched.pairing, matched.source, matched.target
    pairs = [pair for pair in pairing.pairs if not (pair.row and pair.row.returns)]
    reasons = [reason for pair in pairs for reason in _of_pair(pair, source, target)]
    reasons += _of_usage(pairs, pairing, target)
    if matched.targets:
        reasons = [Reason(Category.COMPOSITE, "", "it has several targets")]
    certain = [reason for reason in reasons if reason.is_certain]
    needed = [reason for reason in certain if not reason.is_optional]
    return Derivation(_strongest(reasons), _strongest(certain), _strongest(needed), tuple(reasons))


def _strongest(reasons: list[Reason]) -> Category:
    weighty = {reason.category for reason in reasons if not reason.is_slight}
    if Category.USAGE_DIFFERS in weighty and weighty <= _HIDE_NO_USAGE:
        return Category.USAGE_DIFFERS
    others = {reason.category for reason in reasons} - {Category.USAGE_DIFFERS}
    return max(others, key=lambda category: category.strength, default=Category.NO_PARAMETERS)


def compared(pair: Pair) -> str:
    """Return both sides of a pair as text, such as ``b=1 against b (required)``."""
    return " against ".join(
        ", ".join(f"{p} (required)" if p.is_required else str(p) for p in side)
        for side in (pair.source, pair.target)
    )


def _names(parameters: tuple[Parameter, ...]) -> str:
    return ", ".join(parameter.starred_name for parameter in parameters)


def _of_pair(pair: Pair, source: Live, target: Live) -> Iterator[Reason]:
    """Yield the reasons that one pair gives for a category."""
    left, right = _names(pair.source), _names(pair.target)
    if pair.source and pair.target:
        if not pair.same_defaults:
            is_plain = any(map(literals_differ, pair.source, pair.target))
            sentence = f"the defaults differ: {compared(pair)}"
            yield Reason(
                Category.DEFAULTS_DIFFER,
                left,
                sentence,
                pair.defaults_differ,
                not is_plain,
                pair=pair,
            )
        both_starred = all(parameter.is_variadic for parameter in (*pair.source, *pair.target))
        is_renamed = left.lstrip("*") != right.lstrip("*") and not (both_starred or pair.is_alias)
        # With no row, the parameters are paired by position, and the page may choose the name.
        is_optional = pair.row is None or pair.is_alias is None
        if is_renamed:
            sentence = f"'{left}' is called '{right}'"
            yield Reason(Category.RENAMED, left, sentence, is_optional=is_optional)
        if is_optional or not is_renamed:
            yield Reason(Category.IDENTICAL, left, f"both have '{left}'")
        return
    if pair.source:
        category, first, has, lacks = Category.SOURCE_EXTRA, pair.source[0], source, target
    else:
        category, first, has, lacks = Category.TARGET_EXTRA, pair.target[0], target, source
    is_optional_keyword = first.passing is Passing.KEYWORD_ONLY and not first.is_required
    if pair.row is None and category is Category.TARGET_EXTRA and is_optional_keyword:
        # It cannot disturb a ported call, but the table lists it, so there are parameters.
        sentence = f"only {has.description.name} has '{right}', which no call needs"
        yield Reason(Category.IDENTICAL, right, sentence, is_optional=True)
        return
    is_certain = pair.row is not None or (
        lacks.is_complete
        # Of a partial set of overloads, the one that fits the rows best may not be the one meant.
        and (has.is_complete or all(first.name in overload.by_name for overload in has.signatures))
        # Beside **kwargs, *args only hands a call on.
        and (has.is_complete or not first.is_variadic)
        and first.passing is not Passing.DOUBLE_STAR
        and not first.name.startswith("_")
        and not lacks.has(first.name)
        and first.name not in lacks.description.aliases
    )
    sentence = f"only {has.description.name} has '{left or right}'"
    if not pair.row:
        sentence += ", which no row mentions"
    yield Reason(category, left or right, sentence, is_certain, pair=pair)


def _of_usage(pairs: list[Pair], pairing: Pairing, target: Live) -> Iterator[Reason]:
    """Yield the reasons why the usage differs."""
    for pair in pairs:
        if pair.class_against_instance:
            yield Reason(Category.USAGE_DIFFERS, _names(pair.source), class_sentence(pair))
    if not (pairing.source and pairing.target):
        return
    here = _positions(pairing.source, pairing.receivers[0])
    there = _positions(pairing.target, pairing.receivers[1])
    # A decorator may accept calls that the signature it shows does not.
    is_certain = target.is_complete and not target.description.wrapped
    for pair in pairs:
        for index, parameter in enumerate(pair.source if pair.target else ()):
            partner = pair.target[min(index, len(pair.target) - 1)]
            if parameter.name in here and here[parameter.name] != there.get(partner.name):
                a = f"'{parameter.starred_name}' is {here[parameter.name]}"
                b = f"'{partner.starred_name}' is {there.get(partner.name, 'keyword-only')}"
                sentence = f"a positional call binds differently: {a}, but {b}"
                is_seen = partner.name in pairing.target.by_name
                yield Reason(
                    Category.USAGE_DIFFERS, parameter.name, sentence, is_certain and is_seen
                )


def class_sentence(pair: Pair) -> str:
    """Return the sentence that says which parameter takes a class and which an instance."""
    a, b = sorted((*pair.source, *pair.target), key=lambda parameter: not parameter.takes_class)
    return f"'{a.name}' takes a class and '{b.name}' an instance"


def _positions(signature: Signature, receiver: str) -> dict[str, str]:
    positions = {}
    for number, parameter in enumerate((p for p in signature.parameters if p.name != receiver), 1):
        if parameter.is_positional:
            positions[parameter.name] = f"argument {number}"
        elif parameter.passing is Passing.STAR:
            positions[parameter.name] = f"all the arguments from {number} on"
    return positions
