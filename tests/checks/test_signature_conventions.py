"""Right pages and docstrings that look wrong, each beside a fault of the same shape."""

import pytest

from ..support.project import Project

LIBRARY = """
import functools, sys, typing
from decimal import Decimal
if sys.platform == "no such platform":
    from ._other import registry
if __name__ == "__main__":
    from os import getcwd
T = typing.TypeVar("T")

def _with_database(method):
    @functools.wraps(method)
    def inner(self, database=None, *args, **kwargs):
        return method(self, database, *args, **kwargs)
    return inner

class Store:
    def __init__(self, path, retries=1, timeout=2): ...
    def fetch(self, key: str, limit: int | None = None): ...
    @classmethod
    def tune(cls, settings): ...
    @_with_database
    def first(self, database, n=1): ...
class Bits:
    def set_bit(self, index): ...
class BitField:
    def __get__(self, instance, owner): return Bits()
class Box(typing.Generic[T]): ...
class File: ...
class Reader: ...
class median: ...
class _Proxy:
    def __getattr__(self, name): raise RuntimeError("no job is running")
job = _Proxy()
def open_file(path): ...
def protect(function): ...
def twice(): ...
"""
OTHER = "def twice(): ..."
STORE = ".. class:: lib.Store\n\n   "
FETCH = ".. method:: lib.Store.fetch(key, limit=None)\n\n   "

#: The page, and what its one finding says, if it has one.
PAGES = {
    "bare": (".. class:: Store\n\n   .. method:: fetch(key, limit=None)", ""),
    "bare_wrong": (".. function:: open_file(name)", "lib.open_file is not"),
    "bare_member": (".. method:: Store.lookup(key)", "lib.Store has no 'lookup'"),
    "bare_twice": (".. function:: twice(x)", ""),
    "bare_imported": (".. class:: Decimal\n\n   .. method:: gone()", ""),
    "class_method": (STORE + ".. method:: tune(cls, settings)", ":classmethod:"),
    "marked": (STORE + ".. method:: tune(cls, settings)\n      :classmethod:", ""),
    "marked_by_name": (STORE + ".. classmethod:: tune(cls, settings)", ""),
    "without_cls": (STORE + ".. method:: tune(settings)", ""),
    "types": (FETCH + ":param str key: K.\n   :param float limit: L.", ""),
    "type": (FETCH + ":param int key: K.\n   :param limit: L.", "type int, but its annotation is str"),
    "type_field": (FETCH + ":param key: K.\n   :param limit: L.\n   :type limit: dict", "type dict"),
    "platform": (".. function:: lib.registry(key)", ""),
    "script_only": (".. function:: lib.getcwd()", "does not exist"),
    "proxy": (".. class:: lib.job\n\n   .. method:: stop()", ""),
    "factory": (".. method:: lib.open_file.read()", ""),
    "field": (".. method:: lib.BitField.set_bit(index)", ""),
    "field_lacks": (".. method:: lib.BitField.flip(index)", "has no 'flip'"),
    "no_field": (".. method:: lib.Store.set_bit(index)", "has no 'set_bit'"),
    "empty": (".. class:: lib.Store()", ""),
    "empty_with_list": (".. class:: lib.Store()\n\n   :param path: P.", "the page lacks 'path'"),
    "empty_function": (".. function:: lib.protect()", "the page lacks 'function'"),
    "decorator": (".. decorator:: lib.protect()", ""),
    "supplied": (STORE + ".. method:: first(n=1)\n\n      :param n: N.", ""),
    "supplied_wrong": (STORE + ".. method:: first(n=2)", "is 1, not 2"),
    "covered": (".. class:: lib.Store(path, **options)\n\n   :param path: P.", ""),
    "generic": (".. class:: lib.Box(Generic[T])", ""),
    "namesake": (".. function:: lib.median(value)", ""),
    "alias": ("See ``ll.Store.fetch``, ``ll.toml`` and ``np.gone``.", ""),
    "alias_wrong": ("See ``ll.Store.fetsh``.", "lib.Store has no 'fetsh'"),
    "one_fits": ("Call :func:`lib.reader`.", "Did you mean 'lib.Reader'"),
    "two_fit": ("Call :func:`lib.file`.", "'lib.open_file'"),
}  # fmt: skip

DOCSTRINGS = '''
import typing

class ColourError(Exception): ...

def right(x) -> float | None:
    """Do.

    Returns:
        int: A number.

    Raises:
        ColourError: Ours.
        ValueError: Python's.
        LinAlgError: Another library's.
    """

def pair(x) -> tuple[int, str]:
    """Do.

    Returns
    -------
    size : int
    name : str
    """

def prose(x) -> int:
    """Do.

    Returns:
        The size of the list: a count.
    """

def returns(x) -> "list[int]":
    """Do.

    :rtype: dict
    :raises ColorError: Misspelt.
    """

def yields(x) -> typing.Iterator[int]:
    """Do.

    Yields
    ------
    line : str
    """

def hook(kind, cache_result=True):
    """Do.

    :param cache: Whether to keep it.
    """

class Jar:
    """A jar.

    Attributes
    ----------
    size : int
    level_ : int
    colour : str

    Methods
    -------
    jar.fill()
    jar(x)
    fill()
    drain()
    """
    def __init__(self, size): ...
    def fill(self):
        self.level_ = 1
'''


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("conventions"))
    libraries = {"lib": {"setup": "import lib as ll, numpy as np"}, "other": {}}
    checks = {"check_signatures": True, "check_names": True, "check_docstrings": True}
    project.conf(["sphinx_copyfrom", "sphinx.ext.autodoc"], libraries=libraries, **checks)
    project.library(LIBRARY)
    project.library(OTHER, "other")
    project.write("lib/lib/told.py", DOCSTRINGS)
    project.page(".. automodule:: lib.told\n   :members:")
    for name, (text, _) in PAGES.items():
        project.page(text, f"{name}.rst")
    return project.build(builder="copyfrom")


def findings_on(build, page):
    return [finding for finding in build.findings if finding["page"] == page]


@pytest.mark.parametrize("page", PAGES)
def test_page(build, page):
    says = PAGES[page][1]
    messages = [finding["message"] for finding in findings_on(build, page)]
    assert len(messages) == bool(says), messages
    assert all(says in message for message in messages)


@pytest.mark.parametrize(
    "page", ["bare_twice", "platform", "proxy", "factory", "field", "namesake"]
)
def test_what_is_in_doubt_is_not_verified(build, page):
    statuses = {each["status"] for each in build.report["signatures"] if each["page"] == page}
    assert statuses == {"unverified"}


def test_a_name_is_corrected_only_if_no_other_fits_as_well(build):
    assert findings_on(build, "one_fits")[0]["fix"]
    assert not findings_on(build, "two_fit")[0]["fix"]


def test_the_other_sections_of_a_docstring_are_checked(build):
    found = [each for each in findings_on(build, "index") if each["kind"] == "docstring"]
    lines = DOCSTRINGS.lstrip().split("\n")
    assert {each["detail"]: lines[each["line"] - 1].strip() for each in found} == {
        "return type": ":rtype: dict",
        "ColorError exception": ":raises ColorError: Misspelt.",
        "yield type": "line : str",
        "cache": ":param cache: Whether to keep it.",
        "colour attribute": "colour : str",
        "drain method": "drain()",
    }
    assert len(found) == 6 and not any(each["fix"] for each in found)
