"""Objects are followed through a block's code, and the live class has the last word."""

import re

import pytest

from ..support.project import Project
from .test_code import block, of

LIBRARY = """
from __future__ import annotations
import abc, contextlib, functools, typing as t
from collections.abc import AsyncIterator, Callable, Iterator
if t.TYPE_CHECKING:
    from .lazy import Late
T = t.TypeVar("T")
Json = t.Union["Row", list["Json"]]

class Row:
    size: int
    def __init__(self, *, strict=False):
        self.parent = Table()
    def save(self, force=False): ...
class WideRow(Row):
    def widen(self): ...
    def save(self, force=False, wide=False): ...
class Table:
    def __enter__(self: T) -> T: ...
    def __exit__(self, *error): ...
    def __iter__(self) -> Iterator[Row]: ...
    def __getitem__(self, key) -> Row: ...
    @property
    def first(self) -> Row | None: ...
    def where(self) -> t.Self: ...
    def plain(self):
        clone = type(self)()
        return clone
    async def fetch(self) -> list[Row]: ...
    async def stream(self) -> AsyncIterator[Row]:
        yield
    def pair(self) -> tuple[Table, Row]: ...
    def count(self) -> int: ...
class Box(t.Generic[T]):
    def get(self) -> T: ...
class RowBox(Box[Row]): ...
class Options(t.TypedDict):
    table: Table
class Source(abc.ABC):
    @abc.abstractmethod
    def read(self): ...
class Settable:
    def __init__(self, **values):
        for name in values:
            setattr(self, name, values[name])
class Plugged: ...
def plug():
    Plugged.later = print
class Record:
    @classmethod
    def find(cls) -> t.Self: ...
    def store(self): ...
class _Proxy:
    def __getattr__(self, name):
        raise RuntimeError("not bound")
current: Table = _Proxy()

@contextlib.contextmanager
def opened():
    yield Table()
def late() -> Late: ...
def box() -> Box[Row]: ...
def source() -> Source: ...
def either() -> Table | Row: ...
def anything() -> Table | t.Any: ...
def json() -> Json: ...
def options() -> Options: ...
def command(name) -> Callable[[Callable], Table]: ...
def loop():
    return loop()
def passing(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper
@passing
def decorated(a): ...
def make(**options):
    options.pop("label", None)
    return Row(**options)
def keep(**options):
    print(options)
    return Row(**options)
class Child(Row):
    def __init__(self, name, **rest):
        super().__init__(**rest)
"""

#: Right code. Giving the name in «» another spelling must make one finding, which names it.
FOLLOWED = {
    "property": "lib.Table().first.«save»()",
    "data": "lib.Table().first.«size»",
    "set_in_init": "lib.Row().parent.«where»()",
    "self_type": "q = lib.Table().where()\nq = q.where()\nq.«where»()",
    "no_annotation": "lib.Table().plain().«where»()",
    "with": "with lib.Table() as t:\n    t.«where»()",
    "contextmanager": "with lib.opened() as t:\n    t.«where»()",
    "loop": "for row in lib.Table():\n    row.«save»()",
    "comprehension": "[row.«save»() for row in lib.Table()]",
    "index": "lib.Table()[0].«save»()",
    "await": "async def f():\n    for row in await lib.Table().fetch():\n        row.«save»()",
    "async_for": "async def f():\n    async for row in lib.Table().stream():\n        row.«save»()",
    "unpacking": "table, row = lib.Table().pair()\nrow.«save»()",
    "generic": "lib.box().get().«save»()",
    "generic_base": "lib.RowBox().get().«save»()",
    "only_for_checkers": "lib.late().«arrive»()",
    "stub": "import lib.compiled\nlib.compiled.connect().«where»()",
    "union": "lib.either().«save»()",
    "key": "lib.options()['«table»']",
    "behind_a_key": "lib.options()['table'].«where»()",
    "typed_dict_call": "lib.Options(«table»=1)",
    "proxy": "lib.current.«where»()",
    "decorator": "@lib.command('a')\ndef run(): ...\nrun.«where»()",
    "subclass": "class Pet(lib.Record): ...\nclass Cat(Pet): ...\nCat.find().«store»()",
    "member": "class Pet(lib.Record):\n    rows = lib.Table()\nPet.rows.«where»()",
    "self": "class Pet(lib.Record):\n    def feed(self):\n        self.«store»()",
    "own_attribute": "class A:\n    def __init__(self):\n        self.t = lib.Table()\n    def f(self):\n        self.t.«where»()",
    "super": "class Mine(lib.Row):\n    def __init__(self):\n        super().__init__(«strict»=True)",
    "in_a_branch": "if x:\n    t = lib.Table()\nelse:\n    t = lib.Table()\nt.«where»()",
    "method_keyword": "lib.Row().save(«force»=True)",
    "passed_through": "lib.decorated(«a»=1)",
    "passed_on": "lib.make(label=1, «strict»=True)",
    "passed_to_super": "lib.Child('a', «strict»=True)",
}  # fmt: skip

