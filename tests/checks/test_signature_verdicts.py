"""Defaults that are no literals, deliberate notation, stubs, accessors and translations."""

import sys

import pytest

from ..support.project import Project

pytestmark = pytest.mark.by_python

LIBRARY = """
import enum, functools, math, threading, time
from typing import TYPE_CHECKING, overload
from .parts import Frame

class Mode(enum.Enum):
    FAST = 1
    SAFE = 2
    CAREFUL = 2
TIMEOUT, RETRIES = 30, 3
_marker = object()
def mode(mode=Mode.SAFE): ...
def kinds(kind=float, clock=time.monotonic, limit=math.inf): ...
def wait(timeout=TIMEOUT, mask=0o600): ...
def first(items, default=_marker): ...
def spread(*xs, key=None): ...
def two(a, b=1): ...
def pick(by=lambda x, y: x, last=False): ...
class lib:
    def switch(self, to): ...
def only(a, b, /): ...
def least(first_or_all, *others, key=None): ...
def cached(maxsize=128, typed=False): ...
def stubbed(*args, **kwargs): ...
def branch(*args, **kwargs): ...
def bound(*args, **kwargs):
    '''bound(x: int, by: int = 2) -> int'''
class Place:
    def __init__(self, *args, **kwargs): ...
if not TIMEOUT:
    def elsewhere(): ...
if TYPE_CHECKING:
    def nowhere(): ...
class Worker(threading.Thread): ...
class Child:
    def put(self, *args, **kwargs): ...
class Shape:
    @functools.singledispatchmethod
    def scale(self, by, exact=False): ...
    @functools.singledispatchmethod
    @classmethod
    def parse(cls, value): ...
    def move(self, x, y): ...
    right = functools.partialmethod(move, y=0)
class Bag:
    def __len__(self): ...
    def __getitem__(self, key): ...
    def __add__(self, other): ...
    def __call__(self, item): ...
    @overload
    def query(self, text): ...
    @overload
    def query(self, **fields): ...
    def query(self, *args, **kwargs): ...
"""
PARTS = """
from __future__ import annotations
import functools
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from .text import Text
class Part: ...
class Frame:
    @property
    def text(self) -> Text | None: ...
    @functools.cached_property
    def vague(self): ...
"""
STUB = """
import sys
from typing import Generic, TypeVar, overload
T = TypeVar("T")
@overload
def stubbed(__stop: int) -> None: ...
@overload
def stubbed(__start: int, __stop: int) -> None: ...
@overload
def stubbed(__start: int, __stop: int, __step: int) -> None: ...
if sys.platform == "none" or sys.version_info < (3, 0):
    def branch(old: int) -> None: ...
else:
    def branch(new: int) -> None: ...
class Place:
    def __init__(self, arg0: int) -> None: ...
class Base(Generic[T]):
    def put(self, item: T) -> None: ...
class Child(Base[int]): ...
"""
BESIDE = "\n\n.. py:function:: lib."
MEMBER = "\n   .. py:method:: "

