"""Mappings whose table the page writes out itself, in a format that another extension reads."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from ...core.findings import MalformedError
from ...signatures.model import Signature
from ...signatures.text import parse_parameters, split_call

if TYPE_CHECKING:
    from ...core.edits import Edit, TextFile
    from .model import MappingRequest
    from .plan import FixPlan


class Pen(Protocol):
    """Writes fixes in one page format. No edits means that a person has to decide."""

    def fix(self, request: MappingRequest, plan: FixPlan, file: TextFile) -> list[Edit]: ...

    def rename(self, request: MappingRequest, old: str, new: str, file: TextFile) -> list[Edit]:
        """Give one of the mapped APIs its right name."""


class OwnText(Pen, Protocol):
    @property
    def label(self) -> str:
        """The page's word for the category."""

    @property
    def cells(self) -> tuple[tuple[str, ...], ...]:
        """The table's cells, as written."""

    @property
    def urls(self) -> tuple[str, ...]:
        """Where the page links each side to."""

    @property
    def signatures(self) -> tuple[tuple[str, ...], ...]:
        """Those that the page spells out for each side, as ``name(parameters)``."""

    @property
    def at_most(self) -> bool:
        """Whether the category is only an upper bound, as when several pairs share it."""

    @property
    def is_first(self) -> bool:
        """Whether this is the first of the page's pairs, which indexes and exports take."""

    @property
    def optional(self) -> bool:
        """Whether a library that is not installed is no finding here."""

    @property
    def source_calls_only(self) -> bool:
        """Whether a default that only the target has is no difference: no ported call meets it."""


def label(request: MappingRequest) -> str:
    return request.own_text.label if request.own_text else ""


def is_first(request: MappingRequest) -> bool:
    return request.own_text is None or request.own_text.is_first


def url(request: MappingRequest, side: int) -> str:
    return request.own_text.urls[side] if request.own_text else ""


def written(request: MappingRequest, side: int) -> tuple[str, ...]:
    return request.own_text.signatures[side] if request.own_text else ()


@lru_cache(maxsize=64)
def parsed(signature: str) -> tuple[str, Signature]:
    """The name and parameters of a written signature, or nothing if it cannot be read."""
    try:
        name, inside, _ = split_call(signature)
        return name, parse_parameters(inside or "")
    except MalformedError:  # The page's reader has reported it.
        return "", Signature(())
