"""After an edit, a run is recalled only if its outcome would be the same, and then mostly is."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from typing import NamedTuple

import pytest

from measurements import rerun
from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.settings import LibrarySettings, Settings
from sphinx_copyfrom.worker.protocol.jobs import PytestSession
from sphinx_copyfrom.worker.protocol.run import Code, PytestFile, Run, Step

from ..support.distributions import installed
from ..support.project import ROOT, function, offline

pytestmark = pytest.mark.by_python


class Case(NamedTuple):
    """A module ``m`` of the library, an edit to it, and an example."""

    source: str
    old: str
    new: str
    example: str = "m.f()"


ONE = "def f():\n    'Says one.'\n    return 1\n"
TWO = ONE + "def g():\n    'Says two.'\n    return 2\n"
WRAPS = """
import functools
def deco(f):
    @functools.wraps(f)
    def wrapper():
        return f() + 10
    return wrapper
@deco
def f():
    'Says one.'
    return 1
def g():
    return 2
"""
GENERATED = """
def deco(f):
    def lazy():
        names = {'f': f}
        exec('def made(): return f() + 10', names)
        return names['made']()
    return lazy
@deco
"""
CLASS = """
import abc
class C(abc.ABC):
    'Says class.'
    size = 1
    def f(self):
        return 1
    @property
    def g(self):
        'Says two.'
        return 2
"""
SLOTS = """
import dataclasses
@dataclasses.dataclass(slots=True)
class C:
    def f(self):
        return 1
    def g(self):
        return 2
    @(lambda method: lambda self: method(self))
    def hidden(self):
        return isinstance(self, __class__)
