"""A name that a page says can be passed to an API, though no live signature shows it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, order=True)
class Keyword:
    api: str
    name: str
    #: The parameter that it stands for, or nothing if it is one more.
    parameter: str = ""
