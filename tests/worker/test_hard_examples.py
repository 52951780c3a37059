"""Examples that misbehave harm neither the build nor each other, and leave nothing behind."""

import contextlib
import ctypes
import http.server
import os
import select
import signal
import textwrap
import threading
from pathlib import Path

import pytest

from ..support.project import Project, function, linux_only

pytestmark = [linux_only, pytest.mark.oldest]

HANGER = "[sys.executable, '-c', 'import signal; signal.pause()']"
PIDFD_OPEN = 434
SOON = "# doctest: +TIMEOUT(1)\n"

#: Code, the status or the kind of finding, and what the message says.
CASES = {
    "memory": ("x = []\nwhile True: x.append(b'x' * 10**7)", "example-crash", "copyfrom_memory_mb"),
    "child_memory": ("subprocess.run([sys.executable, '-c', 'import signal; x = b\"x\" * 10**9; signal.pause()'])", "example-crash", "memory limit"),
    "endless_print": ("while True: print('x' * 1000)", "example-crash", "output limit"),
    "endless_stderr": ("while True: os.write(2, b'x' * 10**5)", "example-crash", "output limit"),
    "stdin": ("input()", "example-error", "no standard input"),
    "c_output": ("ctypes.CDLL(None).puts(b'from C')\n1 / 0", "example-error", "| from C"),
    "child_output": ("os.system('echo from child')\n1 / 0", "example-error", "| from child"),
    "thread": ("threading.Thread(target=threading.Event().wait).start()", "passed", ""),
    "process": (f"subprocess.Popen({HANGER})", "passed", ""),
    "daemon": (f"if not os.fork():\n    subprocess.Popen({HANGER}, start_new_session=True)", "passed", ""),
    "pool": ("def twice(x): return 2 * x\nassert multiprocessing.get_context('fork').Pool(2).map(twice, [1]) == [2]", "passed", ""),
    "spawned_pool": ("import multiprocessing as mp\ndef twice(x): return 2 * x\nif __name__ == '__main__':\n    assert mp.get_context('spawn').Pool(1).map(twice, [1]) == [2]", "passed", ""),
    "deaf": (SOON + "for s in (signal.SIGTERM, signal.SIGINT, signal.SIGALRM): signal.signal(s, signal.SIG_IGN)\nsignal.pause()", "example-timeout", "signal.pause()"),
    "stops_itself": (SOON + "os.kill(os.getpid(), signal.SIGSTOP)", "example-timeout", "1 s"),
    "exits": ("sys.exit(0)", "example-crash", "exited early"),
    "exits_hard": ("os._exit(0)", "example-crash", "status 0"),
    "interrupts": ("raise KeyboardInterrupt", "example-error", "KeyboardInterrupt"),
    "kills_its_group": ("os.killpg(0, signal.SIGKILL)", "example-crash", "SIGKILL"),
    "kills_its_parent": ("os.kill(os.getppid(), signal.SIGKILL)\nsignal.pause()", "example-crash", "watching"),
    "closes_files": ("os.closerange(0, 100)", "example-crash", "exited early"),
    "recursion": ("def f(): f()\nf()", "example-error", "RecursionError"),
    "changes_globals": ("os.chdir('/')\nos.environ['LEAK'] = '1'\nsys.stdout.close()\nsys.stdout = None\nimport builtins\nbuiltins.leak = 1", "passed", ""),
    "locks_its_files": ("os.makedirs('a/b')\nopen(os.path.expanduser('~/x'), 'w')\nos.chmod('a', 0)", "passed", ""),
    "finds_all_clean": ("assert 'LEAK' not in os.environ and 'leak' not in dir(__builtins__)\nassert not os.listdir() + os.listdir(os.environ['HOME'])", "passed", ""),
}  # fmt: skip
IMPORTS = "import ctypes, multiprocessing, os, signal, subprocess, sys, threading\n"


def script(code):
    return f"```python\n{code}\n```"