"""
THREAD = "import concurrent.futures as c\nc.ThreadPoolExecutor().submit(m.f).result()"
FORK = "import multiprocessing as p\np.get_context('fork').Pool(1).apply(m.f)"
SPAWN = "import multiprocessing as p\np.get_context('spawn').Pool(1).apply(m.f)"
NATIVE_THREAD = """import ctypes as c; got = []; thread = c.c_ulong(); libc = c.CDLL(None)
start = c.CFUNCTYPE(None, c.c_void_p)(lambda _: got.append(m.f()))
libc.pthread_create(c.byref(thread), None, start, None); libc.pthread_join(thread, None)
got"""
IN_A_HOOK = "import sys; got = []\nsys.setprofile(lambda *a: got.append(m.f())); abs(1)\ngot[0]"
WARNS = "import warnings\ndef f():\n    warnings.warn('old')\n"
RAISES = (
    "def f():\n    try:\n        1 / 0\n    except Exception as e:\n        raise KeyError from e\n"
)
NOTES = """
import inspect
of = lambda function: function.__code__.co_firstlineno
of_caller = lambda: inspect.currentframe().f_back.f_lineno
of(of), of_caller()
"""
LATE = "import sys, notes\nLINE = notes.of(sys.late.f)\n"
LOWER = ("def f", "# A comment.\ndef f")

AFFECTED = {
    "body": Case(ONE, "1", "2"),
    "the type of a constant": Case(ONE, "return 1", "return 1.0"),
    "constant": Case("X = 1\ndef f():\n    return X\n", "1", "2"),
    "default": Case("def f(x=1):\n    pass\n", "1", "2", "m.f.__defaults__"),
    "lambda": Case("f = lambda: 1\n", "1", "2"),
    "run at import": Case(ONE + "X = f()\n", "return 1", "return 2", "m.X"),
    "cached at import": Case("import functools\n@functools.cache\n" + ONE + "f()\n", "1", "2"),
    "wrapper": Case(WRAPS, "10", "20"),
    "wrapped": Case(WRAPS, "return 1", "return 5"),
    "decorator": Case(WRAPS, "@deco\n", ""),
    "behind generated code": Case(GENERATED + ONE, "return 1\n", "return 2\n"),
    "generated code": Case(GENERATED + ONE, "10", "20"),
    "class attribute": Case(CLASS, "size = 1", "size = 2", "m.C.size"),
    "new method": Case(CLASS, "    def f", "    def __len__(_): return 0\n    def f", "bool(m.C())"),
    "property": Case(CLASS, "return 2", "return 3", "m.C().g"),
    "method of a dataclass with slots": Case(SLOTS, "return 1", "return 3", "m.C().f()"),
    "no longer a generator": Case("def f():\n    yield 1\n", "yield", "return", "type(m.f())"),
    "does not compile": Case(TWO, "return 2", "break"),
    "bytecode": Case(ONE, "return 1", "return 'x'", "'x' in m.f.__code__.co_consts"),
    "handler of forks": Case(
        "import os\ndef f():\n    global X; X = 1\nX = 0\nos.register_at_fork(after_in_child=f)",
        "X = 1",
        "X = 2",
        "m.X",
    ),
    "thread": Case(ONE, "1", "2", THREAD),
    "native thread": Case(ONE, "1", "2", NATIVE_THREAD),
    "fork": Case(ONE, "1", "2", FORK),
    "spawn": Case(ONE, "1", "2", SPAWN),
    "a program": Case(ONE, *LOWER, "import subprocess\nsubprocess.check_output(['cat', m.__file__])"),
    "a program that compiled code starts": Case(
        ONE, "1", "2", "import ctypes\nctypes.CDLL(None).system(b'grep -q 2 ' + m.__file__.encode())"
    ),
    "profiler": Case(ONE, "1", "2", IN_A_HOOK),
    "docstring": Case(ONE, "one", "three", "len(m.f.__doc__)"),
    "docstring by format": Case(ONE, "one", "three", "len('{0.__doc__}'.format(m.f))"),
    "docstring by name": Case(ONE, "one", "three", "len(getattr(m.f, '__doc__'))"),
    "docstring by inspect": Case(ONE, "one", "three", "import inspect\nlen(inspect.getdoc(m.f))"),
    "docstring by the library": Case(TWO.replace("1", "len(g.__doc__)"), "two", "three"),
    "docstring put aside": Case(ONE + "f.short_doc = f.__doc__", "one", "x", "len(m.f.short_doc)"),
    "docstring in a listing": Case(CLASS, "class.", "more.", "[v for v in vars(m.C).values() if type(v) is str]"),
    "docstring removed": Case(ONE + "X = f.__doc__ is None\n", "'Says one.'", "", "m.X"),
    "source": Case(ONE, "1", "1  # Why.", "import inspect\ninspect.getsource(m.f)"),
    "file": Case(ONE, *LOWER, "len(open(m.__file__).read())"),
    "file as data": Case(ONE, *LOWER, "len(m.__loader__.get_data(m.__file__))"),
    "file at import": Case(ONE + "X = len(open(__file__).read())", *LOWER, "m.X"),
    "first line": Case(ONE, *LOWER, "m.f.__code__.co_firstlineno"),
    "line of a frame": Case("import sys\ndef f():\n    return sys._getframe().f_lineno", *LOWER),
    "line at import": Case("import sys\n" + ONE + "X = sys._getframe().f_lineno", *LOWER, "m.X"),
    "line that another package takes from a frame": Case("import notes\nX = notes.of_caller()\n" + ONE, "import", "#\nimport", "m.X"),
    "line that another package takes from code": Case("import notes\n" + ONE + "X = notes.of(f)", *LOWER, "m.X"),
    "line that a late import takes": Case(ONE, *LOWER, "import sys; sys.late = m\nimport late\nlate.LINE"),
    "line after a late import": Case(ONE, *LOWER, "pass\nimport notes\nnotes.of(m.f)"),
    "call in a late import": Case(ONE, "1", "2", "import sys; sys.late = m\nimport calling\ncalling.VALUE"),
    "native thread before an import": Case(ONE, "1", "2", NATIVE_THREAD + "\nimport notes"),
    "line in a warning": Case(WARNS, *LOWER, "import sys; sys.stderr = sys.stdout\nm.f()"),
    "line in a log": Case(
        "import logging\ndef f():\n    logging.error('')\n",
        *LOWER,
        "import sys; m.logging.basicConfig(stream=sys.stdout, format='%(lineno)d')\nm.f()",
    ),
}  # fmt: skip
UNAFFECTED = {
    "comment": Case(ONE, *LOWER),
    "layout": Case(ONE, "return 1", "return (\n        1\n    )"),
    "comment above an exception": Case(RAISES, *LOWER),
    "comment above a warning": Case(WARNS, *LOWER),
    "comment above a class": Case(CLASS, "class C", "# A comment.\nclass C", "m.C().f()"),
    "comment above another package's own lines": Case("import notes\n" + ONE, *LOWER),
    "lines of a late import's own": Case(ONE, *LOWER, "m.f()\nimport notes"),
    "other function": Case(TWO, "return 2", "x = 3\n    return x"),
    "other method": Case(CLASS, "return 2", "return 3", "m.C().f()"),
    "other method of a dataclass with slots": Case(SLOTS, "return 2", "return 3", "m.C().f()"),
    "wrapper that is not called": Case(WRAPS, "10", "20", "m.g()"),
    "only its signature": Case(ONE, "1", "2", "import inspect\ninspect.signature(m.f)"),
    "only its header": Case("def getargspec(f):\n    return f.__code__.co_argcount\n" + ONE + "getargspec(f)", "return 1", "return 2", "m.f.__name__"),
    "comment above the fields of a warning filter": Case(ONE, *LOWER, "len(['action', 'message', 'category', 'module', 'lineno'])"),
    "a question to the system": Case(ONE, "1", "2", "import subprocess\nsubprocess.check_output('uname')"),
    "a question about the interpreter": Case(ONE, "1", "2", "import platform\nplatform.architecture()"),
    "prose": Case(ONE, "one", "three"),
    "prose behind wraps": Case(WRAPS, "one", "three"),
    "prose of a class and a property": Case(CLASS, "Says", "Tells", "m.C().g"),
    "prose of a module": Case("'Says.'\nfrom __future__ import annotations\n" + ONE, "Says.", "No."),
    "prose put aside": Case(ONE + "f._orig_doc = f.__doc__\n", "one", "three"),
}  # fmt: skip


def task(example, module="lib", preload=()):
    """Return a task that imports a module as ``m``, and then runs an example."""
    lines = [f"import {module} as m", *example.split("\n")]
    statements = tuple(Code(line, observed=True, may_raise=True) for line in lines)
    return Run(statements=statements, preload=preload)


def seen(outcome):
    log = outcome.without_scratch(outcome.log)
    return [(step.output, step.error) for step in outcome.all(Step)], log


class Checkout:
    """A library in a working tree, whose recalled runs are compared with fresh ones."""

    def __init__(self, project, monkeypatch, python=sys.executable, **settings):
        self.project = project
        monkeypatch.setenv("PYTHONPATH", str(project.root / "lib"))
        libraries = {"lib": LibrarySettings(python=python, **settings.pop("library", {}))}
        self._settings = Settings(libraries, cache_dir=str(project.root / "cache"), **settings)

    def build(self, tasks):
        """Return each run's result and the names of the recalled runs, which must be right."""
        with Libraries(self._settings) as libraries:
            library = libraries.of("lib")
            recalled = {name: kept for name in tasks if (kept := library.recall_run(tasks[name]))}
            fresh = dict(libraries.each(lambda name: library.run(tasks[name]), list(tasks), ""))
            for name in tasks.keys() - recalled.keys():
                library.keep_run(tasks[name], fresh[name])
        assert {n: seen(recalled[n]) for n in recalled} == {n: seen(fresh[n]) for n in recalled}
        return {name: seen(outcome) for name, outcome in fresh.items()}, set(recalled)

    def recalled_after(self, edit, **tasks):
        """Return the runs that are recalled after the edit. All the others must have changed."""
        before, _ = self.build(tasks)
        edit()
        after, recalled = self.build(tasks)
        assert [
            name for name in tasks if before[name] == after[name] and name not in recalled
        ] == []
        return recalled


