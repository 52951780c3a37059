"""The cache saves work, but never reports a pass that no longer holds."""

import compileall
import contextlib
import os
import shutil
import signal
import sqlite3
import subprocess
import sys

import pytest

from sphinx_copyfrom.library.cache.database import SCOPES_PER_LIBRARY, Cache

from ..support.project import Project, function, linux_only, wait_until

CACHE = "doctrees/copyfrom"


def ran(build):
    """Return the references of the examples that were run, and not taken from the cache."""
    return sorted(ref for ref, entry in build.examples.items() if not entry["cached"])


def database(project):
    """Open the project's cache database."""
    [file] = (project.root / CACHE).glob("*.sqlite")
    return contextlib.closing(sqlite3.connect(file, timeout=60))


def holds_a_run(project):
    with database(project) as cache, contextlib.suppress(sqlite3.OperationalError):  # No table yet.
        query = "SELECT 1 FROM entries WHERE key LIKE 'run %'"
        return bool(cache.execute(query).fetchall())


def quietly_replace(file, old, new):
    """Edit a file without changing its size or its modification time."""
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size


def test_editing_a_page_runs_only_what_is_new_to_it(project):
    imports = project.root / "imports"
    project.examples(a=">>> 1", b=">>> 2")
    project.edit("lib/lib/__init__.py", "def a", f"open({str(imports)!r}, 'a').write('x')\ndef a")
    project.page("COPY-FROM: lib.a\n\n.. api-mapping:: lib.a lib.b")
    assert ran(project.build().passes()) == ["lib.a"]
    project.page("New words.\n\nCOPY-FROM: lib.a\n\n.. api-mapping:: lib.a lib.b")
    assert (ran(project.build().passes()), imports.read_text()) == ([], "x")
    project.page("COPY-FROM: lib.a\n\nCOPY-FROM: lib.b")
    assert ran(project.build().passes()) == ["lib.b"]


def in_new_environment(root, helper_version="1.0"):
    """Return a project whose library is in a new virtual environment, and its site-packages."""
    project = Project(root).conf(libraries={"lib": {"python": "../env/bin/python"}})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / "env"], check=True)
    [site] = (root / "env").glob("lib/*/site-packages")
    project.write(site / "lib/__init__.py", "import helper\n" + function("f", ">>> helper.X\n1"))
    project.write(site / "helper.py", "X = 1\n")
    project.write(site / f"helper-{helper_version}.dist-info/METADATA", "Name: helper\n")
    project.page("COPY-FROM: lib.f")
    return project, site


@pytest.mark.parametrize(("version", "runs"), [("1.0", []), ("1.1", ["lib.f"])])
def test_a_restored_cache_serves_the_same_install_in_another_folder(tmp_path, version, runs):
    first, _ = in_new_environment(tmp_path / "first")
    first.build().passes()
    second, site = in_new_environment(tmp_path / "second", version)
    shutil.copytree(first.root / CACHE, second.root / CACHE)
    build = second.build().passes()
    assert ran(build) == runs
    assert build.report["libraries"][0]["path"] == str(site / "lib")


def test_a_pass_does_not_survive_a_change_to_an_editable_install(tmp_path):
    project, site = in_new_environment(tmp_path)
    (tmp_path / "checkout").mkdir()
    helper = (site / "helper.py").rename(tmp_path / "checkout/helper.py")
    project.write(site / "editable.pth", str(helper.parent))
    project.build().passes()
    quietly_replace(helper, b"1", b"2")
    assert project.build().warnings == ["example-output"]


def test_a_pass_does_not_survive_another_interpreter(tmp_path):
    other = shutil.which(os.environ.get("OLDEST_PYTHON", "no such"))
    if not other:
        pytest.skip("set OLDEST_PYTHON to a Python 3.10")
    project = Project(tmp_path).examples(f=">>> import tomllib")
    project.env["PYTHONPATH"] = "lib"
    project.build().passes()
    assert project.conf(libraries={"lib": {"python": other}}).build().warnings == ["import"]


def test_a_pass_does_not_survive_a_quiet_edit_to_what_it_used(project):
    project.examples(
        own=">>> import lib.code\n>>> lib.code.X\n1",
        beside=">>> import beside\n>>> beside.X\n1",
        off=f">>> import sys; sys.path.append({str(project.root / 'off')!r})\n"
        ">>> import path\n>>> path.X\n1",
        data=">>> open(lib.__path__[0] + '/data.txt').read()\n'X = 1'",
    )
    names = ("lib/lib/code.py", "lib/beside.py", "off/path.py", "lib/lib/data.txt")
    *code, data = (project.write(name, "X = 1") for name in names)
    # Compile bytecode, which Python would go on trusting after a quiet edit.
    compileall.compile_dir(project.root, quiet=1)
    project.build(builder="copyfrom").passes()
    for file in code:
        quietly_replace(file, b"1", b"2")
    assert project.build(builder="copyfrom").statuses() == ["failed"] * 3 + ["passed"]
    quietly_replace(data, b"1", b"2")
    assert project.build(builder="copyfrom").statuses() == ["failed"] * 4