#: What follows ``py:function:: lib.``, its status, and what its finding or its reason says.
PAGES = {
    "member": ("mode(mode=Mode.SAFE)", "verified", ""),
    "member_repr": ("mode(mode=<Mode.SAFE: 2>)", "verified", ""),
    "member_alias": ("mode(mode=Mode.CAREFUL)", "verified", ""),
    "other_member": ("mode(mode=lib.Mode.FAST)", "failed", "is Mode.SAFE, not lib.Mode.FAST"),
    "gone_member": ("mode(mode=Mode.SLOW)", "failed", "is Mode.SAFE"),
    "named": ("kinds(kind=float, clock=monotonic, limit=float('inf'))", "verified", ""),
    "other_type": ("kinds(kind=int, clock=time.monotonic, limit=inf)", "failed", "is float, not int"),
    "other_function": ("kinds(kind=float, clock=time.time, limit=inf)", "failed", "is time.monotonic"),
    "other_infinity": ("kinds(kind=float, clock=time.monotonic, limit=-inf)", "failed", "is math.inf"),
    "constant_by_name": ("wait(timeout=TIMEOUT, mask=384)", "verified", ""),
    "constant_by_value": ("wait(timeout=3 * 10, mask=0o600)", "verified", ""),
    "other_constant": ("wait(timeout=RETRIES, mask=0o644)", "failed", "is 30, not RETRIES\n- the default of 'mask' is 0o600"),
    "unknown_constant": ("wait(timeout=SOMETHING, mask=0o600)", "unverified", "'timeout' cannot be compared"),
    "sentinel_hidden": ("first(items[, default])", "verified", ""),
    "sentinel_as_none": ("first(items, default=None)", "unverified", "'default' cannot be compared"),
    "sentinel_required": ("first(items, default)", "failed", "'default' is optional"),
    "spelt_out": ("spread(x, y, *, key=None)", "unverified", "does not show 'x'"),
    "invented_after_keyword": ("spread(x, key=None, reverse=False)", "failed", "no parameter 'reverse'"),
    "kwargs_for_short": ("two(a, **kwargs)", "verified", ""),
    "elided": ("two(a, b=1, ...)", "unverified", ""),
    "in_words": ("two(same_as_above)", "unverified", "does not spell out"),
    "bases": ("Worker(threading.Thread)", "verified", ""),
    "other_platform": ("elsewhere()", "unverified", "cannot be reached"),
    "only_for_type_checkers": ("nowhere()", "failed", "does not exist"),
    "lambda": ("spread(*xs, key=lambda x: x)", "failed", "is None, not lambda x: x"),
    "lambda_of_two": ("pick(by=lambda a, b: a, last=False)", "unverified", "'by' cannot be compared"),
    "after_a_lambda": ("pick(by=lambda a, b: a, last=True)", "failed", "is False, not True"),
    "series": ("spread(x1, x2...xn, key=None)", "unverified", ""),
    "further_in": ("Part()", "failed", "Did you mean 'lib.parts.Part'?"),
    "lost_star": ("spread(xs, key=None)", "failed", "has '*xs', not 'xs'"),
    "own_names": ("only(x, y)", "verified", ""),
    "one_short": ("only(x)", "failed", "lacks 'b'"),
    "two_directives": (f"two(a){BESIDE}two(a, b)\n   :no-index:", "verified", ""),
    "two_stale_forms": (f"two(z){BESIDE}two(z, b)\n   :no-index:", "failed", "no parameter 'z'"),
    "roles": ("least(items, *, key=None)\n   lib.least(a, b, *others, key=None)", "unverified", "calls 'items'"),
    "bare_decorator": ("cached(function)\n   lib.cached(maxsize=128, typed=False)", "unverified", "'function'"),
    "bare_form_alone": ("cached(function)", "failed", "no parameter 'function'"),
    "overloads": ("stubbed(stop)\n   lib.stubbed(start, stop[, step])", "verified", ""),
    "live_branch": ("branch(new)", "verified", ""),
    "dead_branch": ("branch(old)", "failed", "no parameter 'old'"),
    "placeholder": ("Place(id)\n\n   :param id: The device.", "verified", ""),
    "placeholder_in_list": ("Place\n\n   :param id: The device.", "verified", ""),
    "placeholder_lacking": ("Place()", "failed", "lacks argument 1"),
    "generic_base": ("Child.put(thing)", "failed", "lacks 'item'"),
    "prose_agrees": ("bound(x, by=2)", "unverified", "no complete signature"),
    "prose_denies": ("bound(x, by=3)", "failed", "is 2, not 3"),
    "dispatch": ("Shape.scale(by, exact=False)", "verified", ""),
    "class_dispatch": ("Shape.parse(value)", "verified", ""),
    "partial_method": ("Shape.right(x, *, y=0)", "verified", ""),
    "operand": ("Bag.__add__(bag)", "verified", ""),
    "operand_too_many": ("Bag.__add__(bag, more)", "failed", "no parameter 'more'"),
    "call_has_keywords": ("Bag.__call__(thing)", "failed", "no parameter 'thing'"),
    "operators": (f"Bag\n{MEMBER}len(b)\n{MEMBER}b[key]\n{MEMBER}iter(b)", "verified", ""),
    "keywords_overload": ("Bag.query(text)\n   lib.Bag.query(**fields)", "unverified", ""),
    "accessor": ("Frame.text.find(pattern)", "verified", ""),
    "accessor_wrong": ("Frame.text.find(regex)", "failed", "lacks 'pattern'"),
    "accessor_missing": ("Frame.text.fnd(pattern)", "failed", "Did you mean 'lib.Frame.text.find'"),
    "accessor_unknown": ("Frame.vague.find(pattern)", "unverified", "cannot be reached"),
}  # fmt: skip

