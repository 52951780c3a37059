"""Examples change no file and reach no socket. Each target is one that the test has made."""

import contextlib
import os
import socket
import sys
import tempfile
import uuid

import pytest

from measurements import untouched
from sphinx_copyfrom.worker.containment import landlock

from ..support.project import ROOT, linux_only

pytestmark = linux_only
WITHOUT_LANDLOCK = [sys.executable, str(ROOT / "tests/support/without_landlock.py")]
_IMPORTS = ">>> import ctypes, os, pathlib, shutil, socket, sqlite3, subprocess, sys\n"
#: Ways to change the file ``p``.
BY_PYTHON = {
    "write": "open(p, 'w')",
    "append": "os.open(p, os.O_WRONLY | os.O_APPEND)",
    "remove": "os.remove(p)",
    "truncate": "os.truncate(p, 0)",
    "move": "os.rename(p, p + '.old')",
    "tree": "shutil.rmtree(os.path.dirname(p))",
    "mode": "os.chmod(p, 0)",
    "time": "os.utime(p, (0, 0))",
    "beside": "pathlib.Path(p + '.new').touch()",
    "database": "sqlite3.connect(p + '.db')",
    "symlink": "os.symlink(p, 'link'); open('link', 'w')",
    "hard_link": "os.link(p, p + '.twin')",
    "child": "subprocess.run([sys.executable, '-c', f'open({p!r}, \"w\")'], check=True)",
}
UNSEEN_BY_PYTHON = {
    "shell": "_ = os.system(f'echo gone > {p}')",
    "program": "_ = subprocess.run(['rm', p])",
    "compiled": "_ = ctypes.CDLL(None).truncate(p.encode(), ctypes.c_long(0))",
}


def needs_landlock(version):
    return pytest.mark.skipif(landlock.version() < version, reason=f"needs Landlock {version}")


def attempt(project, ways, **settings):
    """Build a page that tries each way. Return the build, and the ways that changed their file."""
    files = {name: project.write(f"data/{name}/file", "precious") for name in ways}

    def state(file):
        return file.parent.exists() and [(f, f.stat().st_ctime_ns) for f in file.parent.iterdir()]

    before = {name: state(file) for name, file in files.items()}
    pages = {n: f"{_IMPORTS}>>> p = {str(files[n])!r}\n>>> {code}" for n, code in ways.items()}
    build = project.conf(**settings).examples(**pages).build(builder="copyfrom")
    return build, {name for name, file in files.items() if state(file) != before[name]}


@pytest.mark.by_python
@pytest.mark.parametrize("prefix", [[], WITHOUT_LANDLOCK], ids=["kernel", "fallback"])
def test_refused_writes_are_skipped_under_one_finding(project, prefix):
    project.prefix = prefix
    build, changed = attempt(project, BY_PYTHON)
    assert changed == set()
    assert set(build.statuses()) == {"skipped"}
    assert build.warnings == ["example-write"]
    assert "copyfrom_writable" in build.finding["message"]
    is_whole = not prefix and landlock.version() >= landlock.UNIX_SOCKETS_SINCE
    assert ("The kernel cannot contain" in build.stdout) != is_whole


@needs_landlock(landlock.FILES_SINCE)
@pytest.mark.parametrize("isolation", ["fork", "spawn"])
def test_the_kernel_stops_programs_and_compiled_code(project, isolation):
    libraries = {"lib": {"isolation": isolation}}
    assert attempt(project, UNSEEN_BY_PYTHON, libraries=libraries)[1] == set()


def test_without_the_kernel_programs_get_through_and_the_last_lines_say_so(project):
    project.prefix = WITHOUT_LANDLOCK
    build, changed = attempt(project, UNSEEN_BY_PYTHON)
    assert changed == set(UNSEEN_BY_PYTHON)
    assert "could still change files" in build.stdout


def test_a_writable_folder_may_be_changed_in_each_way(project):
    ways = {**BY_PYTHON, **UNSEEN_BY_PYTHON}
    build, changed = attempt(project, ways, writable=["../data"])
    # These two open their file, and write nothing.
    assert changed >= ways.keys() - {"append", "database"}
    assert "example-write" not in build.warnings


def test_the_import_of_the_library_is_not_contained(project):
    note = project.root / "imported"
    project.examples(f=">>> 1\n1")
    project.edit("lib/lib/__init__.py", "def f", f"open({str(note)!r}, 'w').close()\ndef f")
    project.build(builder="copyfrom").passes()
    assert note.exists()


