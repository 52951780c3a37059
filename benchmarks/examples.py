"""How fast examples run."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor

from sphinx_copyfrom.checks.examples.markers.model import ExampleRequest
from sphinx_copyfrom.engine.step import judge
from sphinx_copyfrom.examples.planning import plan_of
from sphinx_copyfrom.examples.session import Session
from sphinx_copyfrom.examples.sources.selection import Examples, Reference, parse_reference
from sphinx_copyfrom.library.description import Detail
from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.findings import NOWHERE
from sphinx_copyfrom.model.settings import read_settings
from sphinx_copyfrom.paddle.defaults import with_defaults
from sphinx_copyfrom.plugins import all_checks
from tests.support.paddle_site import expected
from tests.support.project import ROOT, function

from .measure import IN_BARE_FORKS, ONE_THREAD, Row, report, sphinx_build, timed

_BARE_FORKS = """
import os, sys, time, paddle
for count in sys.stdin:
    start = time.perf_counter()
    for _ in range(int(count)):
        os.waitpid(os.fork() or os._exit(0), 0)
    print(time.perf_counter() - start, flush=True)
"""
_DOCTEST_IN_FORKS = """
import doctest, json, sys, numpy as np
texts = json.load(sys.stdin)
tests = [doctest.DocTestParser().get_doctest(text, {"np": np}, "", None, 0) for text in texts]
in_bare_forks(doctest.DocTestRunner().run, tests)
"""


def _settings(folder, jobs):
    values = {"copyfrom_jobs": jobs, "copyfrom_cache_dir": tempfile.mkdtemp(dir=folder)}
    return read_settings(with_defaults(values), folder)


def _real_examples():
    return [row["ref"] for row in expected("examples") if row["lookup"] == "found"]


def _check_cold(refs, folder, jobs):
    def work():
        with Libraries(_settings(folder, jobs)) as libraries:
            judge([ExampleRequest(NOWHERE, ref) for ref in refs], all_checks(), libraries)

    return timed(work)


def against_fresh_interpreters(folder, repeat):
    for start in (0, 1, 4):
        yield _an_eighth(folder, repeat, start)


def _an_eighth(folder, repeat, start):
    refs = _real_examples()[start::8]
    scripts = []
    with Libraries(_settings(folder, 2)) as libraries:
        paddle, references = libraries.of("paddle"), [parse_reference(ref) for ref in refs]
        described = libraries.describe([each.name for each in references], Detail.DOCSTRING)
        for each in references:
            selection = Examples(described[each.name].text).select(each)
            plan = plan_of(Session.of(described[each.name], selection, paddle), libraries.settings)
            if plan.task.statements:  # One that is skipped gets no interpreter on either side.
                scripts.append(
                    "\n".join([paddle.settings.setup, *(s.source for s in plan.task.statements)])
                )

    def run(script):
        with tempfile.TemporaryDirectory(dir=folder) as home:
            with open(f"{home}/example.py", "w", encoding="utf-8") as file:
                file.write(script)
            environment = {**os.environ, "HOME": home, "OMP_NUM_THREADS": "1"}
            command = [sys.executable, "example.py"]
            subprocess.run(command, cwd=home, env=environment, capture_output=True)

    with ThreadPoolExecutor(2) as pool:
        theirs = timed(lambda: list(pool.map(run, scripts)))
    ours = min(_check_cold(refs, folder, 2) for _ in range(repeat))
    work = f"every eighth real example from number {start + 1} ({len(scripts)} that run), cold"
    return Row(work, ours, theirs, "a fresh interpreter each", faster=15)


def against_a_bare_fork(folder, repeat):
    count, ours, theirs = 25, [], []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with (
        Libraries(_settings(folder, 1)) as libraries,
        subprocess.Popen([sys.executable, "-c", _BARE_FORKS], text=True, **pipes) as bare,
    ):
        paddle = libraries.of("paddle")
        found = paddle.describe(["paddle"], Detail.DOCSTRING)["paddle"]
        selection = Examples(">>> pass").select(Reference("paddle"))
        plan = plan_of(Session.of(found, selection, paddle), libraries.settings)
        assert paddle.run(plan.task).finished
        for _ in range(20 * repeat):
            ours.append(timed(lambda: [paddle.run(plan.task) for _ in range(count)]))
            print(count, file=bare.stdin, flush=True)
            theirs.append(float(bare.stdout.readline()))
    each = (min(times) / count * 1000 for times in (ours, theirs))
    yield Row("an example that does nothing", *each, "a bare fork", "ms", at_most=2)


def with_two_jobs(folder, repeat):
    refs = _real_examples()
    two, one = (_check_cold(refs, folder, jobs) for jobs in (2, 1))
    yield Row(f"all real examples ({len(refs)}), 2 jobs", two, one, "1 job", faster=1.7)


def against_other_runners(folder, repeat):
    setup = "import numpy as np"
    listing = [sys.executable, ROOT / "tests/support/corpus.py", setup, "numpy", "numpy.linalg"]
    listing += ["numpy.fft", "numpy.ma"]
    corpus = json.loads(subprocess.run(listing, capture_output=True, check=True).stdout)
    shown = {
        name: "\n\n".join(piece.code for piece in Examples(entry["doc"]).numbered)
        for name, entry in corpus.items()
        if entry["passes"]
    }
    sites = {
        "copyfrom": (
            f"extensions = ['sphinx_copyfrom']\ncopyfrom_jobs = 2\n"
            f"copyfrom_libraries = {{'numpy': {{'setup': {setup!r}}}}}",
            [f"COPY-FROM: {name}" for name in shown],
        ),
        "doctest": (
            f"extensions = ['sphinx.ext.doctest']\ndoctest_global_setup = {setup!r}",
            [f".. doctest:: {n}\n\n{textwrap.indent(code, '   ')}" for n, code in shown.items()],
        ),
    }

    def build(builder):
        site = folder / tempfile.mkdtemp(dir=folder)
        (site / "docs").mkdir()
        (site / "docs/conf.py").write_text(sites[builder][0])
        (site / "docs/index.rst").write_text("\n\n".join(sites[builder][1]))
        run = sphinx_build(site, builder=builder)
        assert builder == "doctest" or len(report(site)["examples"]) == len(shown)
        return run.seconds

    def xdoctest():
        command = [sys.executable, "-m", "xdoctest", "examples.py", "all", "--global-exec", setup]
        assert b" passed" in subprocess.run(command, cwd=folder, capture_output=True).stdout

    def bare_forks():
        command = [sys.executable, "-c", IN_BARE_FORKS + _DOCTEST_IN_FORKS]
        texts, env = json.dumps([*shown.values()]).encode(), {**os.environ, **ONE_THREAD}
        subprocess.run(command, input=texts, cwd=folder, env=env, capture_output=True, check=True)

    functions = (
        function(f"f{n}", code.replace('"' * 3, "'" * 3)) for n, code in enumerate(shown.values())
    )
    (folder / "examples.py").write_text("".join(functions))
    rounds = [
        (build("copyfrom"), build("doctest"), timed(xdoctest), timed(bare_forks))
        for _ in range(repeat)
    ]
    ours, doctest, other, forked = map(min, zip(*rounds, strict=True))
    work = f"numpy's examples ({len(shown)}), each isolated"
    yield Row(work, ours, doctest, "sphinx.ext.doctest", at_most=2)
    yield Row(work, ours, other, "xdoctest")
    yield Row(work, ours, forked, "doctest in bare forks")