@pytest.fixture
def checkout(project, monkeypatch):
    return Checkout(project, monkeypatch)


@pytest.mark.parametrize(
    ("version", "preloaded"), [("this", True), ("this", False), ("3.10", True)]
)
def test_an_edit_runs_what_it_changes_and_recalls_the_rest(
    project, monkeypatch, version, preloaded
):
    python = sys.executable if version == "this" else os.environ.get("OLDEST_PYTHON")
    if not python or not shutil.which(python):
        pytest.skip("set OLDEST_PYTHON to a Python 3.10")
    cases, tasks = AFFECTED | UNAFFECTED, {}
    if not preloaded:  # An import in the example itself that handles docstrings is a reader.
        del cases["prose put aside"], cases["handler of forks"]
    project.library("")
    project.write("lib/notes.py", NOTES)
    project.write("lib/late.py", LATE)
    project.write("lib/calling.py", "import sys\nVALUE = sys.late.f()")
    for number, (name, case) in enumerate(cases.items()):
        project.write(f"lib/lib/m{number}.py", case.source)
        tasks[name] = task(case.example, f"lib.m{number}", (f"lib.m{number}",) * preloaded)

    def edit():
        for number, case in enumerate(cases.values()):
            project.edit(f"lib/lib/m{number}.py", case.old, case.new)

    spared = Checkout(project, monkeypatch, python).recalled_after(edit, **tasks)
    assert spared == UNAFFECTED.keys() & cases.keys()


