"""A run is recalled only while each variable and file that it read is the same."""

import os
import shutil
import sqlite3
import subprocess
import sys

import pytest

from measurements import moved_cache, stale_passes
from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.settings import Settings

from ..paddle import test_paddle_site as paddle_tests
from ..support.project import Project, function
from .test_cache import CACHE, ran
from .test_rerun import Checkout, task

pytestmark = pytest.mark.by_python

_START = "import os, sys, glob, pathlib, runpy, shutil, subprocess; D = pathlib.Path({!r})\n"
_CHILD = "subprocess.check_output([sys.executable, '-c', {!r}, D])"
_FORK = "import multiprocessing as p\np.get_context('fork').Pool(1).apply({})"

AFFECTED = {
    "variable": "os.environ['UNIT']",
    "variable as bytes": "os.getenvb(b'UNIT')",
    "new variable": "'NEW' in os.environ",
    "deleted variable": "os.getenv('GONE')",
    "variable of the run": "os.environ['GITHUB_RUN_ID']",
    "names of variables": "[name for name in os.environ if name.startswith('NE')]",
    "values of variables": "[v for name, v in os.environ.items() if name.startswith('UN')]",
    "copy of variables": "dict(os.environ)['UNIT']",
    "expanded variable": "os.path.expandvars('$UNIT')",
    "variable in a child": _CHILD.format("import os; print(os.environ['UNIT'])"),
    "variable in a fork": _FORK.format("os.getenv, ['UNIT']"),
    "file": "(D / 'data.txt').read_text()",
    "file by a relative name": "os.chdir(D)\nopen('data.txt').read()",
    "file by descriptor": "os.read(os.open(D / 'data.txt', os.O_RDONLY), 9)",
    "file behind a link": "(D / 'link/../data.txt').read_text()",
    "copied file": "open(shutil.copy(D / 'data.txt', '.')).read()",
    "file in a child": _CHILD.format("import sys; print(open(sys.argv[1] + '/data.txt').read())"),
    "file in a fork": _FORK.format("(D / 'data.txt').read_text"),
    "size": "(D / 'grows.txt').stat().st_size",
    "opened in vain": "open(D / 'new/file').read()",
    "looked for in vain": "os.path.exists(D / 'new/file')",
    "looked for by pathlib": "(D / 'new/file').is_file()",
    "asked for access": "os.access(D / 'new/file', os.R_OK)",
    "deleted file": "(D / 'gone.txt').exists()",
    "deleted folder to write in": "_ = open(D / 'gone/log', 'a')",
    "program that is looked for": "bool(shutil.which('tool', path=D / 'bin'))",
    "listing": "os.listdir(D / 'new')",
    "pattern": "len(glob.glob(f'{D}/**/file', recursive=True))",
    "script": "runpy.run_path(str(D / 'script.py'))['X']",
    "module by its file": "import importlib.machinery as i\n"
    "s = i.SourceFileLoader('s', str(D / 'script.py'))\nexec(s.get_code('s')); X",
    "module off the path": "sys.path.append(str(D))\nimport script\nscript.X",
    "new module off the path": "sys.path.append(str(D / 'new'))\nimport later",
    "module that hides another": "sys.path.insert(0, str(D / 'new'))\nimport colorsys as c\nc.ONE_THIRD",
    "database": "import sqlite3\nsqlite3.connect(D / 'db').execute('PRAGMA user_version').fetchall()",
}  # fmt: skip
UNAFFECTED = {
    "nothing": "1",
    "other variable": "os.environ['SAME']",
    "scratch folders": "_ = open('mine', 'w').write(os.environ['HOME'])\nlen(open('mine').read()) > 0",
    "other file": "(D / 'same.txt').read_text()",
    "only that it is there": "(D / 'data.txt').exists(), os.path.isfile(D / 'grows.txt')",
    "its own file": "_ = (D / 'own/file').write_text('x')\n(D / 'own/file').read_text()",
    "a log": "print('x', file=open(D / 'own/log', 'a'))",
    "the machine": "len(open('/dev/urandom', 'rb').read(4))",
    "other file in a child": _CHILD.format("import sys; print(open(sys.argv[1] + '/same.txt').read())"),
}  # fmt: skip


