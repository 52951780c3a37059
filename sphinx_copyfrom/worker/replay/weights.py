"""Give a layer weights that its counterpart in another library can be given too."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..protocol.replay import Value, ValueForm
from . import values


def set_pattern(layer: Any, rebuild: Callable[[Value], Any], most_elements: int) -> bool:
    """Whether the layer has weights to learn, and they could be set."""
    load = getattr(layer, "load_state_dict", None) or getattr(layer, "set_state_dict", None)
    if not load or not hasattr(layer, "named_parameters"):
        return False
    learnt = {name: p for name, p in layer.named_parameters() if getattr(p, "requires_grad", True)}
    if not 0 < sum(math.prod(each.shape) for each in learnt.values()) <= most_elements:
        return False
    state = layer.state_dict()
    for name, weight in learnt.items():
        home, dtype = type(weight).__module__.partition(".")[0], values.dtype_name(weight.dtype)
        code = repr(_pattern(tuple(weight.shape), 0))
        state[name] = rebuild(Value(ValueForm.ARRAY, code, dtype=dtype, home=home))
    load(state)
    return True


def _pattern(shape: tuple[int, ...], total: int) -> Any:
    """Each element depends on the sum of its indices, so the order of the axes does not matter."""
    if not shape:
        return (total * 7 % 11 - 4.5) / 20
    return [_pattern(shape[1:], total + index) for index in range(shape[0])]
