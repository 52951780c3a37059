"""Hold each example's verdict against the one that it gets alone, in a fresh interpreter.

python -m measurements.fresh_verdicts [generated] [networkx] [paddle] [--count N] [--seed N]

The imports of the generated libraries keep state. Their pages are judged a second time by
``doctest`` itself, each in a new Python with a new home folder. Real examples are judged a second
time with ``"isolation": "spawn"``, which shares no process.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from tests.support.paddle_site import expected
from tests.support.project import Project, offline

from .rerun import NETWORKX, working_tree

_PAGES_OF_A_LIBRARY = 5


class State(NamedTuple):
    #: What the module does as it is imported.
    code: str
    #: An expression that uses that state, and mostly changes it. ``m`` is the module.
    use: str


STATES = {
    "seed": State("import random; random.seed(7)", "m.random.randrange(10**6)"),
    "generator": State("import random; R = random.Random(3)", "m.R.randrange(10**6)"),
    "counter": State("import itertools; C = itertools.count()", "next(m.C)"),
    "pool": State(
        "from concurrent.futures import ThreadPoolExecutor\n"
        "POOL = ThreadPoolExecutor(1); POOL.submit(int).result()",
        "m.POOL.submit(int, '3').result(timeout=5)",
    ),
    "thread": State(
        "import threading\n"
        "T = threading.Thread(target=threading.Event().wait, daemon=True); T.start()",
        "m.T.is_alive()",
    ),
    "process id": State("import os; PID = os.getpid()", "m.PID == m.os.getpid()"),
    "home": State(
        "import pathlib; RC = pathlib.Path.home() / '.rc'",
        "(m.RC.exists(), m.RC.write_text('x'))",
    ),
    "written home": State(
        "import pathlib; LOG = pathlib.Path.home() / 'log'; LOG.write_text('a')",
        "(m.LOG.read_text(), m.LOG.write_text('b'))",
    ),
    "working folder": State(
        "import pathlib; BASE = pathlib.Path.cwd()",
        "(m.pathlib.Path('f').write_text('x'), (m.BASE / 'f').exists())",
    ),
    "temporary folder": State(
        "import os, tempfile; TMP = tempfile.mkdtemp()",
        "(m.os.listdir(m.TMP), m.os.mkdir(m.TMP + '/d'))",
    ),
    "open file": State(
        "import tempfile; F = tempfile.TemporaryFile(buffering=0)", "(m.F.write(b'ab'), m.F.tell())"
    ),
    "pipe": State(
        "import os; OUT, IN = os.pipe(); os.write(IN, b'abcdefghij')", "m.os.read(m.OUT, 1)"
    ),
    "database": State(
        "import sqlite3; DB = sqlite3.connect('db', isolation_level=None)\n"
        "DB.execute('create table t(x)')",
        "m.DB.execute('insert into t values (1)').lastrowid",
    ),
    "lock": State("import threading; LOCK = threading.Lock()", "m.LOCK.acquire(False)"),
    "shared lock": State(
        "import multiprocessing; SHARED = multiprocessing.Lock()", "m.SHARED.acquire(False)"
    ),
    "shared memory": State(
        "import mmap; MAP = mmap.mmap(-1, 8)", "(m.MAP[0], m.MAP.write_byte(9))"
    ),
    "warning once": State(
        "import warnings\n"
        "def warned():\n"
        "    with warnings.catch_warnings(record=True) as caught:\n"
        "        warnings.warn('once')\n"
        "    return len(caught)\n"
        "warnings.filterwarnings('ignore', 'once')",
        "m.warned()",
    ),
    "variable": State(
        "import os; os.environ['MODE'] = os.environ.get('MODE', '') + 'x'", "m.os.environ['MODE']"
    ),
    "fork handler": State(
        "import os; FORKS = []; os.register_at_fork(after_in_child=lambda: FORKS.append(1))",
        "m.FORKS",
    ),
}


def _alone(project, *arguments):
    """Run Python as a reader would, in a new home folder."""
    with tempfile.TemporaryDirectory() as home:
        env = {**os.environ, "HOME": home, "TMPDIR": home, "PYTHONPATH": str(project.root / "lib")}
        command = [sys.executable, "-B", *arguments]
        return subprocess.run(command, cwd=home, env=env, capture_output=True, text=True)


def _write_library(project, name, kinds, chance):
    """Write a library and its pages, of which some show a wrong value. Return their names."""
    module = chance.choice([name, f"{name}.part"])
    project.library("", name)
    file = f"{name}/__init__" if module == name else f"{name}/part"
    project.write(f"lib/{file}.py", "\n".join(STATES[kind].code for kind in kinds))
    uses = [STATES[kind].use for kind in kinds]
    script = "\n".join([f"import {module} as m", *(f"print(repr({use}))" for use in uses)])
    values = _alone(project, "-c", script).stdout.splitlines()
    assert len(values) == len(uses), script
    for number in range(_PAGES_OF_A_LIBRARY):
        wrong = chance.randrange(3 * len(uses))
        shown = [f"[{value}]" if n == wrong else value for n, value in enumerate(values)]
        steps = (f">>> {use}\n{value}" for use, value in zip(uses, shown, strict=True))
        text = "\n".join([f">>> import {module} as m", f">>> page = {number}", *steps])
        project.page(text, f"{name}_{number}.rst")
    return [f"{name}_{number}" for number in range(_PAGES_OF_A_LIBRARY)]


def generated(project, count, seed):
    chance, ours, fresh = random.Random(seed), {}, {}
    for first in range(0, count, len(STATES)):
        numbers = range(first, min(count, first + len(STATES)))
        site = _generated_site(Project(project.root / str(first)), numbers, chance)
        ours, fresh = ours | site[0], fresh | site[1]
    return ours, fresh


def _generated_site(project, numbers, chance):
    project.conf(check_examples=True).page("")
    kinds, pages = list(STATES), []
    for number in numbers:
        # Each kind has its turn, and is then mixed with others.
        own = {kinds[number % len(kinds)], *chance.sample(kinds, chance.randrange(3))}
        pages += _write_library(project, f"state{number}", sorted(own), chance)

    def by_doctest(page):
        done = _alone(project, "-m", "doctest", project.root / f"docs/{page}.rst")
        return "failed" if done.returncode else "passed"

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        fresh = dict(zip(pages, pool.map(by_doctest, pages), strict=True))
    entries = project.build(builder="copyfrom").report["examples"]
    return {entry["page"]: entry["status"] for entry in entries}, fresh


def _with_and_without_forks(project, extension, library, keys, names):
    project.prefix = offline()
    project.page("\n\n".join(f"COPY-FROM: {name}" for name in names))
    for isolation in ("fork", "spawn"):
        project.conf([extension], libraries={library: {**keys, "isolation": isolation}})
        examples = project.build(builder="copyfrom", doctrees=isolation).examples
        yield {ref: entry["status"] for ref, entry in examples.items()}


def _sample(names, count, seed):
    return random.Random(seed).sample(sorted(set(names)), min(count, len(set(names))))


def networkx(project, count, seed):
    tree, names = working_tree(NETWORKX, project.root)
    tree.rename(project.root / "lib")
    keys, names = {"setup": NETWORKX.setup}, _sample(names, count, seed)
    return _with_and_without_forks(project, "sphinx_copyfrom", "networkx", keys, names)


def paddle(project, count, seed):
    names = _sample([r["ref"] for r in expected("examples") if r["lookup"] == "found"], count, seed)
    return _with_and_without_forks(project, "sphinx_copyfrom.paddle", "paddle", {}, names)


SUBJECTS = {"generated": (generated, 300), "networkx": (networkx, 10**6), "paddle": (paddle, 500)}


def measure(subject, folder, count=None, seed=1):
    """Return the verdicts of fresh interpreters, and ours where they differ."""
    judge, whole = SUBJECTS[subject]
    ours, fresh = judge(Project(Path(folder)), count or whole, seed)
    return fresh, {name: ours.get(name) for name in fresh if ours.get(name) != fresh[name]}


def main():
    parser = argparse.ArgumentParser(prog="python -m measurements.fresh_verdicts")
    parser.add_argument("subjects", nargs="*", default=list(SUBJECTS))
    parser.add_argument("--count", type=int, help="of libraries or examples")
    parser.add_argument("--seed", type=int, default=1)
    given, any_differs = parser.parse_args(), False
    for subject in given.subjects:
        with tempfile.TemporaryDirectory() as folder:
            fresh, differing = measure(subject, folder, given.count, given.seed)
        failed = list(fresh.values()).count("failed")
        print(
            f"{subject}: {len(fresh)} verdicts ({failed} failed), of which {len(differing)} differ."
        )
        for name, status in differing.items():
            print(f"  {name}: {status}, and {fresh[name]} alone")
        any_differs |= bool(differing)
    return any_differs


if __name__ == "__main__":
    sys.exit(main())