@pytest.mark.parametrize(
    "use",
    [
        "X = 'one' in f.__doc__",
        "X = {'f': f.__doc__}",
        "def keep(text): return lambda: text\nget = keep(f.__doc__)\nX = type('X', (), {'__repr__': lambda _: str(len(get()))})()",
        "import re\ntry: X = bool(re.search('one', f.__doc__))\nexcept TypeError: X = None",
    ],
    ids=["searched", "registered", "enclosed", "forgiven"],
)
def test_a_docstring_that_the_import_uses_counts_as_code(checkout, use):
    checkout.project.library(ONE + use)
    edit = lambda: checkout.project.edit("lib/lib/__init__.py", "Says one", "Tells three")  # noqa: E731
    assert checkout.recalled_after(edit, it=task("len(repr(m.X))")) == set()


@pytest.mark.parametrize("use", ["super()", "__class__", "lambda: super()"])
def test_a_method_that_begins_to_use_its_class_changes_the_class(checkout, use):
    """From Python 3.14 on, a dataclass then corrects ``__class__`` for the other methods too."""
    file, tasks = checkout.project.library(SLOTS), {"it": task("m.C().hidden()")}
    checkout.build(tasks)
    checkout.project.edit(file, "return 2", f"return {use}")
    assert checkout.build(tasks)[1] == set()


@pytest.mark.parametrize("isolation", ["fork", "spawn"])
def test_a_run_is_followed_through_one_edit_after_another(project, monkeypatch, isolation):
    checkout = Checkout(project, monkeypatch, library={"isolation": isolation})
    file, tasks = project.library(TWO), {"f": task("m.f()"), "g": task("m.g()")}
    checkout.build(tasks)
    # Now g stands where f stood.
    file.write_text("#\n#\n#\n" + TWO)
    assert checkout.build(tasks)[1] == {"f", "g"}
    project.edit(file, "return 1", "return 3")
    assert checkout.build(tasks)[1] == {"g"}


def test_pytest_sets_up_once_and_only_an_edited_docstring_of_its_module_concerns_it(checkout):
    project, starts = checkout.project, checkout.project.root / "starts"
    project.write("conftest.py", f"print(end='x', file=open({str(starts)!r}, 'a'), flush=True)")
    project.library("")
    tasks = {}
    for name in ("code", "prose"):
        source = function("f", "Text.\n\n>>> f()\n1", "return 1") + function(
            "g", ">>> 2", "return 2"
        )
        project.write(f"lib/lib/{name}.py", source)
        session = PytestSession(str(project.root), "", ("--doctest-modules",), "lib")
        file = PytestFile(session, module=f"lib.{name}")
        for call in "fg":
            tasks[f"{name}.{call}"] = replace(task(f"m.{call}()", f"lib.{name}"), pytest=file)
    checkout.build(tasks)
    assert starts.read_text() == "x"
    project.edit("lib/lib/code.py", "return 1", "return 3")
    project.edit("lib/lib/prose.py", "Text.", "Other text.")
    assert checkout.build(tasks)[1] == {"code.g"}


def test_an_edit_during_a_build_leaves_nothing_behind(checkout):
    file = checkout.project.library("")
    checkout.project.write("lib/lib/late.py", ONE)
    late = file.with_name("late.py")
    edits = task(f"open({str(late)!r}, 'w').write({ONE.replace('1', '2')!r})\nimport lib.late")
    checkout.build({"edits": edits})
    late.write_text(ONE)
    assert checkout.build({"edits": edits})[1] == set()


