"""The checks that one build or command knows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ..model import kinds
from ..model.kinds import Kind
from .check import Check


class UnknownRequestError(TypeError):
    """A page has asked for something that no check would look at."""


class Registry:
    def __init__(self, checks: Iterable[Check[Any, Any]] = ()) -> None:
        self._checks: list[Check[Any, Any]] = []
        self._by_type: dict[type, Check[Any, Any]] = {}
        for check in checks:
            self.add(check)

    def add(self, check: Check[Any, Any]) -> None:
        self._checks = sorted([*self._checks, check], key=lambda each: each.order)
        self._by_type.update(dict.fromkeys(check.request_types, check))

    def __iter__(self) -> Iterator[Check[Any, Any]]:
        return iter(self._checks)

    def get(self, request: object) -> Check[Any, Any] | None:
        return self._by_type.get(type(request))

    def of(self, request: object) -> Check[Any, Any]:
        if check := self.get(request):
            return check
        raise UnknownRequestError(
            f"No check takes a {type(request).__name__}. List it in a check's request_types."
        )

    @property
    def kinds(self) -> list[Kind]:
        return list(dict.fromkeys([*(k for check in self for k in check.kinds), *kinds.SHARED]))
