import enum
import functools
import logging
import os
import warnings
from typing import Literal, NamedTuple

_SIZE = 64
_CORES = len(os.sep) + 6


def no_list(a, b):
    """It has no list of parameters."""


def pair(lu_and_piv, b):
    """Solve.

    Parameters
    ----------
    (lu, piv)
        A factorization.
    b : array
    """


def braces(x_vars, y_vars, x, y, type_=None, *more):
    r"""Draw.

    Parameters
    ----------
    {x,y}_vars : list
    x, y : float
    type\_ : str, default "dot"
        - dot : a small one
    \*more
        Further points.

    Examples
    --------
    It goes well with these
    parameters:

    * first: the one.
    """


def in_effect(a=None, b="auto", c=1 / 3, d=(1, 1), e="\t", f=5, g=_SIZE, h=_CORES, i="E", j=1000):
    """Guess.

    Args:
        a: Defaults to 10.
        b: Defaults to 8.
        c: Defaults to 0.33.
        d: Default: 1.
        e: Defaults to "\t".
        f: Defaults to 3 if there is little data. With `a`, the default is 4.

            .. versionchanged:: 2.0
               The default is 9.
        g: Defaults to 64.
        h: Defaults to 2.
        i (str, default "end"): Which end.
        j (int, default=1_000): How many.
        Note: this line is prose.
    """


def types(a: int, b: "tuple[float, float]", c: Literal["x", "y"] | int, d=False, e="all", f=2):
    """Show.

    Parameters
    ----------
    a : float
    b : (float, float)
    c : {"x", "z"}
    d : str
    e : int
        Or "all".
    f : float or None
    """


def keywords(a, **style):
    """:param a: It.
    :param colour: Passed on.
    """


def nested(options):
    """Set up.

    :param dict(str, int) options: These:

        :param depth: One of them.

    As in::

        :param shown: Only an example.
    """


def not_public(a, _cache=None, old="deprecated", size=None):
    """:param a: It."""
    if size:
        warnings.warn("size is deprecated", stacklevel=2)


def elsewhere(a, b):
    """See :func:`pair` for the other parameters.

    :param a: It.
    """


def anything(*args, **kwargs):
    """:param a: It."""


def only_prose(a):
    """Do.

    Parameters
    ----------
    The same as ever.
    """


def by_position(a, /):
    """:param value: It."""


def _with_session(function):
    @functools.wraps(function)
    def call(*args, retries=0, **kwargs):
        return function(object(), *args, **kwargs)

    return call


@_with_session
def injected(session, url):
    """:param url: Where.
    :param retries: The decorator takes it.
    """


def _full(a, b=1):
    """:param a: One.
    :param b: Defaults to 1.
    """


bound = functools.partial(_full, 0)
bound.__module__ = __name__


class Colour(enum.Enum):
    """:param value: Its number."""

    RED = 1


class Point(NamedTuple):
    """A point.

    Args:
        x: Across.
        y: Defaults to 2.
    """

    x: int
    y: int = 2


class Split:
    """Both lists count.

    Args:
        a: One.

    Attributes:
        c: Three.
    """

    def __init__(self, a, b, c):
        """:param b: Two."""

    @property
    def risky(self):
        """:param never: Looking must not call it."""
        os._exit(1)

    @staticmethod
    def static(a):
        """:param a: One."""


class Layer:
    """:param size: Of the layer.
    :param batch: What a call takes.
    """

    def __init__(self, size): ...
    def __call__(self, batch): ...


class Parent:
    """A base."""

    def run(self, count=1):
        """:param count: Defaults to 1."""


class Child(Parent):
    """Its method has other parameters, and the docstring of its base."""

    def run(self, count=2, fast=False): ...


def pointing_ahead(a, b):
    """:param a: One.

    For an account of the tuning parameters see :func:`_full`.
    """


def like_another(a, b):
    """:param a: One.

    Other parameters work just like in `_full`.
    """


class _Stage:
    """:param data: What a call takes."""

    def apply(self, data): ...


@functools.wraps(_Stage)
def stage(*args, **kwargs):
    return _Stage().apply(*args, **kwargs)


def as_the_base(a, b=1, **kwargs):
    """Does the same.

    Parameters
    ----------
    a, kwargs
        See `_full`.
    """


class Formatter(logging.Formatter):
    """:param fmt: The one parameter that its users need of those that it inherits."""


def says_none(verbose=False):
    """Lists no parameter.

    Parameters
    ----------
    None
    """
