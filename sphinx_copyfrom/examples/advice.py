"""Settings that would cure many findings, as one block to paste, in the last lines."""

from __future__ import annotations

import functools
import json
import os
import re
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from ..engine.check import Context
from ..engine.reporter import Reporter
from ..model.settings import PREFIX

_LIBRARIES = "copyfrom_libraries"


@dataclass
class _Advice:
    #: By the keys of a setting: why it is advised, and its value, or None if there is none to give.
    parts: dict[tuple[str, ...], tuple[str, object]] = field(default_factory=dict)
    remark: str = ""


#: All the checks of one build add to the same.
_builds: WeakKeyDictionary[Reporter, _Advice] = WeakKeyDictionary()


def advise(context: Context, keys: tuple[str, ...], why: str, value: object) -> None:
    """``keys`` are a setting's name, or a library's name and key. The last advice on them holds."""
    advice = _builds.setdefault(context.reporter, _Advice())
    advice.parts[keys] = why, value
    if advice.remark:
        context.remarks.remove(advice.remark)
    values = {keys: value for keys, (_, value) in advice.parts.items() if value}
    if context.site.conf and not os.path.isfile(context.site.conf):
        heading, block = "Set this under [tool.copyfrom] in pyproject.toml:", _toml(values)
    else:
        heading, block = "Add this to the end of conf.py:", _assignments(values, context)
    lines = dict.fromkeys(why for why, _ in advice.parts.values())
    advice.remark = "\n".join([*lines, *[heading] * bool(block), *(f"  {n}" for n in block)])
    context.remarks.append(advice.remark)


def _toml(values: dict[tuple[str, ...], object]) -> list[str]:
    """Strings and lists are written as in JSON."""
    spelt, lines = functools.partial(json.dumps, ensure_ascii=False), list[str]()
    for (first, *rest), value in values.items():
        key = f"libraries.{spelt(first)}.{rest[0]}" if rest else first.removeprefix(PREFIX)
        lines.append(f"{key} = {spelt(value)}")
    return lines


def _assignments(values: dict[tuple[str, ...], object], context: Context) -> list[str]:
    """They add to what ``conf.py`` already sets, and undo none of it."""
    conf = context.files.get(context.site.conf) if context.site.conf else None
    written = {re.split(r"\W", line)[0] for line in (conf.lines if conf else ())}
    lines = []
    libraries: dict[str, dict[str, Any]] = {}
    for keys, value in values.items():
        if len(keys) > 1:
            libraries.setdefault(keys[0], {})[keys[1]] = value
        elif keys[0] not in written:
            lines.append(f"{keys[0]} = {value!r}")
        else:
            lines.append(f"{keys[0]} += {chr(10) + str(value)!r}")
    if _LIBRARIES in written:
        return lines + [
            f"{_LIBRARIES}.setdefault({name!r}, {{}}).update({own!r})"
            for name, own in libraries.items()
        ]
    return lines + [f"{_LIBRARIES} = {libraries!r}"] * bool(libraries)