#: Code that may be right, though the class that we know of lacks the name.
IN_DOUBT = {
    "subclass_has_it": "lib.Table().first.widen().x",
    "subclass_takes_it": "lib.Table().first.save(wide=True)",
    "abstract": "lib.source().rewind()",
    "any": "lib.anything().rewind()",
    "recursion": "lib.loop().rewind()",
    "recursive_alias": "lib.json()[0].rewind()",
    "set_by_name": "lib.Settable(colour=1).colour",
    "set_from_outside": "lib.Plugged().later()",
    "data_of_a_subclass": "class Pet(lib.Record): ...\nPet.find().age",
    "unknown_base": "class Pet(Mixin, lib.Record): ...\nPet.adopt()",
    "decorated_class": "@extend\nclass Pet(lib.Record): ...\nPet.adopt()",
    "kwargs_escape": "lib.keep(colour=1)",
    "branches_differ": "t = lib.Table()\nif x:\n    t = x\nt.rewind()",
    "next_turn": "t = lib.Table()\nwhile x:\n    t.rewind()\n    t = x",
    "long_chain": "lib.Table()" + ".where()" * 100 + ".rewind()",
}  # fmt: skip

#: Code whose other attributes are not the library's.
NOT_THE_LIBRARY_S = {
    "standard": "lib.Table().count().bit_length()",
    "own_method": "class Pet(lib.Record):\n    def feed(self):\n        self.rest()\n    def rest(self): ...\nPet.find().feed()",
    "own_data": "t = lib.Table()\nt.note = 1\nlib.Table().where().note",
}  # fmt: skip


def library(project):
    project.library(LIBRARY)
    project.page("")
    project.write("lib/lib/lazy.py", "class Late:\n    def arrive(self): ...")
    project.write("lib/lib/compiled.py", "def connect():\n    return eval('1')")
    project.write("lib/lib/compiled.pyi", "from . import Table\ndef connect() -> Table: ...")
    return project


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    project = library(Project(tmp_path_factory.mktemp("following")).conf(check_code=True))
    pages = {f"right_{k}": re.sub("[«»]", "", code) for k, code in FOLLOWED.items()}
    pages |= {f"wrong_{k}": re.sub(r"«(\w+)»", r"\1_zz", code) for k, code in FOLLOWED.items()}
    for name, code in (pages | IN_DOUBT | NOT_THE_LIBRARY_S).items():
        project.page(block(f"import lib\n{code}"), f"{name}.rst")
    return project.build(builder="copyfrom")


def status(build, page):
    [entry] = of(page, build.report["code"])
    return entry["status"], [finding["message"] for finding in of(page, build.findings)]


@pytest.mark.parametrize("name", FOLLOWED)
def test_the_right_name_is_confirmed_and_another_is_found(build, name):
    assert status(build, f"right_{name}") == ("verified", [])
    verdict, [message] = status(build, f"wrong_{name}")
    assert verdict == "failed" and "_zz" in message


@pytest.mark.parametrize("name", IN_DOUBT)
def test_a_doubt_is_neither_a_finding_nor_verified(build, name):
    assert status(build, name) == ("partial", [])


@pytest.mark.parametrize("name", NOT_THE_LIBRARY_S)
def test_what_is_not_the_library_s_does_not_count(build, name):
    assert status(build, name) == ("verified", [])


