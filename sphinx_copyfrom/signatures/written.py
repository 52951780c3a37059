"""What a page's signature claims of an object's parameters."""

from __future__ import annotations

import re
from dataclasses import replace

from .live import Live
from .model import Parameter, Passing, Signature
from .text import parse_parameters, split_call

_PROSE = re.compile(r"(?:same|see|as)_(?:as|above|below|in|for)(?:_\w+)?")


def read(text: str, live: Live) -> Signature | None:
    """Without ``self``. None if the page gives only a name, which claims nothing of parameters."""
    inside = split_call(text)[1]
    if inside is None or _names_bases(inside, live):
        return None
    # Words in the place of parameters, as in f(same_as_g), say as little as f(...) does.
    if _PROSE.fullmatch(inside) and not live.has(inside):
        return Signature((Parameter(inside, Passing.DOUBLE_STAR, is_elision=True),))
    page = parse_parameters(inside)
    first = page.parameters[0].name if page.parameters else ""
    if first and not live.is_live and all(each.is_variadic for each in page.parameters):
        return None  # That is the function's own signature, and the others are only claims.
    if first and first in ("self", "cls", live.description.self_name) and not live.has(first):
        return replace(page, parameters=page.parameters[1:])
    return page


def _names_bases(inside: str, live: Live) -> bool:
    """``class Reader(threading.Thread)``, written as the class statement is."""
    names = [each.strip().rpartition(".")[2] for each in inside.split(",")]
    return all(name in live.description.bases and not live.has(name) for name in names)