@pytest.mark.parametrize("isolation", ["fork", "spawn"])
def test_each_gets_its_verdict_and_nothing_is_left(project, isolation):
    project.conf(memory_mb=200, libraries={"lib": {"isolation": isolation, "setup": IMPORTS}})
    build = project.examples(**{name: script(case[0]) for name, case in CASES.items()}).build()
    findings = {finding["ref"]: finding for finding in build.findings}
    for name, (_, verdict, says) in CASES.items():
        finding = findings.get(f"lib.{name}")
        outcome = finding["kind"] if finding else build.examples[f"lib.{name}"]["status"]
        assert (name, outcome) == (name, verdict), finding
        assert finding is None or says in finding["message"]
    project.assert_nothing_is_left()


def test_what_an_example_starts_is_gone_before_the_next_runs(project):
    note = project.root / "pid"
    note.touch()
    example = f"""
        >>> [pid for pid in open({str(note)!r}).read().split() if os.path.exists('/proc/' + pid)]
        []
        >>> p = subprocess.Popen({HANGER}, start_new_session=True)
        >>> print(p.pid, file=open({str(note)!r}, 'a'), flush=True)
        """
    project.conf(jobs=1, libraries={"lib": {"setup": IMPORTS}}, writable=[str(note)])
    project.examples(a=example, b=example + ">>> 'equal code would share one run'")
    assert project.build().passes().statuses() == ["passed", "passed"]
    assert len(note.read_text().split()) == 2


def test_a_build_that_ignores_ctrl_c_gives_the_same_verdicts(project):
    project.conf(extra="import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)")
    example = ">>> import signal\n>>> signal.raise_signal(signal.SIGINT)\n"
    project.examples(f=example + "Traceback (most recent call last):\nKeyboardInterrupt")
    assert project.build().passes().statuses() == ["passed"]


def test_the_rest_still_run_when_the_librarys_process_dies(project):
    killer = ">>> if os.getpid() != PID: os.kill(PID, 9); signal.pause()\n"
    killer += ">>> # doctest: +TIMEOUT(99)\n>>> 1"  # The longest limit runs first.
    project.conf(jobs=1).examples(
        a=">>> 1\n1", b=killer, c=">>> os.getpid() != PID\nTrue", d=">>> 1\n2"
    )
    project.edit("lib/lib/__init__.py", "def a(", "import os, signal\nPID = os.getpid()\ndef a(")
    assert project.build().statuses() == ["passed", "passed", "passed", "failed"]
    project.assert_nothing_is_left()


@pytest.mark.parametrize("harm", ["os.abort()", "signal.pause()"])
def test_what_fails_only_when_forked_passes_in_a_fresh_interpreter(project, harm):
    example = function("f", f">>> {SOON}>>> if os.getpid() != PID: {harm}")
    project.library(f"import os, signal\nPID = os.getpid()\n{example}")
    project.page("COPY-FROM: lib.f")
    assert project.build().passes().statuses() == ["passed"]


def wait_for(descriptor):
    try:
        assert select.select([descriptor], [], [], 120)[0], "waited in vain"
    finally:
        os.close(descriptor)


def wait_for_the_end_of(project):
    """Block on each process that has the project's environment, until it has exited."""
    for environ in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if f"TMPDIR={project.tmp}".encode() in environ.read_bytes():
                # Not every build of Python has os.pidfd_open. It fails if the process has gone.
                handle = ctypes.CDLL(None).syscall(PIDFD_OPEN, int(environ.parent.name), 0)
                if handle >= 0:
                    wait_for(handle)
    assert project.processes() == []


