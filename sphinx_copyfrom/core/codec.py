"""Convert frozen dataclasses to JSON and back, and compute digests of them and of our code."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import json
import os
import types
import typing
from collections.abc import Callable
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


@functools.cache
def _field_names(cls: type) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(cls))


def _as_object(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in _field_names(type(value))}  # type: ignore[arg-type]


encode = json.JSONEncoder(default=_as_object, separators=(",", ":"), check_circular=False).encode


def digest(*values: object) -> str:
    """Return a short digest of values that can be encoded as JSON."""
    return hashlib.sha256(encode(values).encode()).hexdigest()[:32]


def decode(cls: type[T], data: Any) -> T:
    """Build an instance of ``cls`` from parsed JSON."""
    reader = _reader(cls)  # type: ignore[arg-type]
    return typing.cast(T, reader(data) if reader else data)


@functools.cache
def _reader(hint: Any) -> Callable[[Any], Any] | None:
    """Return a function that builds a type from parsed JSON, or None if none is needed."""
    arguments = typing.get_args(hint)
    if isinstance(hint, type) and issubclass(hint, Enum):
        return hint
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        readers = {name: _reader(field) for name, field in typing.get_type_hints(hint).items()}
        return lambda data: hint(
            **{
                name: read(value) if (read := readers[name]) else value
                for name, value in data.items()
            }
        )
    if typing.get_origin(hint) is tuple:
        item = _reader(arguments[0])
        return (lambda data: tuple(map(item, data))) if item else tuple
    if isinstance(hint, types.UnionType) and (present := _reader(arguments[0])):
        return lambda data: None if data is None else present(data)
    return None


@cache
def package_digest() -> str:
    """Return a digest of this package's code, for all that a change to the code invalidates."""
    root = str(Path(__file__).parent.parent)
    content = hashlib.sha256()
    # This runs on every build, and pathlib would take three times as long.
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names)
    for path in sorted(path for path in paths if path.endswith(".py")):
        with open(path, "rb") as file:
            content.update(os.fsencode(path.removeprefix(root)) + b"\0" + file.read())
    return content.hexdigest()[:32]
