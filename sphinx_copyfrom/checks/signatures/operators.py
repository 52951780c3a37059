"""Special methods, which pages show as they are used and which Python calls by position."""

from __future__ import annotations

import re
from dataclasses import replace

from ...model.document import WrittenSignature
from ...signatures.live import Live
from ...signatures.model import Passing, Signature

_CONVERSIONS = "abs bool bytes complex float hash int len next repr reversed round str"
#: For a built-in function, the special methods of which its argument needs one.
_BUILT_INS = {
    **{name: (f"__{name}__",) for name in _CONVERSIONS.split()},
    **dict.fromkeys(("iter", "list", "set", "sorted", "tuple"), ("__iter__", "__getitem__")),
}
_CALL = re.compile(r"(\w+)\(\w+\)")
_SUBSCRIPT = re.compile(r"\w+\[[^()]+\]")
_CALLED_BY_NAME = ("__init__", "__new__", "__call__", "__init_subclass__")


def meant_by(request: WrittenSignature) -> tuple[str, ...]:
    """The methods that ``len(d)`` or ``d[key]`` may stand for, under the class of ``d``."""
    owner, text = request.name.rpartition(".")[0], request.written[0].strip()
    if call := _CALL.fullmatch(text):
        names = _BUILT_INS.get(call[1], ())
    else:
        names = ("__getitem__",) if _SUBSCRIPT.fullmatch(text) else ()
    return tuple(f"{owner}.{name}" for name in names)


def with_unnamed_operands(live: Live) -> Live:
    """No caller names the ``other`` of ``__add__(other)``, so a page may call it anything."""
    name = live.description.name.rpartition(".")[2]
    if not (name.startswith("__") and name.endswith("__")) or name in _CALLED_BY_NAME:
        return live
    return replace(live, signatures=tuple(map(_by_position, live.signatures)))


def _by_position(signature: Signature) -> Signature:
    parameters = (
        replace(each, passing=Passing.POSITION_ONLY)
        if each.is_positional and each.is_required
        else each
        for each in signature.parameters
    )
    return replace(signature, parameters=tuple(parameters))