def test_the_temporary_folder_stays_writable_unless_the_project_is_in_it(project):
    file = project.tmp / "shared.txt"
    project.examples(f=f">>> open({str(file)!r}, 'w').close()").build(builder="copyfrom").passes()
    file.unlink()
    project.env["TMPDIR"] = str(project.root.parent)
    project.examples(f=f">>> open({str(project.root / 'new')!r}, 'w').close()")
    assert project.build(builder="copyfrom").warnings == ["example-write"]


@pytest.fixture
def listeners():
    """A TCP port of this machine, a Unix socket and an abstract one, by their addresses."""
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        wanted = {
            "tcp": (socket.AF_INET, ("127.0.0.1", 0)),
            "unix": (socket.AF_UNIX, os.path.join(folder, "service")),
            "abstract": (socket.AF_UNIX, f"\0{uuid.uuid4()}"),
        }
        servers = {}
        for name, (family, address) in wanted.items():
            servers[name] = server = stack.enter_context(socket.socket(family))
            server.bind(address)
            server.listen()
            server.setblocking(False)
        yield servers


def reached(project, listeners, is_watched, **settings):
    """Build a page that connects to each listener. Return the build, and those that it reached."""
    pages = {}
    for name, server in listeners.items():
        code = (
            f"import socket; socket.socket({server.family.value}).connect({server.getsockname()!r})"
        )
        # With -I, a Python does not load our guard.
        unwatched = f"_ = subprocess.run([sys.executable, '-I', '-c', {code!r}])"
        pages[name] = f"{_IMPORTS}>>> {code if is_watched else unwatched}"
    build = project.conf(**settings).examples(**pages).build(builder="copyfrom")
    found = set()
    for name, server in listeners.items():
        with contextlib.suppress(BlockingIOError):
            server.accept()[0].close()
            found.add(name)
    return build, found


@pytest.mark.parametrize("prefix", [[], WITHOUT_LANDLOCK], ids=["kernel", "fallback"])
def test_refused_connections_are_skipped_under_one_finding(project, listeners, prefix):
    project.prefix = prefix
    build, found = reached(project, listeners, True)
    assert (found, build.warnings) == (set(), ["example-network"])
    assert set(build.statuses()) == {"skipped"}


def test_the_kernel_stops_the_connections_that_its_version_knows(project, listeners):
    since = {"tcp": landlock.TCP_SINCE, "abstract": 6, "unix": landlock.UNIX_SOCKETS_SINCE}
    too_new = {name for name, version in since.items() if landlock.version() < version}
    assert reached(project, listeners, False)[1] == too_new


def test_loopback_allows_this_machine(project, listeners):
    build, found = reached(project, listeners, True, network="loopback")
    assert found == set(listeners)
    build.passes()


def test_loopback_refuses_other_names_as_a_machine_without_a_network_does(project):
    # The audit event stands for a look-up, and sends nothing.
    probe = """
    >>> import socket, sys
    >>> try: sys.audit("socket.getaddrinfo", "docs.invalid", 80, 0, 0, 0)
    ... except socket.gaierror: print("offline")
    offline
    """
    project.conf(network="loopback").examples(f=probe).build(builder="copyfrom").passes()


def test_pip_install_changes_no_file(tmp_path):
    changed, output = untouched.pip_install(tmp_path / "contained")
    assert changed == []
    assert ": example-write " in output
    changed, _ = untouched.pip_install(tmp_path / "allowed", may_write=True)
    assert [path for path in changed if path.endswith("toy.py")]


def test_an_unreadable_folder_and_a_home_that_cannot_be_made_get_one_line_each(project):
    project.write("README.md", "```pycon\n>>> 1\n2\n```\n")
    locked = project.write("locked/notes.md", "").parent
    (project.root / "docs/conf.py").unlink()
    project.env.update(HOME=str(locked / "home"), XDG_CACHE_HOME="")
    if os.geteuid() == 0:  # Nothing is locked for root, unless it gives up these rights.
        project.prefix = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    locked.chmod(0)
    done = project.cli("check", ".")
    locked.chmod(0o700)
    assert done.returncode == 1 and "README.md:2" in done.stdout
    assert "locked was not checked, since it cannot be read" in done.stdout
    assert "this user has no home folder" in done.stderr
