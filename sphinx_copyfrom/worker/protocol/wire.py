"""Encode the protocol's dataclasses as lines of JSON, each of which names its class."""

from __future__ import annotations

import dataclasses
import enum
import functools
import importlib
import json
from collections.abc import Callable
from typing import Any

_TAG = "$"


def _tag(cls: type) -> str:
    return f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}"


def _as_object(message: Any) -> dict[str, Any]:
    return {_TAG: _tag(type(message)), **vars(message)}


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


@functools.cache
def _reader(tag: str) -> tuple[type, dict[str, Callable[[Any], Any]]]:
    """Return the class that a tag names, and converters for its tuple and enum fields."""
    module, _, name = tag.partition(".")
    names = vars(importlib.import_module(f"{__package__}.{module}"))
    restorers: dict[str, Callable[[Any], Any]] = {}
    for field in dataclasses.fields(names[name]):
        hint = str(field.type)
        if hint.startswith("tuple"):
            restorers[field.name] = _tuples
        elif isinstance(names.get(hint), enum.EnumMeta):
            restorers[field.name] = names[hint]
    return names[name], restorers


def _from_object(data: dict[str, Any]) -> Any:
    if _TAG not in data:
        return data
    cls, restorers = _reader(data.pop(_TAG))
    for name, restore in restorers.items():
        data[name] = restore(data[name])
    return cls(**data)


_encode = json.JSONEncoder(default=_as_object, separators=(",", ":"), check_circular=False).encode
_decode = json.JSONDecoder(object_hook=_from_object).decode


def dump(message: object) -> bytes:
    """Encode a message as one line of JSON."""
    return _encode(message).encode() + b"\n"


def load(line: str | bytes) -> Any:
    """Decode one line of JSON. Raise ``ValueError`` if the line was cut short."""
    return _decode(line if isinstance(line, str) else line.decode())