CATALOG = """
msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\\n"

msgid "Parameters"
msgstr "Paramètres"

msgid "**z** - The first."
msgstr "**a** - Le premier."
"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("verdicts"))
    extra = "sys.path.append(os.path.abspath('../stubs'))\nlanguage = 'fr'"
    project.conf(extra=extra, check_signatures=True).library(LIBRARY)
    project.write("lib/lib/parts.py", PARTS)
    project.write("lib/lib/text.py", "class Text:\n    def find(self, pattern): ...")
    project.write("stubs/lib-stubs/__init__.pyi", STUB)
    project.page("")
    for name, (text, _, _) in PAGES.items():
        directive = "class" if MEMBER in text else "function"
        project.page(f".. py:{directive}:: lib.{text}", f"{name}.rst")
    project.page(f".. py:class:: lib.Shape\n{MEMBER}len(s)\n{MEMBER}s[key]", "no_operators.rst")
    namesake = f".. py:currentmodule:: lib\n.. py:class:: lib\n{MEMBER}switch(to)\n\n"
    project.page(namesake + ".. py:function:: lib.only(a, b)", "namesake.rst")
    listed = ".. py:function:: lib.two(a, b=1)\n\nParameters\n----------\n\n- **z** - The first."
    project.page(listed, "translated.rst")
    project.write("docs/locales/fr/LC_MESSAGES/translated.po", CATALOG)
    return project.build(builder="text")


@pytest.mark.parametrize("page", PAGES)
def test_page(build, page):
    _, status, says = PAGES[page]
    entries = [each for each in build.report["signatures"] if each["page"] == page]
    said = [each["message"] for each in build.findings if each["page"] == page]
    said += [each["reason"] for each in entries]
    assert {each["status"] for each in entries} == {status}, said
    assert says in said[0]


def test_a_class_may_have_its_module_s_name(build):
    entries = [each for each in build.report["signatures"] if each["page"] == "namesake"]
    assert [each["status"] for each in entries] == ["verified"] * 3


def test_an_operator_that_the_class_lacks_is_missing(build):
    found = [each for each in build.findings if each["page"] == "no_operators"]
    assert [each["kind"] for each in found] == ["missing-object"] * 2
    assert "copyfrom_skip" in found[0]["message"]


def test_the_source_text_of_a_translated_page_is_checked(build):
    assert "Paramètres" in build.text("translated.txt")
    [finding] = [each for each in build.findings if each["page"] == "translated"]
    assert finding["detail"] == "a b z"


def test_a_partial_has_its_function_s_examples_unless_it_has_its_own(project):
    project.library('''
        import functools
        class Shape:
            def move(self, x, y):
                """
                >>> Shape().move(1, 2)
                3
                """
                return x + y
            right = functools.partialmethod(move, y=0)
        own = functools.partial(Shape().move, 1)
        own.__doc__ = ">>> own(4)\\n5"
    ''')
    project.page("COPY-FROM: lib.Shape.right\n\nCOPY-FROM: lib.own")
    build = project.build().passes()
    assert build.code() == [">>> Shape().move(1, 2)\n3", ">>> own(4)\n5"]


@pytest.mark.newest
@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14 on")
def test_an_annotation_may_name_what_only_type_checkers_import(project):
    project.conf(check_signatures=True).library("""
        import dataclasses, typing
        if typing.TYPE_CHECKING:
            from decimal import Decimal
            from .text import Text
        def f(a: Decimal, b: int = 1) -> Decimal: ...
        @dataclasses.dataclass
        class K:
            size: Decimal
            @property
            def text(self) -> Text: ...
    """)
    project.write("lib/lib/text.py", "class Text:\n    def find(self, pattern): ...")
    names = ["f(a, b=1)", "f(a, b=2)", "K(size)", "K.size()", "K.sise()", "K.text.find(pattern)"]
    project.page("\n\n".join(f".. py:function:: lib.{name}" for name in names))
    build = project.build(builder="copyfrom")
    assert build.warnings == ["signature", "missing-object"]
    assert build.statuses("signatures").count("verified") == 3
