"""How soon ``check --watch`` gives the verdict on an edited docstring."""

import shutil

from tests.project import Project
from tests.real_sites import lay_out
from tests.watcher import Watcher

from .measure import Row, timed

_RIGHT, _WRONG = "[[1, 2, 3], [4, 5, 6], [7, 8]]", "[[1, 2, 3], [4, 5, 6], [7, 9]]"


def first_verdict(folder, repeat):
    project = lay_out(Project(folder), "more-itertools", extension=False)

    def cold():
        shutil.rmtree(project.root / "caches", ignore_errors=True)
        return timed(lambda: project.cli("check", "docs"))

    whole, first, last = min(cold() for _ in range(repeat + 1)), [], []
    with Watcher(project, "docs") as watcher:
        watcher.until()
        for old, new, verdict in [(_RIGHT, _WRONG, "failed"), (_WRONG, _RIGHT, "passed")] * repeat:
            project.edit("more_itertools/more.py", old, new)
            first.append(timed(lambda v=verdict: watcher.until(f"chunked: {v}")))
            last.append(first[-1] + timed(watcher.until))
    against = "a cold `check`"
    work = "`--watch` on more-itertools, from saving a docstring to"
    yield Row(f"{work} its verdict", min(first), whole, against, at_most=0.33)
    yield Row(f"{work} the whole site's", min(last), whole, against)