def test_coverage_counts_the_uses_and_those_confirmed(project):
    library(project.conf(check_code=True))
    project.page(block("import lib\nt = lib.Table()\nt.where()\nother.thing()\nt.gone()"))
    coverage = project.build(builder="copyfrom").report["coverage"]
    assert (coverage["uses"], coverage["confirmed"]) == (5, 3)


def found(project):
    return sorted((f["page"], f["detail"]) for f in project.build(builder="copyfrom").findings)


def test_a_name_means_what_the_site_agrees_that_it_means(project):
    library(project.conf(check_code=True))
    for page in "abc":
        code = "from lib import *\ntable = Table()\nv = Table()\nclass Pet(Record): ..."
        project.page(block(f"{code}\nitem = {'Row()' if page == 'a' else 'load()'}"), f"{page}.rst")
    pages = {
        "instance": "table.gone()",
        "parameter": "def test(table):\n    table.gone()\ntable.gone()",
        "imported": "from yourapp import table\ntable.gone()",
        "class": "Pet.gone()",
        "starred": "Row(gone=1)",
        "disputed": "item.gone()",
        "letter": "v.gone()",
        "default": "def view(table=Depends(x)):\n    table.gone()",
    }
    for name, code in pages.items():
        project.page(block(code), f"{name}.rst")
    project.page(block("table.gone()") + block("table = mine()"), "own.rst")
    project.page(block("import lib\ntable = lib.Row()") + block("table.where()"), "reused.rst")
    assert found(project) == [
        ("class", "lib.Record.gone"),
        ("imported", "lib.Table.gone"),
        ("instance", "lib.Table.gone"),
        ("starred", "gone"),
    ]


def test_reading_adds_to_a_run_and_repeats_nothing(project):
    library(project.conf(check_code=True, check_examples=True))
    pages = {
        "in_a_function": "def f():\n...     lib.Row().gone()",
        "skipped": "lib.Row().gone()  # doctest: +SKIP\n>>> 1\n1",
        "raised": "lib.Row().gone()",
        "raised_inside": "def f():\n...     lib.Row().gone()\n>>> f()",
        "passed": "row = lib.Row()\n>>> vars(row)['gone'] = list\n>>> row.gone()\n[]",
        "shown_to_fail": "lib.Row().gone()\nTraceback (most recent call last):\nAttributeError: 'Row' object has no attribute 'gone'",
    }
    for name, code in pages.items():
        project.page(f">>> import lib\n>>> {code}\n", f"{name}.rst")
    assert sorted((f["page"], f["kind"]) for f in project.build(builder="copyfrom").findings) == [
        ("in_a_function", "missing-object"),
        ("raised", "example-error"),
        ("raised_inside", "example-error"),
        ("skipped", "missing-object"),
    ]


def test_only_plainly_forgotten_names_are_found(project):
    library(project.conf(check_code=True))
    method = "class A:\n    def get({}):\n        return self.rows"
    pages = {
        "no_self": [method.format("key")],
        "has_self": [method.format("self"), "def fragment():\n    return self.rows"],
        "no_import": ["import lib\nlib.make(label=os.environ)"],
        "imported_later": ["import lib\nlib.make(label=os.environ)", "import os"],
        "not_whole": ["import lib\nlib.make(label=os.environ[key])"],
        "loose_page": ["import lib\nlib.make(label=os.environ)", "print(sys.argv)"],
        "one_more": ["from lib import Table\nTable(), Row()"],
        "only_some": ["from lib import Table\nTable(), Row(), mine()"],
        "imported_slip": ["from lib import Record\nRecrd.find()"],
        "slip": ["class Book: ...", "Books.find()"],
        "other_class": ["class Book: ...", "Look.find()\nBook2.find()"],
    }
    for name, blocks in pages.items():
        project.page("".join(map(block, blocks)), f"{name}.rst")
    assert found(project) == [
        ("imported_slip", "Recrd"),
        ("no_import", "os"),
        ("no_self", "self get"),
        ("one_more", "Row"),
        ("slip", "Books"),
    ]


def test_the_case_of_a_followed_method_is_fixed(project):
    library(project.conf(check_code=True))
    text = block("import lib\nrows = lib.Table().{0}()\nrows.first.{1}()")
    wanted = project.page(text.format("where", "save")).read_bytes()
    page = project.page(text.format("where", "Save"))
    project.cli("fix", "docs", "--write")
    assert page.read_bytes() == wanted