CHILDREN = {
    "spawn": "import multiprocessing as p; p.get_context('spawn').Pool(1).apply(lib.code.f)",
    "forkserver": "import multiprocessing as p; p.get_context('forkserver').Pool(1).apply(lib.code.f)",
    "program": "int(python('import lib.code; print(lib.code.f())'))",
    "grandchild": "int(python('import os, sys; os.system(sys.executable + \" -m lib.code\")'))",
}


@pytest.mark.parametrize("isolation", ["fork", "spawn"])
def test_a_child_process_runs_no_stale_bytecode_and_leaves_none(project, isolation):
    start = (
        ">>> import subprocess, sys, lib.code\n"
        ">>> python = lambda code: subprocess.check_output(\n"
        "...     [sys.executable, '-c', code], cwd=lib.__path__[0] + '/..')\n"
    )
    project.examples(**{name: f"{start}>>> {code}\n1" for name, code in CHILDREN.items()})
    project.conf(libraries={"lib": {"isolation": isolation}})
    source = "def f(): return 1\nif __name__ == '__main__': print(f())"
    file = project.write("lib/lib/code.py", source)
    project.build().passes()
    assert not list(project.root.glob("lib/**/*.pyc"))
    compileall.compile_file(file, quiet=1)
    quietly_replace(file, b"1", b"2")
    assert project.build().warnings == ["example-output"] * len(CHILDREN)


def test_the_standard_library_is_not_compiled_again(project):
    # Where Python is from conda, as in .ci/run, its bytecode has an older ctime than its source.
    project.run([sys.executable, "-c", "import colorsys, stringprep"])
    project.examples(
        f=">>> import sys; seen = []\n"
        ">>> sys.addaudithook(lambda event, what: event == 'compile' and seen.append(what[1]))\n"
        ">>> import colorsys, stringprep\n"
        ">>> [file for file in seen if str(file).endswith('.py')]\n[]"
    )
    project.build().passes()


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_pass_does_not_survive_a_change_to_compiled_code(project):
    def compile_returning(number):
        source = project.write("native.c", f"int value(void) {{ return {number}; }}")
        library = project.root / "lib/lib/native.so"
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)

    project.examples(
        f=">>> import ctypes\n>>> ctypes.CDLL(lib.__path__[0] + '/native.so').value()\n1"
    )
    compile_returning(1)
    project.build().passes()
    compile_returning(2)
    assert project.build().warnings == ["example-output"]


def test_a_pass_does_not_survive_a_module_that_it_looked_for_in_vain(project):
    project.examples(f=">>> import importlib.util as u\n>>> print(u.find_spec('later'))\nNone")
    project.build().passes()
    project.write("lib/later.py", "")
    assert project.build().warnings == ["example-output"]


def test_a_pass_does_not_survive_a_setting_that_bears_on_it(project):
    changes = [
        {"timeout": 30},
        {"memory_mb": 500},
        {"network": True},
        {"capabilities": ["GPU"]},
        {"libraries": {"lib": {"setup": "x = 1"}}},
        {"libraries": {"lib": {"namespace": "empty"}}},
    ]
    project.examples(f=">>> 1\n1\n>>> 2  # doctest: +REQUIRES(env:GPU)").build().passes()
    for settings in changes:  # Each differs from the first build in one setting alone.
        build = project.conf(**settings).build(builder="copyfrom").passes()
        assert ran(build) == ["lib.f"], settings


@pytest.mark.parametrize("lenient", [{"rtol": 0.2}, {"normalize": [("1.1", "1.0")]}], ids=str)
def test_a_recalled_run_is_judged_by_todays_settings(project, lenient):
    project.conf(libraries={"lib": lenient}).examples(f=">>> 1.1\n1.0")
    project.build(builder="copyfrom").passes()
    assert project.conf().build(builder="copyfrom").warnings == ["example-output"]


def test_a_failure_runs_again_unless_it_is_known(project):
    project.conf(baseline="baseline.txt").examples(bad=">>> 1/0", good=">>> 1")
    assert project.build().status == 1
    assert ran(project.build()) == ["lib.bad"]
    project.accept()
    assert ran(project.build().passes()) == []


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_an_interrupted_build_keeps_its_results(project, end):
    hangs = ">>> import os, threading\n>>> if 'HANG' in os.environ: threading.Event().wait()"
    project.env["HANG"] = "1"
    build = project.conf(jobs=2).examples(a=">>> 1", b=hangs).start()
    wait_until(lambda: list((project.root / CACHE).glob("*.sqlite")) and holds_a_run(project))
    build.send_signal(end)
    build.wait()
    del project.env["HANG"]
    assert ran(project.build(builder="copyfrom").passes()) == ["lib.b"]


