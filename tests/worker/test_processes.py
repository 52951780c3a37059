"""What examples share, so as to be fast, never shows in what they give."""

import os
import time

import pytest

from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.settings import LibrarySettings, Settings
from sphinx_copyfrom.worker.protocol.jobs import NetworkRefused
from sphinx_copyfrom.worker.protocol.run import Code, Run, Step

from ..support.project import linux_only

pytestmark = [linux_only, pytest.mark.oldest]

#: A line that makes a module's import worth sharing.
SLOW = "import time\nend = time.process_time() + 0.15\nwhile time.process_time() < end: pass\n"


@pytest.fixture
def run(project, monkeypatch):
    """Runs lines as an example of ``lib``, and gives what each printed or raised."""
    project.library("def f():\n    return 1\n")
    monkeypatch.syspath_prepend(project.root / "lib")
    libraries = {"lib": LibrarySettings(setup="import lib")}
    settings = Settings(libraries, jobs=1, writable=(str(project.root),))
    with Libraries(settings) as libraries:

        def run(*lines, fresh=False, **more):
            statements = tuple(Code(line, observed=True, may_raise=True) for line in lines)
            outcome = libraries.of("lib").run(Run(statements=statements, **more), fresh=fresh)
            steps = [s.error.text if s.error else s.output for s in outcome.all(Step)]
            return steps + [each.host for each in outcome.all(NetworkRefused)]

        yield run


def test_a_slow_import_is_made_once_and_only_for_the_examples_that_ask_for_it(project, run):
    count = project.root / "count"
    project.write(
        "lib/heavy.py", f"{SLOW}with open({str(count)!r}, 'a') as f: f.write('x')\nSEEN = []"
    )
    for _ in range(5):
        assert run("from heavy import SEEN", "SEEN.append(1)", "SEEN") == ["", "", "[1]\n"]
    assert count.read_text() == "xx"
    assert run("import sys", "'heavy' in sys.modules") == ["", "False\n"]


def test_a_package_that_the_library_imports_lazily_is_imported_once(project, run):
    count = project.root / "count"
    project.write("site-packages/big.py", f"{SLOW}open({str(count)!r}, 'a').write('x')\nN = 2")
    project.library(
        f"import sys\nsys.path.append({str(project.root / 'site-packages')!r})\n"
        "def f():\n    import big\n    return big.N\n"
    )
    for _ in range(4):
        assert run("n = 1", "n + lib.f()") == ["", "3\n"]
    assert count.read_text() == "xx"
    # Each of these would give another result if the import had been made before it.
    for _ in range(2):
        assert run("import sys; 'big' in sys.modules", "lib.f()") == ["False\n", "2\n"]
    run("import os; os.environ['MODE'] = 'x'", "lib.f()")
    run("open('settings', 'w').close()", "lib.f()")
    assert count.read_text() == "x" * 6


@pytest.mark.parametrize(
    ("home", "most"), [("lambda: Path.home()", 2), ("Path.home().absolute", 11)]
)
def test_an_import_is_shared_unless_examples_use_the_home_that_it_noted(
    project, monkeypatch, home, most
):
    count = project.root / "count"
    project.library("")
    project.write(
        "lib/homely.py",
        f"{SLOW}import sys\nfrom pathlib import Path\nhome, OUT = ({home}), sys.stdout\n"
        f"with open({str(count)!r}, 'a') as f: f.write('x')",
    )
    monkeypatch.syspath_prepend(project.root / "lib")
    lines = (
        "import homely, os, time",
        "(homely.home() / 'mine').open('x').close(); time.sleep(0.05)",
        "print(os.listdir(os.environ['HOME']), file=homely.OUT)",
    )
    task = Run(statements=tuple(Code(line, observed=True) for line in lines))
    with Libraries(Settings(jobs=3, writable=(str(project.root),))) as libraries:
        libraries.of("lib").run(task)
        ran = list(libraries.each(libraries.of("lib").run, [task] * 8, ""))
    assert {outcome.all(Step)[-1].output for _, outcome in ran} == {"['mine']\n"}
    assert len(count.read_text()) <= most


def test_submodules_of_one_package_share_its_import(project, run):
    count = project.root / "count"
    project.write("lib/lib/sub/__init__.py", f"open({str(count)!r}, 'a').write('x')")
    for name in "ab":
        project.write(f"lib/lib/sub/{name}.py", "")
    for name, other in ("ab", "ba"):
        told = run(f"hasattr(lib.sub, {other!r})", preload=(f"lib.sub.{name}",))
        assert told == ["False\n"]
    assert count.read_text() == "x"


