import dataclasses
import enum
import functools
import inspect
import math
from typing import Literal, overload


class Speed(enum.Enum):
    SLOW = 1
    FAST = 2


def renamed(graph, steps=5):
    """Walk.

    Parameters
    ----------
    graph : Graph
        Where.
    n_steps : int
        How far.
    """


def renamed_field(path, mode="r"):
    """Open a file.

    :param file: Where it is.
    :type file: str
    :param str mode: How.
    """


def replaced(size, seed=None):
    """Draw.

    Args:
        size (int): Of a sample.
        verbose (bool): Whether to print.
    """


def defaults(needed, tol=1e-8, mode="r", size=0x10, side="left", speed=Speed.FAST):
    """Solve.

    Parameters
    ----------
    needed : int, default 4
    tol : float, default: 1e-6
    mode : str, optional (default="w")
    size : int
        In bytes. The default is ``5``.
    side : {'left', 'right' (default)}
    speed : Speed, default Speed.SLOW
    """


def continued(how="left"):
    """Join.

    Parameters
    ----------
    how : {"left", "right"}, \
            default="right"
    order : {"up", "down"}, \
            optional
        Which side.
    """


def quotes(sep='"'):
    ":param sep: Defaults to 1"


def types(how: Literal["inner", "outer"] = "inner", text: str | None = "", ratio=0.5):
    """Show.

    Parameters
    ----------
    how : {"inner", "outer", "cross"}
    text : bool, optional
    ratio : str
    """


def _logged(function):
    @functools.wraps(function)
    def call(*args, **kwargs):
        return function(*args, **kwargs)

    return call


@_logged
def decorated(by=2.0):
    """Scale.

    Args:
        by: The factor. Defaults to 3.
    """


@_logged
def dispatched(graph):
    """Count.

    Args:
        graph: What.
        gone: For nothing.
    """


dispatched.__signature__ = inspect.signature(lambda graph, *, backend=None, **backend_kwargs: 0)


def _validated(constraints):
    def decorate(function):
        @functools.wraps(function)
        def call(*args, **kwargs):
            return constraints and function(*args, **kwargs)

        return call

    return decorate


@_validated({"data": list, "limit": int})
def validated(data, limit=3):
    """:param data: The only one described."""


def templated(data, axis=0):
    """Sum up.

    Parameters
    ----------
    %s
    extra : int
        It was dropped.
    """


_SHARED = "data : list\n    It.\naxis : int\n    Which."
templated.__doc__ = inspect.cleandoc(templated.__doc__) % _SHARED


@overload
def overloaded(value: int) -> int: ...
@overload
def overloaded(value: str, strict: bool = ...) -> str: ...
def overloaded(value, strict=False):
    """Convert.

    :param valeu: What.
    :param strict: Defaults to False.
    """


class OnClass:
    """A box.

    Parameters
    ----------
    widht : int
    """

    def __init__(self, width): ...


class OnInit:
    """Another box."""

    def __init__(self, width, height):
        """Make it.

        Args:
            width: Across.
        """


class Heir(OnInit):
    """It has the constructor's fault, which is one finding."""


@dataclasses.dataclass
class Fields:
    """A job.

    Args:
        tries: How often. Defaults to 9.
    """

    tries: int = 7


class Base:
    """A base."""

    def run(self, count):
        """:param cuont: How often."""


class Above(Base):
    """It inherits the method."""


class Again(Base):
    """It inherits the docstring."""

    def run(self, count): ...


class Outer:
    """Outside."""

    class Inner:
        """Inside."""

        @classmethod
        def make(cls, color=None):
            """:param colour: Which."""


def borrower(graph, steps=5):
    pass


borrower.__doc__ = renamed.__doc__ + "\n    It wraps `renamed`."


compiled = _logged(math.isclose)
compiled.__module__ = __name__
compiled.__doc__ = """Compare, with the signature of a C function.

:param a,b: The numbers.
:param rel_tol: Defaults to 1e-5.
:param abs_tol: Defaults to 0.
"""
