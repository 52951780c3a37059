"""Runs that begin while Sphinx is still reading."""

import os
import threading

from sphinx_copyfrom.library.environment import Progress
from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.settings import Settings
from sphinx_copyfrom.worker.protocol.run import Code, Run

from ..support.project import function, linux_only, wait_until


def task(source):
    return Run(statements=(Code(source),))


def noting(file, then=""):
    return task(f"print(end='x', file=open({str(file)!r}, 'a'), flush=True); {then}")


def test_a_run_takes_what_was_begun_for_it_and_a_cached_one_is_not_begun(tmp_path):
    settings, runs = Settings(cache_dir=str(tmp_path), jobs=1), tmp_path / "runs"
    with Libraries(settings) as libraries:
        library = libraries.of("json")
        library.run_ahead(noting(runs))
        wait_until(runs.exists)
        library.keep_run(noting(runs), library.run(noting(runs)))
        assert runs.read_text() == "x"
        assert library.run(noting(runs)).finished
        assert runs.read_text() == "xx"
    with Libraries(settings) as libraries:
        libraries.of("json").run_ahead(noting(runs))
        libraries.of("json").run_ahead(noting(tmp_path / "next"))
        wait_until((tmp_path / "next").exists)
    assert runs.read_text() == "xx"


def test_early_and_ordinary_runs_share_the_jobs(tmp_path):
    alone = f"import os, select; os.mkdir({str(tmp_path / 'busy')!r})"
    alone += f"; select.select([], [], [], 0.02); os.rmdir({str(tmp_path / 'busy')!r})"
    tasks = [task(f"{alone}; {n}") for n in range(8)]
    with Libraries(Settings(jobs=1)) as libraries:
        library = libraries.of("json")
        for ahead in tasks:
            library.run_ahead(ahead)
        outcomes = [outcome for _, outcome in libraries.each(library.run, tasks[::-1], "runs")]
    assert all(outcome.finished and "FileExistsError" not in outcome.dump() for outcome in outcomes)


@linux_only
def test_a_run_that_sleeps_gives_up_its_core_unless_the_jobs_are_set(tmp_path):
    def outcomes(source, count, **settings):
        tasks = [task(source.format(folder=str(tmp_path), n=n)) for n in range(count)]
        with Libraries(Settings(timeout=20, **settings)) as libraries:
            return [
                outcome for _, outcome in libraries.each(libraries.of("json").run, tasks, "runs")
            ]

    count = len(os.sched_getaffinity(0)) + 1
    meet = "import os, time; os.chdir({folder!r}); os.mkdir('{n}')"
    meet += f"\nwhile len(os.listdir()) < {count}: time.sleep(0.5)"
    assert all(outcome.finished for outcome in outcomes(meet, count))
    alone = (
        "import os, time; os.chdir({folder!r}); os.mkdir('x'); time.sleep(1); os.rmdir('x'); {n}"
    )
    assert all("FileExistsError" not in outcome.dump() for outcome in outcomes(alone, 2, jobs=1))


def test_closing_ends_a_run_that_nobody_asked_for_and_every_thread(tmp_path):
    before = set(threading.enumerate())
    with Libraries(Settings(jobs=1)) as libraries:
        for name in ("begun", "waiting"):
            hang = "import threading; threading.Event().wait()"
            libraries.of("json").run_ahead(noting(tmp_path / name, hang))
        wait_until((tmp_path / "begun").exists)
    assert set(threading.enumerate()) <= before
    assert not (tmp_path / "waiting").exists()


def test_progress_is_told_the_name_of_each_finished_item():
    reported = []

    class Noting(Progress):
        def track(self, names, what, count):
            for name in names:
                reported.append((what, name, count))
                yield name

    with Libraries(Settings(jobs=1), progress=Noting()) as libraries:
        assert dict(libraries.each(abs, [-1, -2], "sizes", "item {}".format)) == {-1: 1, -2: 2}
    assert reported == [("sizes", "item -1", 2), ("sizes", "item -2", 2)]


# From page 110 on, reading is held up for as long as no example has run.
_SLOW_READER = """
import pathlib, time
def setup(app):
    def hold(app, name, source):
        if name >= "p110" and not pathlib.Path(RUNS).exists():
            time.sleep(0.2)
    def tell(app, env):
        print("ran while reading:", pathlib.Path(RUNS).exists())
    app.connect("source-read", hold)
    app.connect("env-updated", tell, priority=1)
"""


def test_markers_run_while_pages_are_read_each_once_and_never_if_skipped(project):
    runs, count = project.root / "runs", 250
    note = f">>> print(end='{{}} ', file=open({str(runs)!r}, 'a'), flush=True)"
    library = "".join(function(f"f{n}", note.format(n)) for n in range(count))
    project.library(library + function("wrong", ">>> 1\n2") + "alias = f5\n")
    project.conf(extra=f"RUNS = {str(runs)!r}{_SLOW_READER}", skip=["lib.f1"], writable=[".."])
    project.page("COPY-FROM: lib.wrong\n\nCOPY-FROM: lib.alias")
    for n in range(count):
        project.page(f"COPY-FROM: lib.f{n}", f"p{n:03}.rst")
    project.page(".. copyfrom-skip:: no\n\nCOPY-FROM: lib.f2", "p002.rst")
    project.page(".. copy-from:: lib.f3\n   :no-run: no", "p003.rst")
    build = project.build(builder="copyfrom")
    assert "ran while reading: True" in build.stdout
    assert sorted(map(int, runs.read_text().split())) == [0, *range(4, count)]
    assert [(f["kind"], f["ref"]) for f in build.report["findings"]] == [
        ("example-output", "lib.wrong")
    ]
