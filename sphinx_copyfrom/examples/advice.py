"""Advise settings that would fix many findings, as one block to paste from the build's summary."""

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
    """The settings that one build has advised so far, and the remark that shows them."""

    #: Maps a setting's keys to the reason for the advice and the value to set, or None for no
    #: value.
    parts: dict[tuple[str, ...], tuple[str, object]] = field(default_factory=dict)
    remark: str = ""


#: The advice of each build, which all of its checks add to.
_builds: WeakKeyDictionary[Reporter, _Advice] = WeakKeyDictionary()


def advise(context: Context, keys: tuple[str, ...], why: str, value: object) -> None:
    """Add a setting to the build's advice, replacing earlier advice on the same setting.

    ``keys`` are a setting's name, or a library's name and one of its keys.
    """
    advice = _builds.setdefault(context.reporter, _Advice())
    advice.parts[keys] = why, value
    if advice.remark:
        context.remarks.remove(advice.remark)
    values = {keys: value for keys, (_, value) in advice.parts.items() if value}
    if context.site.conf and not os.path.isfile(context.site.conf):
        heading, block = "Set this under [tool.copyfrom] in pyproject.toml:", _toml(values)
    else:
        heading, block = "Add this to the end of conf.py:", _assignments(values, context)
    lines = list(dict.fromkeys(why for why, _ in advice.parts.values()))
    if block:
        lines += [heading, *(f"  {line}" for line in block)]
    advice.remark = "\n".join(lines)
    context.remarks.append(advice.remark)


def _toml(values: dict[tuple[str, ...], object]) -> list[str]:
    """Return the settings as lines of TOML, which writes strings and lists as JSON does."""
    to_json = functools.partial(json.dumps, ensure_ascii=False)
    lines = []
    for (first, *rest), value in values.items():
        key = f"libraries.{to_json(first)}.{rest[0]}" if rest else first.removeprefix(PREFIX)
        lines.append(f"{key} = {to_json(value)}")
    return lines


def _assignments(values: dict[tuple[str, ...], object], context: Context) -> list[str]:
    """Return lines of Python that add the settings to ``conf.py`` and undo nothing that it sets."""
    conf = context.files.get(context.site.conf) if context.site.conf else None
    assigned = {re.split(r"\W", line)[0] for line in (conf.lines if conf else ())}
    lines = []
    libraries: dict[str, dict[str, Any]] = {}
    for keys, value in values.items():
        if len(keys) > 1:
            libraries.setdefault(keys[0], {})[keys[1]] = value
        elif keys[0] not in assigned:
            lines.append(f"{keys[0]} = {value!r}")
        else:
            lines.append(f"{keys[0]} += {chr(10) + str(value)!r}")
    if _LIBRARIES in assigned:
        return lines + [
            f"{_LIBRARIES}.setdefault({name!r}, {{}}).update({options!r})"
            for name, options in libraries.items()
        ]
    if libraries:
        lines.append(f"{_LIBRARIES} = {libraries!r}")
    return lines