def test_an_install_runs_only_what_could_notice_it(checkout):
    checkout.project.library(ONE)

    def install():
        checkout.project.write("lib/other.py", "")
        checkout.project.write("lib/other-1.dist-info/METADATA", "Name: other\nVersion: 1\n")
        checkout.project.write("lib/other-1.dist-info/entry_points.txt", "[plugs]\na = other:a\n")

    asks = {
        "nothing": "m.f()",
        "import": "import other",
        "version": "d.version('other')",
        "another_version": "d.version('pytest')",
        "plugins": "len(d.entry_points(group='plugs'))",
        "other_plugins": "len(d.entry_points(group='none'))",
        "listing": "len(list(d.distributions()))",
    }
    tasks = {name: task("import importlib.metadata as d\n" + code) for name, code in asks.items()}
    assert checkout.recalled_after(install, **tasks) == {
        "nothing",
        "another_version",
        "other_plugins",
    }


def test_what_only_a_child_process_imports_is_tracked(checkout):
    project = checkout.project
    project.library("def value():\n    import helper\n    return helper.X\n")
    files = [project.write(name, "X = 1") for name in ("lib/helper.py", "off/aside.py")]
    files.append(project.write("script.py", "print(1)"))
    off, script = str(project.root / "off"), str(files[-1])

    def python(*arguments, more=""):
        return task(
            f"import subprocess, sys\nsubprocess.check_output([sys.executable, *{arguments}]{more})"
        )

    aside = f"import sys; sys.path.append({off!r}); import aside; print(aside.X)"
    tasks = {
        "fork": task(FORK.replace("m.f", "m.value")),
        "spawn": task(SPAWN.replace("m.f", "m.value")),
        "subprocess": python("-c", "import helper; print(helper.X)"),
        "off_the_path": python("-c", aside),
        "script": python(script),
        "unaffected": python("-c", "print(1)"),
        "isolated": python("-I", "-c", aside),
        "own_environment": python("-c", aside, more=", env={}"),
    }  # fmt: skip
    checkout.build(tasks)
    assert tasks.keys() - checkout.build(tasks)[1] == {"isolated", "own_environment"}
    spared = checkout.recalled_after(lambda: [project.edit(f, "1", "22") for f in files], **tasks)
    assert spared == {"unaffected"}


def test_a_child_process_still_runs_the_environments_own_sitecustomize(checkout):
    checkout.project.library("")
    checkout.project.write("lib/sitecustomize.py", "X = 7")
    child = "import sitecustomize as s, sys; print(s.X, any('inherited' in p for p in sys.path))"
    example = f"import subprocess, sys\nsubprocess.check_output([sys.executable, '-c', {child!r}])"
    steps, _ = checkout.build({"it": task(example)})[0]["it"]
    assert steps[-1] == ("b'7 False\\n'\n", None)


@pytest.mark.parametrize(
    ("rule", "again"), [("touched", ["lib.g"]), ("library", ["lib.f", "lib.g"])]
)
def test_a_build_runs_what_its_setting_says(project, rule, again):
    source = function("f", ">>> f()\n1", "return 1") + function("g", ">>> g()\n2", "return 2")
    project.conf(rerun=rule).library(source)
    project.page("COPY-FROM: lib.f\n\nCOPY-FROM: lib.g")
    project.build(builder="copyfrom").passes()
    project.edit("lib/lib/__init__.py", "return 2", "return 3")
    build = project.build(builder="copyfrom")
    assert [ref for ref, entry in build.examples.items() if not entry["cached"]] == again
    assert build.statuses() == ["passed", "failed"]


@pytest.mark.real
@pytest.mark.parametrize("subject", rerun.SUBJECTS, ids=lambda subject: subject.name)
def test_seeded_edits_of_real_libraries_give_a_cold_builds_verdicts(tmp_path, subject):
    # In a process of its own, which has no network.
    script = (
        "import json, sys; from measurements import rerun\n"
        f"bench = rerun.Bench(rerun.{subject.name.upper()}, sys.argv[1], sample=40)\n"
        "tally, wrong = bench.compare(25, at_once=5)\n"
        "print(json.dumps([tally, repr(wrong), sorted(bench.shares(3))[1]]))"
    )
    installed(subject.pin, dependencies=False)
    command = [*offline(), sys.executable, "-c", script, tmp_path]
    tally, wrong, median = json.loads(subprocess.check_output(command, cwd=ROOT))
    assert wrong == "[]"
    assert tally["recalled"] > 0 and tally["rebuilds with a changed verdict"] > 0
    assert round(median * 40) <= 2  # Of the 40 examples.
