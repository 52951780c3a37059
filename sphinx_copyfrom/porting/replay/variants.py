"""Vary recorded calls, so that they tell apart what the examples do not.

No author chose this input, so a variant counts only if it shows a difference beyond doubt.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...worker.protocol.replay import Arguments, Value, ValueForm
from ..calls import limits
from ..calls.api import OUT, DroppedError
from ..calls.values import ATOL, RTOL, ValueComparison, leaves
from ..model.result import Behavior
from . import data
from .carrying import CallTranslator, Link, TranslatedCall
from .comparing import CallComparison

#: Equal sides suit matrix products, broadcasting and a split along any axis alike.
_SHAPES = ((2, 2, 2), (2, 2), (1,))
_OPPOSITE = {"True": "False", "False": "True"}
_ARRAY_TYPE = re.compile(r"(?:array|tensor)(?:_?like)?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Variant:
    """A generated call, and the recorded call that it varies."""

    call: TranslatedCall
    original: TranslatedCall
    #: What was changed, for the message.
    change: str
    #: A flag such as ``sorted=False`` may leave the order to the library.
    is_order_free: bool = False
    #: The variant tests special input, such as NaN or infinity.
    is_special: bool = False
    has_nan: bool = False

    def difference(self, found: CallComparison) -> CallComparison | None:
        """Return the result with the change described, if it shows a difference beyond doubt."""
        if found.behavior is not Behavior.DIFFERS:
            return None
        a, b = ([side.result, side.watched] for side in found.tried)
        if not (self.is_special or _is_finite([a, b])):  # The input is out of the domain.
            return None
        is_rejected = any(isinstance(leaf, float) and math.isnan(leaf) for leaf in leaves(a))
        # The source rejects even special input by returning NaN.
        if is_rejected and not self.has_nan:
            return None
        if self.is_order_free and found.is_of_value and _hold_the_same(a, b):
            return None
        return replace(found, remark=f"{found.remark}, in an example's call with {self.change}")


def stretched(translator: CallTranslator, calls: Sequence[TranslatedCall]) -> list[Variant]:
    """Return one call whose first argument has large, fractional floats of both signs.

    The other arguments may be labels or weights, which have a narrow domain.
    """
    return _with_data(
        translator, calls, data.stretch, f"its numbers spread from {data.LOW} to {data.HIGH}"
    )


def special(translator: CallTranslator, calls: Sequence[TranslatedCall]) -> list[Variant]:
    """Return calls with input on which libraries often differ, and that examples seldom have."""
    with_nan = _with_data(translator, calls, partial(data.with_one, "nan"), "NaN in its input")
    found = [
        *(replace(variant, has_nan=True) for variant in with_nan),
        *_with_data(translator, calls, partial(data.with_one, "inf"), "infinities in its input"),
        *_with_data(translator, calls, partial(data.with_one, "-inf"), "infinities in its input"),
        *_with_data(translator, calls, data.with_zero, "zero in its input"),
        *_with_data(translator, calls, data.as_integers, "integers as its input", is_for_all=True),
        *_with_data(translator, calls, data.emptied, "empty input", is_for_all=True),
    ]
    return [replace(variant, is_special=True) for variant in found]


def _with_data(
    translator: CallTranslator,
    calls: Sequence[TranslatedCall],
    changed: Callable[[Value], Value | None],
    change: str,
    is_for_all: bool = False,
) -> list[Variant]:
    """Vary the first call whose first argument can be changed.

    With ``is_for_all``, the call's other arrays are changed too.
    """
    for call in calls:
        values, then = dict(call.bound.values), call.then
        given = then.positional if then else tuple(values.values())
        if not (given and (first := changed(given[0]))):
            continue
        rest = (
            (changed(argument) if is_for_all and argument.form is ValueForm.ARRAY else None)
            or argument
            for argument in given[1:]
        )
        new = (first, *rest)
        if then:
            then = replace(then, positional=new)
        else:
            values = dict(zip(values, new, strict=True))
        if found := _variant(translator, call, values, then, change):
            return [found]
    return []


def altered(translator: CallTranslator, calls: Sequence[TranslatedCall]) -> list[Variant]:
    """Return a call for each flag and number that the rows carry, with only that value changed."""
    flags: list[Variant] = []
    numbers: list[Variant] = []
    for name in dict.fromkeys(
        name for link in translator.links if link.target for name in link.source
    ):
        parameter = translator.source.parameter(name)
        default = (parameter.shown_default or "") if parameter else ""
        for call in calls:
            given = call.bound.values.get(name, Value(ValueForm.PLAIN, default))
            other = _another(given.code) if given.form is ValueForm.PLAIN else ""
            values = {**call.bound.values, name: Value(ValueForm.PLAIN, other)}
            if other and (one := _variant(translator, call, values, call.then, f"{name}={other}")):
                (flags if other in _OPPOSITE else numbers).append(replace(one, is_order_free=True))
                break
    return flags[: limits.FLAGS_FLIPPED] + numbers[: limits.NUMBERS_VARIED]


def defaulted(translator: CallTranslator, calls: Sequence[TranslatedCall]) -> list[Variant]:
    """Return calls that omit an argument whose defaults cannot be compared, as None and True."""
    found = []
    for name in (
        name for link in translator.links if link.same_defaults is None for name in link.source
    ):
        for call in [call for call in calls if name in call.bound.values][:1]:
            values = {other: value for other, value in call.bound.values.items() if other != name}
            found.append(_variant(translator, call, values, call.then, f"{name} left out"))
    return [variant for variant in found if variant][: limits.FLAGS_FLIPPED]


def _another(code: str) -> str:
    """Return a nearby number of the same type or the opposite flag, or else an empty string."""
    if code.removeprefix("-").isdecimal():
        return str(int(code) + 1)
    with contextlib.suppress(ValueError):
        if math.isfinite(number := float(code)):
            return repr(number / 2 or 0.25)
    return _OPPOSITE.get(code, "")


def weighted(translator: CallTranslator, calls: Sequence[TranslatedCall]) -> list[Variant]:
    """Return calls that pass an optional array, such as weights.

    Examples omit such an array or fill it with ones. Its length is that of the first array's last
    axis, or of its second, where channels stand.
    """
    names = [
        link.source[0]
        for link in translator.links
        if len(link.source) == len(link.target) == 1 and _is_optional_array(translator, link)
    ]
    if not (names and calls):
        return []
    call = calls[0]
    given = (*(call.then.positional if call.then else ()), *call.bound.values.values())
    first = next((argument for argument in given if argument.form is ValueForm.ARRAY), None)
    if not first or "float" not in first.dtype:
        return []
    shape = data.shape_of(data.items_in(first))
    lengths = dict.fromkeys([*shape[-1:], *shape[1:2]])
    found = []
    for name, length in itertools.product(names[: limits.ARRAYS_ADDED], lengths):
        array = replace(first, code=repr([2.0 + n % 3 for n in range(length)]))
        values = {**call.bound.values, name: array}
        if one := _variant(translator, call, values, call.then, f"an array for {name}"):
            found.append(one)
    return found


def _is_optional_array(translator: CallTranslator, link: Link) -> bool:
    assert translator.target
    sides = translator.source.parameter(link.source[0]), translator.target.parameter(link.target[0])
    types = " ".join(side.hint or side.annotation for side in sides if side)
    is_optional = all(side and side.default == "None" for side in sides)
    return is_optional and link.source != (OUT,) and bool(_ARRAY_TYPE.search(types))


def reshaped(translator: CallTranslator, calls: Sequence[TranslatedCall]) -> list[Variant]:
    """Return calls whose arrays all have one shape, and repeat their original elements."""
    found = {}
    for call, shape in itertools.product(calls, _SHAPES):
        values = {name: data.reshape(value, shape) for name, value in call.bound.values.items()}
        then = call.then and replace(
            call.then,
            positional=tuple(data.reshape(value, shape) for value in call.then.positional),
        )
        if one := _variant(translator, call, values, then, f"arrays of shape {list(shape)}"):
            found[one.call] = one
    return list(found.values())


def _variant(
    translator: CallTranslator,
    call: TranslatedCall,
    values: Mapping[str, Value],
    then: Arguments | None,
    change: str,
) -> Variant | None:
    """Return the variant, or None if it is nothing new or the page would explain a difference."""
    values = {**values, **_differing_defaults(translator, values)}
    with contextlib.suppress(DroppedError):
        varied = translator.translate(replace(call.bound, values=values), then)
        if varied != call and not varied.explanation:
            return Variant(varied, call, change)
    return None


def _differing_defaults(translator: CallTranslator, given: Mapping[str, Value]) -> dict[str, Value]:
    """Return the source's differing defaults, to pass so that they explain no difference."""
    names = (name for link in translator.links if link.defaults_differ for name in link.source)
    return {
        parameter.name: Value(ValueForm.PLAIN, parameter.shown_default or "")
        for parameter in (translator.source.parameter(name) for name in names if name not in given)
        if parameter and parameter.has_literal_default
    }


def _is_finite(value: Any) -> bool:
    return all(math.isfinite(leaf) for leaf in leaves(value) if isinstance(leaf, float))


def _hold_the_same(a: Any, b: Any) -> bool:
    def order(leaf: Any) -> tuple[str, Any]:
        return type(leaf).__name__, 0 if leaf is None else leaf

    x, y = (sorted(leaves(side), key=order) for side in (a, b))
    return not ValueComparison(RTOL, ATOL).allow_rounding(a, b).add(x, y).difference
