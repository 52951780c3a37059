"""Messages that describe the library's signatures, with the text and value of each default."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, IntEnum

from .jobs import Task


class Passing(IntEnum):
    """How an argument is passed, in the order of a signature and numbered as in ``inspect``."""

    POSITION_ONLY = 0
    EITHER = 1
    STAR = 2
    KEYWORD_ONLY = 3
    DOUBLE_STAR = 4


class SignatureOrigin(str, Enum):
    """Where a signature was read from."""

    LIVE = "live"
    OVERLOAD = "overload"
    STUB = "stub"
    DOCSTRING = "docstring"
    PAGE = "page"


class ValueKind(str, Enum):
    """What kind of object a default is."""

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
    #: An expression for the value, such as ``384``, ``Mode.FAST`` or ``time.monotonic``. Empty for
    #: a value that the source does not spell out.
    text: str = ""
    #: The full name of the value's type.
    family: str = ""
    #: For a member of an enum: the constant that it stands for, and the enum's other members.
    constant: str = ""
    siblings: tuple[str, ...] = ()


@dataclass(frozen=True)
class LiveParameter:
    """One parameter of a signature in the library."""

    name: str
    passing: Passing = Passing.EITHER
    #: The default as it is written. ``...`` stands for a default that is not shown.
    default: str | None = None
    annotation: str = ""
    #: The default's value, or None where there is only text: in a stub, a docstring or a page.
    value: DefaultValue | None = None
    #: What the annotation evaluates to, if that differs from its text, as it does for an alias.
    hint: str = ""


@dataclass(frozen=True)
class LiveSignature:
    """One signature of a callable in the library, without ``self``."""

    parameters: tuple[LiveParameter, ...]
    origin: SignatureOrigin = SignatureOrigin.PAGE
    #: The text of a signature from a docstring. ``parameters`` is then empty, and the build parses
    #: this text as it parses a signature on a page.
    prose: str = ""


@dataclass(frozen=True, kw_only=True)
class LookUp(Task):
    """Look up the values of the names that pages give as defaults."""

    performer = "describe.constants"
    runs_code = False

    #: ``(the function or class, the dotted name in its written signature)``
    names: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class LookedUp:
    """The value that a name has in the signature of ``owner``."""

    owner: str
    name: str
    #: None if the name is not defined there.
    value: DefaultValue | None
    #: The owner's parameters whose default is that very object.
    default_of: tuple[str, ...] = ()