#: A module, and an example that imports it and would notice if that had been done beforehand.
MARKS = {
    "prints": ("print('hello')", ["import {}"]),
    "keeps_stdout": ("import sys; out = sys.stdout", ["import {}", "print(1, file={}.out)"]),
    "writes": ("open('made', 'w').close()", ["import {}", "open('made').close()"]),
    "opens": ("import os; it = os.open(__file__, 0)", ["import os, {}", "os.read({}.it, 6)"]),
    "raises": ("raise KeyError(1)", ["import {}"]),
    "patches": ("import lib; lib.f = lambda: 2", ["from lib import f", "import {}", "f()"]),
    "provides": ("import lib; lib.g = 1", ["from lib import g", "import {}", "g"]),
    "threads": (
        "import threading as t; it = t.Thread(target=t.Event().wait, daemon=True); it.start()",
        ["import {}", "{}.it.is_alive()"],
    ),
    "looks_up": (
        "import socket\ntry: socket.gethostbyname('localhost')\nexcept OSError: pass",
        ["import {}"],
    ),
    "reads": ("import lib; seen = lib.f", ["lib.f = 3", "import {}", "{}.seen"]),
    "lib.extra": ("", ["from lib.extra import __name__ as name", "extra"]),
}


def test_an_import_that_leaves_a_mark_is_left_to_each_example(project, run):
    for name, (source, _) in MARKS.items():
        project.write(f"lib/{name.replace('.', '/')}.py", SLOW + source)
    for name, (_, lines) in MARKS.items():
        example = [line.format(name) for line in lines]
        # The first example to make an import always does it itself.
        first, *later = (run(*example, names_from="lib") for _ in range(3))
        assert (name, later) == (name, [first, first])


@pytest.mark.parametrize(
    "litter",
    [
        "open('file', 'w').close()",
        "open(os.environ['HOME'] + '/file', 'w').close(); tempfile.mkdtemp()",
        "open('../file', 'w').close(); os.mkdir('../folder')",
        "os.chmod('.', 0o500)",
        "shutil.rmtree(tempfile.gettempdir()); os.symlink('/', os.environ['TMPDIR'])",
    ],
)
def test_the_next_example_finds_the_scratch_folder_as_new(run, litter):
    look = (
        "import os, shutil, tempfile",
        "places = '.', os.environ['HOME'], tempfile.gettempdir(), '..'",
        "[(sorted(os.listdir(place)), os.lstat(place).st_mode) for place in places]",
    )
    assert run(*look, litter)[2] == run(*look)[2] != ""


@pytest.mark.parametrize("isolation", ["fork", "spawn"])
def test_a_unix_socket_fits_under_a_temporary_folder_as_long_as_that_of_macos(project, isolation):
    long = project.tmp / ("x" * (55 - len(str(project.tmp))))
    long.mkdir()
    project.env["TMPDIR"] = str(long)
    # The limit there is 103, and a process's number, which is in the path, is shorter there.
    example = """>>> import multiprocessing, tempfile
        >>> with multiprocessing.Manager() as manager:
        ...     len(tempfile.gettempdir() + '/pymp-12345678/listener-12345678') <= 105
        True"""
    project.conf(libraries={"lib": {"isolation": isolation}})
    project.examples(f="\n".join(map(str.strip, example.split("\n")))).build(
        builder="copyfrom"
    ).passes()


@pytest.mark.parametrize("isolation", ["fork", "spawn"])
def test_matplotlib_lists_the_fonts_once_in_an_hour(tmp_path, monkeypatch, isolation):
    pytest.importorskip("matplotlib")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    listen = "import logging, sys; logging.basicConfig(stream=sys.stdout, level='INFO')"
    task = Run(statements=(Code(f"{listen}; import matplotlib.font_manager", observed=True),))

    def lists_them():
        with Libraries(Settings({"json": LibrarySettings(isolation=isolation)})) as libraries:
            return "generated new fontManager" in libraries.of("json").run(task).first(Step).output

    assert [lists_them(), lists_them()] == [True, False]
    [kept] = tmp_path.glob("*/fonts/*")
    os.utime(kept, (time.time() - 3700,) * 2)
    assert [lists_them(), lists_them()] == [True, False]