def write_keeping_mtime(file, text):
    """Write a file without changing its modification time."""
    before = file.stat()
    file.write_text(text)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("version", ["this", "3.10"])
def test_a_change_runs_what_read_it_and_recalls_the_rest(project, monkeypatch, version):
    python = sys.executable if version == "this" else os.environ.get("OLDEST_PYTHON")
    if not python or not shutil.which(python):
        pytest.skip("set OLDEST_PYTHON to a Python 3.10")
    project.library("")
    data = project.root / "data"
    for name in ("data.txt", "grows.txt", "same.txt", "gone.txt", "script.py", "bin/tool"):
        project.write(data / name, "X = 1")
    for name in ("new", "gone", "own", "far/below"):
        (data / name).mkdir(parents=True)
    (data / "link").symlink_to(data / "far/below")
    project.write(data / "far/data.txt", "1")
    sqlite3.connect(data / "db").execute("PRAGMA user_version = 1").connection.close()
    for name in ("UNIT", "GONE", "SAME", "GITHUB_RUN_ID"):
        monkeypatch.setenv(name, "1")

    def edit():
        for name in ("UNIT", "NEW", "GITHUB_RUN_ID"):
            monkeypatch.setenv(name, "2")
        monkeypatch.delenv("GONE")
        for name in ("data.txt", "script.py", "far/data.txt"):
            write_keeping_mtime(data / name, "X = 2")
        for name in ("grows.txt", "new/file", "new/later.py", "new/colorsys.py"):
            project.write(data / name, "X = 1000")
        (data / "bin/tool").chmod(0o755)
        (data / "gone.txt").unlink()
        shutil.rmtree(data / "gone")
        sqlite3.connect(data / "db").execute("PRAGMA user_version = 2").connection.close()

    cases = AFFECTED | UNAFFECTED
    tasks = {name: task(_START.format(str(data)) + code) for name, code in cases.items()}
    recalled = Checkout(project, monkeypatch, python).recalled_after(edit, **tasks)
    assert recalled == UNAFFECTED.keys()


@pytest.fixture
def checkout(project, monkeypatch):
    project.library("")
    return Checkout(project, monkeypatch)


def test_a_run_that_changes_what_it_read_is_not_kept(checkout):
    root = checkout.project.root
    for name in ("count", "doomed"):
        checkout.project.write(name, "1")
    cases = {
        "counts": "n = (D / 'count').read_text()\n(D / 'count').write_text(n + '1')",
        "creates": "(D / 'made').exists()\n(D / 'made').write_text('')",
        "makes a folder": "os.mkdir(D / 'folder')",
        "deletes": "os.remove(D / 'doomed')",
    }
    tasks = {name: task(_START.format(str(root)) + code) for name, code in cases.items()}
    checkout.build(tasks)
    assert checkout.build(tasks)[1] == set()


def test_a_run_that_crashed_depends_on_what_it_had_read(checkout, monkeypatch):
    tasks = {"it": task("import os\nos.getenv('SOUND') or os._exit(3)")}
    assert checkout.recalled_after(lambda: monkeypatch.setenv("SOUND", "yes"), **tasks) == set()


def test_a_result_depends_on_those_that_were_recalled_before_it(tmp_path, monkeypatch):
    def build(unit):
        monkeypatch.setenv("UNIT", unit)
        return Libraries(Settings(cache_dir=str(tmp_path)))

    with build("cm") as libraries:
        libraries.of("json").remember("first", 1, ["variable:UNIT"])
    with build("cm") as libraries:
        libraries.of("json").remember("second", libraries.of("json").recall(int, "first") + 1)
    for unit, second in (("cm", 2), ("inch", None)):
        with build(unit) as libraries:
            assert libraries.of("json").recall(int, "second") == second


