"""A name that a page says can be passed to an API, though no live signature shows it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, order=True)
class Keyword:
    """A name that a page says can be passed to an API, though no live signature shows it."""

    api: str
    name: str
    #: The parameter that the keyword is an alias of, or empty if the keyword is an extra parameter.
    parameter: str = ""
