"""Asking about names, and what the library knows of each."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .jobs import Raised, Task
from .signatures import LiveParameter, LiveSignature


class Detail(str, Enum):
    EXISTENCE = "existence"
    DOCSTRING = "docstring"
    #: The docstrings that were written for the object: its own, and a class's constructor's.
    PROSE = "prose"
    SOURCE = "source"
    SIGNATURE = "signature"
    MEMBERS = "members"
    #: The signatures, and the docstrings that describe them.
    CLAIMS = "claims"
    #: The public objects of the module of that name, with their docstrings.
    LISTING = "listing"
    #: The same for any object and its members, as an API page shows them.
    API_ENTRY = "api-entry"


class ObjectKind(str, Enum):
    MODULE = "module"
    CLASS = "class"
    FUNCTION = "function"
    METHOD = "method"
    VALUE = "value"
    MISSING = "missing"
    #: Reached through an instance or a value that is set later, so it may or may not exist.
    UNKNOWABLE = "unknowable"
    #: The library, or the module that the name is in, cannot be imported.
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True)
class Broken:
    """A name that cannot be described, because this module cannot be imported."""

    name: str
    module: str
    error: Raised


@dataclass(frozen=True, kw_only=True)
class Describe(Task):
    performer = "describe.objects"
    runs_code = False

    names: tuple[str, ...]
    detail: Detail
    #: Modules that have crashed or hung before, and are not tried again.
    broken: tuple[Broken, ...] = ()


@dataclass(frozen=True)
class Version:
    text: str


@dataclass(frozen=True)
class Importing:
    """The module to blame if nothing more is told. Empty once its import has ended."""

    module: str


@dataclass(frozen=True)
class WrittenDocstring:
    """Its place is given as in ``Facts``, if it was found."""

    text: str
    file: str = ""
    line: int = 0
    shifts: tuple[tuple[int, int], ...] = ()
    #: Whether it stands in the definition of the object that has it.
    is_own: bool = False
    #: The qualified name of that object, which for an inherited member has its base class.
    qualname: str = ""


@dataclass(frozen=True)
class ListedObject:
    """A public object, with its docstring."""

    #: Autodoc's word for it, its dotted name, and the module and class in which it stands.
    what: str
    name: str
    python_scope: str
    #: Its docstring, if it has one. The other fields are those of a ``LiveObject``.
    lines: tuple[str, ...] = ()
    label: str = ""
    module: str = ""
    lender: str = ""
    #: The docstring's origin, with a path from the folder that holds the top-level package.
    path: str = ""
    line: int = 0
    pairs: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Facts:
    name: str
    kind: ObjectKind
    #: From the package's name down, such as ``numpy/lib/scimath.py``.
    file: str = ""
    line: int = 0
    #: The docstring or the source, whichever was wanted.
    text: str = ""
    #: ``(line of the docstring from 0, line of the file)`` wherever the distance changes.
    shifts: tuple[tuple[int, int], ...] = ()
    qualname: str = ""
    #: The module that defines it.
    module: str = ""
    #: Modules that its examples need and that importing the library alone does not load.
    preload: tuple[str, ...] = ()
    signatures: tuple[LiveSignature, ...] = ()
    wrapped: bool = False
    #: The parameters that a decorator may fill in, although the signatures require them.
    supplied: tuple[str, ...] = ()
    #: Whether a call goes straight to those signatures, past nothing that may take other arguments.
    is_direct: bool = False
    #: For a name behind an accessor, such as ``Series.str.contains``: the class that has it.
    receiver: str = ""
    #: What a method calls the instance, which its signatures leave out.
    self_name: str = ""
    is_property: bool = False
    is_class_method: bool = False
    #: The names of a class's base classes.
    bases: tuple[str, ...] = ()
    #: Names that no signature shows, but that a page is not wrong to use.
    aliases: tuple[str, ...] = ()
    #: Its own docstring, and those of a class's constructors.
    docstrings: tuple[WrittenDocstring, ...] = ()
    #: For a docstring that it inherits or borrows: the parameters of the function that wrote it.
    written_for: tuple[LiveParameter, ...] | None = None
    #: The return annotation as the source has it, if the docstring may state a type to compare.
    returns: str = ""
    #: Further names that a docstring may describe, and parameters that it need not.
    also_taken: tuple[str, ...] = ()
    implied: tuple[str, ...] = ()
    #: The keys of a ``TypedDict``, which has no signature.
    keys: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    listed: tuple[ListedObject, ...] = ()
    #: For a missing object: the longest part of the name that exists, and near names in it.
    longest: str = ""
    near: tuple[str, ...] = ()
