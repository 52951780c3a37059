"""Signatures as the library has them, with each default as it is written and as it is."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, IntEnum

from .jobs import Task


class Passing(IntEnum):
    """In the order of a signature, and numbered as ``inspect`` does."""

    POSITION_ONLY = 0
    EITHER = 1
    STAR = 2
    KEYWORD_ONLY = 3
    DOUBLE_STAR = 4


class SignatureOrigin(str, Enum):
    LIVE = "live"
    OVERLOAD = "overload"
    STUB = "stub"
    DOCSTRING = "docstring"
    PAGE = "page"


class ValueKind(str, Enum):
    #: Numbers, strings, None and containers of them. ``inf`` and ``nan`` count.
    CONSTANT = "constant"
    MEMBER = "member"
    #: A class, function or module.
    NAMED = "named"
    OTHER = "other"


@dataclass(frozen=True)
class DefaultValue:
    """A live default, as far as it can be compared in another process."""

    kind: ValueKind
    #: An expression for it, such as ``384``, ``Mode.FAST`` or ``time.monotonic``. There is none
    #: for a value that the source does not spell out.
    text: str = ""
    #: The full name of its type.
    family: str = ""
    #: For a member of an enum: the constant that it stands for, and the enum's other members.
    constant: str = ""
    siblings: tuple[str, ...] = ()


@dataclass(frozen=True)
class LiveParameter:
    name: str
    passing: Passing = Passing.EITHER
    #: As written. ``...`` stands for a default that is not shown.
    default: str | None = None
    annotation: str = ""
    #: None where there is only text: in a stub, a docstring or a page.
    value: DefaultValue | None = None
    #: What the annotation stands for, where that reads otherwise, as an alias does.
    hint: str = ""


@dataclass(frozen=True)
class LiveSignature:
    """Without ``self``."""

    parameters: tuple[LiveParameter, ...]
    origin: SignatureOrigin = SignatureOrigin.PAGE
    #: A docstring's is prose, which the client reads as it reads a page. It has no parameters yet.
    prose: str = ""


@dataclass(frozen=True, kw_only=True)
class LookUp(Task):
    """What do the names mean that pages give as defaults?"""

    performer = "describe.constants"
    runs_code = False

    #: ``(the function or class, the dotted name in its written signature)``
    names: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class LookedUp:
    owner: str
    name: str
    #: None if the name means nothing there.
    value: DefaultValue | None
    #: The owner's parameters whose default is that very object.
    default_of: tuple[str, ...] = ()