def test_the_path_and_the_time_zone_count_for_every_run(checkout, monkeypatch):
    tasks = {"zone": task("import time\ntime.localtime(0).tm_hour")}
    monkeypatch.setenv("TZ", "AAA+1")
    assert checkout.recalled_after(lambda: monkeypatch.setenv("TZ", "AAA+2"), **tasks) == set()
    longer = os.pathsep.join([os.environ["PYTHONPATH"], str(checkout.project.root / "more")])
    tasks = {"path": task("import sys\nlen(sys.path)")}
    assert (
        checkout.recalled_after(lambda: monkeypatch.setenv("PYTHONPATH", longer), **tasks) == set()
    )


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_compiled_code_outside_any_package_and_the_variables_that_it_reads(checkout, monkeypatch):
    def compile_(name, value):
        text = f"#include <stdlib.h>\nint value(void) {{ return {value}; }}"
        source = checkout.project.write(f"native/{name}.c", text)
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", source.with_suffix(".so")])
        return task(f"import ctypes\nctypes.CDLL({str(source.with_suffix('.so'))!r}).value()")

    tasks = {name: compile_(name, "1") for name in ("edited", "same")}
    tasks["reads"] = compile_("reads", '!getenv("UNIT")')
    edit = lambda: (compile_("edited", "2"), monkeypatch.setenv("UNIT", "cm"))  # noqa: E731
    assert checkout.recalled_after(edit, **tasks) == {"same"}


def test_an_example_cannot_tell_that_it_is_watched(checkout, monkeypatch):
    monkeypatch.setenv("GITHUB_RUN_ID", "1")
    truths = [
        "os.stat in os.supports_dir_fd and shutil.rmtree.avoids_symlink_attacks",
        "pickle.loads(pickle.dumps(os.stat)) is os.stat",
        "repr(os.lstat) == '<built-in function lstat>' and 'path' in inspect.signature(os.stat).parameters",
        "type('Holder', (), {'stat': os.stat})().stat(path='.') == os.stat(os.open('.', 0))",
        "len(os.environ) == len(os.environ.copy())",
        "os.environ.update(GITHUB_RUN_ID='2') or os.environ.copy()['GITHUB_RUN_ID'] == '2'",
    ]  # fmt: skip
    example = "\n".join(["import inspect, os, pickle, shutil", *truths])
    steps, _ = checkout.build({"it": task(example)})[0]["it"]
    assert steps[2:] == [("True\n", None)] * len(truths)


_READS = """
import os, pathlib
SETTINGS = {name: value for name, value in os.environ.items() if name.startswith("LIB_")}
ROOT = pathlib.Path(__file__).resolve().parents[2]
"""


def test_a_cache_that_has_moved_follows_the_files_and_holds_no_value(tmp_path):
    def laid_out(name, rate):
        project = Project(tmp_path / name / "workspace")
        project.library(
            _READS
            + function("same", ">>> open(SETTINGS['LIB_DATA']).read()\n'1'")
            + function("rate", ">>> (ROOT / 'rate.txt').read_text()\n'1'")
        )
        project.page("COPY-FROM: lib.same\n\nCOPY-FROM: lib.rate")
        project.write("rate.txt", rate)
        home = tmp_path / name / "home"
        project.env.update(HOME=str(home), GITHUB_RUN_ID=name, LIB_TOKEN="a-secret-word")
        project.env.update(LIB_DATA=str(project.write(home / "data.txt", "1")))
        project.env.update(XDG_CACHE_HOME=str(home / ".cache"))
        return project

    first, second = laid_out("first", "1"), laid_out("second", "2")
    first.build(builder="copyfrom").passes()
    held = b"".join(file.read_bytes() for file in (first.root / CACHE).iterdir())
    assert b"LIB_TOKEN" in held and b"a-secret-word" not in held
    shutil.copytree(first.root / CACHE, second.root / CACHE)
    build = second.build(builder="copyfrom")
    assert (ran(build), build.warnings) == (["lib.rate"], ["example-output"])


def test_seeded_edits_of_inputs_give_a_cold_builds_verdicts(tmp_path):
    tally = stale_passes.Site(tmp_path, 40, seed=0).measure(20, alone=0)
    assert (tally["failures of the cold builds"], tally["differ"]) == (20, 0)
    assert tally["recalled"] >= 15


@pytest.mark.parametrize(
    ("site", "every"),
    [
        pytest.param("networkx", 30, marks=pytest.mark.real),
        pytest.param("paddle", 100, marks=paddle_tests.pytestmark),
    ],
)
@pytest.mark.sweep
def test_a_real_librarys_cache_serves_the_next_ci_run(tmp_path, site, every):
    count, again = moved_cache.measure(site, every, tmp_path)
    assert count > 5 and again == []