def stored(folder, **entries):
    """Add entries to the cache in a folder, and return the earlier values of "old" and "new"."""
    cache = Cache(folder, print)
    scope = cache.scope("state", "lib")
    before = scope.get("old"), scope.get("new")
    for key, value in entries.items():
        scope.put(key, value)
    scope.save()
    cache.close()
    return before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-100],
        lambda data: b"no database" * 1000,
        lambda data: data.replace(b"right", b"wrong"),
    ],
    ids=["half", "end", "garbage", "one value"],
)
def test_a_damaged_cache_gives_nothing_wrong_and_heals(tmp_path, damage):
    stored(tmp_path, old="right")
    [file] = tmp_path.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert stored(tmp_path, old="right", new=1) in (("right", None), (None, None))
    assert stored(tmp_path) == ("right", 1)


@linux_only
def test_a_full_disk_leaves_the_cache_as_it_was(tmp_path):
    import resource

    stored(tmp_path, old=1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        found = stored(tmp_path, new="x" * 100_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert found == stored(tmp_path) == (1, None)


def test_a_cache_that_cannot_be_written_is_done_without(project):
    project.write("file", "")
    build = project.conf(cache_dir="../file/cache").examples(f=">>> 1", g=">>> 1/0").build()
    assert (build.statuses(), build.warnings) == (["passed", "failed"], ["example-error"])


def test_a_locked_cache_is_waited_for_once_and_done_without(project):
    impatient = "from sphinx_copyfrom.library.cache import database; database.LOCK_SECONDS = 0.1"
    project.conf(extra=impatient).examples(f=">>> 1", g=">>> 2").build(builder="copyfrom")
    with database(project) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        build = project.build(builder="copyfrom").passes()
    assert (build.stdout.count("is still locked"), ran(build)) == (1, ["lib.f", "lib.g"])
    assert ran(project.build(builder="copyfrom").passes()) == []


@pytest.mark.parametrize("folder", ["lib", "stubs"])
def test_a_pass_does_not_survive_a_change_to_stubs(project, folder):
    project.conf(extra="sys.path.append(os.path.abspath('../stubs'))")
    project.library("def f(*args, **kwargs): pass\ndef g(a): pass")
    stub = project.write(f"{folder}/lib-stubs/__init__.pyi", "def f(a): ...")
    project.page(".. api-mapping:: lib.f lib.g\n\n   - a -> a")
    project.build(builder="copyfrom").passes()
    quietly_replace(stub, b"(a)", b"(b)")
    assert project.build(builder="copyfrom").warnings == ["mapping"]


def test_the_cache_gives_no_source_away(project):
    project.library(function("f", ">>> f()", "secret_word = 1"))
    project.page("COPY-FROM: lib.f")
    project.build(builder="copyfrom").passes()
    with database(project) as cache:
        values = b"".join(value for (value,) in cache.execute("SELECT value FROM entries"))
    assert b"secret_word" not in values
    assert b"lib/__init__.py" in values


def test_two_builds_share_a_cache_at_once(tmp_path):
    projects = []
    for value in (1, 2):  # The same library, over a helper that differs.
        project = Project(tmp_path / str(value)).conf(cache_dir=str(tmp_path / "cache"))
        project.examples(**{f"f{n}": ">>> import helper\n>>> helper.X\n1" for n in range(30)})
        project.write("lib/helper.py", f"X = {value}")
        projects.append(project)
    for _ in range(2):
        assert [build.wait() for build in [project.start() for project in projects]] == [0, 1]
    assert set(projects[1].build().statuses()) == {"failed"}


def test_the_cache_does_not_grow_without_bound(project):
    sizes = []
    for number in range(SCOPES_PER_LIBRARY + 4):
        project.examples(f=f">>> x = '{str(number) * 50_000}'").build(builder="copyfrom").passes()
        sizes.append(sum(file.stat().st_size for file in (project.root / CACHE).iterdir()))
    assert sizes[-1] < sizes[SCOPES_PER_LIBRARY - 1] + 25_000


def test_the_version_is_found_by_the_list_of_files_without_looking_for_each(project):
    project.examples(f=">>> 1\n1")
    project.write("lib/other_name-7.1.dist-info/METADATA", "Name: other-name\nVersion: 7.1\n")
    project.write("lib/other_name-7.1.dist-info/RECORD", "lib/__init__.py,,\nlisted-only.txt,,\n")
    build = project.build(builder="copyfrom").passes()
    assert [library["version"] for library in build.report["libraries"]] == ["7.1"]
    [cache] = project.root.glob("doctrees/copyfrom/*.sqlite")
    assert b"listed-only.txt" not in cache.read_bytes()


@linux_only
def test_a_build_asks_only_once_what_the_cache_cannot_keep(project):
    asked = project.root / "asked"
    project.library(
        "import os, subprocess, sys\nsubprocess.run([sys.executable, '-I', '-c', ''])\n"
        f"os.register_at_fork(after_in_child=lambda: open({str(asked)!r}, 'a').write('x'))"
    )
    project.conf(check_examples=True, jobs=1, extra="suppress_warnings = ['toc']").page("")
    for number in range(20):  # The pages are alike, and so share one run.
        project.page(">>> import lib", f"p{number}.rst")
    assert project.build(builder="copyfrom").passes().statuses() == ["passed"] * 20
    assert len(asked.read_text()) < 10