@pytest.mark.parametrize("isolation", ["fork", "spawn"])
@pytest.mark.parametrize("stage", ["import", "example"])
@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_ending_the_build_ends_all_that_it_started(project, end, stage, isolation):
    started = project.root / "started"
    os.mkfifo(started)
    hang = (
        f"import signal, subprocess, sys; subprocess.Popen({HANGER}, start_new_session=True); "
        f"open({str(started)!r}, 'wb', 0).write(b'!'); signal.pause()"
    )
    project.conf(libraries={"lib": {"isolation": isolation}}, writable=[str(started)])
    project.examples(f=f">>> {hang}")
    if stage == "import":
        project.library(hang)
    listener = os.open(started, os.O_RDWR)
    build = project.start()
    wait_for(listener)
    build.send_signal(end)
    assert build.wait(60) != 0
    wait_for_the_end_of(project)
    assert not list(project.tmp.glob("copyfrom-*"))


def test_an_interrupt_while_pages_are_read_waits_for_no_library(project):
    """Sphinx tells no extension of it, and by then enough names are known to be asked about."""
    project.examples(**{f"f{n}": ">>> 1" for n in range(150)}).page("Last.", "last.rst")
    project.library("import signal; signal.pause()")
    interrupt = "lambda app, name, text: name == 'last' and signal.raise_signal(signal.SIGINT)"
    project.conf(extra=f"import signal\ndef setup(app): app.connect('source-read', {interrupt})")
    assert project.start().wait(60) != 0
    wait_for_the_end_of(project)
    assert not list(project.tmp.glob("copyfrom-*"))


def test_an_interrupt_as_a_thread_starts_ends_the_build(project):
    interrupt = """
        import signal, threading
        def start(thread):
            threading.Thread.start(thread)
            signal.raise_signal(signal.SIGINT)
        threading.Timer.start = start
    """
    project.conf(extra=textwrap.dedent(interrupt)).examples(f=">>> 1")
    assert project.start().wait(60) != 0
    wait_for_the_end_of(project)


class Hello(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits += 1
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def test_the_network_is_off_until_it_is_switched_on(tmp_path):
    with http.server.HTTPServer(("127.0.0.1", 0), Hello) as server:
        server.visits = 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        get = ">>> from http.client import HTTPConnection\n>>> c = HTTPConnection({!r}, {})\n"
        get += ">>> c.request('GET', '/')\n>>> c.getresponse().status\n204"
        project = Project(tmp_path).examples(
            by_address=get.format("127.0.0.1", server.server_port),
            by_name=get.format("localhost", server.server_port),
            local=">>> import asyncio\n>>> asyncio.run(asyncio.sleep(0, 1))\n1",
        )
        build = project.build()
        assert (build.warnings, server.visits) == (["example-network"], 0)
        assert build.statuses() == ["skipped", "skipped", "passed"]
        assert f"127.0.0.1:{server.server_port}" in build.stderr
        assert "copyfrom_network" in build.stderr
        project.build("-D", "copyfrom_network=1").passes()
        assert server.visits == 2
        connect = f">>> __import__('socket').create_connection({server.server_address})"
        project.conf(check_examples=True).page(f"{connect}\n\nOnce more:\n\n{connect}")
        build = project.build(builder="copyfrom")
        assert (build.warnings, build.finding["line"]) == (["example-network"], 4)
        # A baseline may name each statement that needs it.
        entry = f"example-network | index | index | {connect[4:]} | 2\n"
        project.write("docs/known.txt", "sphinx-copyfrom baseline 1\n" + entry)
        project.build("-D", "copyfrom_baseline=known.txt", builder="copyfrom").passes()
        server.shutdown()


def test_spawn_needs_nothing_that_only_posix_has(project):
    site = project.write(
        "site/sitecustomize.py",
        """
        import os, socket, subprocess, sys
        for name in ("fcntl", "resource", "pwd", "grp", "termios", "pty"):
            sys.modules[name] = None
        del os.fork, socket.send_fds, socket.recv_fds
        """,
    )
    project.env["PYTHONPATH"] = str(site.parent)
    project.conf(libraries={"lib": {"isolation": "spawn"}})
    project.examples(
        f=">>> import os, sys\n>>> hasattr(os, 'fork'), sys.modules['fcntl']\n(False, None)"
    )
    assert project.build().passes().statuses() == ["passed"]
