"""What checking docstrings and names adds to a cold HTML build of networkx's reference."""

import os
import random
import shutil

from tests.support.distributions import installed
from tests.support.docstring_sweeps import PINS, public_names
from tests.support.project import Project

from .measure import Row


def _cold(project):
    """Processor time, so the library's process counts although it runs beside Sphinx."""
    for folder in ("doctrees", "out"):
        shutil.rmtree(project.root / folder, ignore_errors=True)
    before = os.times()
    build = project.build()
    after = os.times()
    assert build.status < 2, build.stderr[-3000:]
    return sum(after[2:4]) - sum(before[2:4]), build


def on_networkx(folder, repeat, most=None):
    """As its own site does, it gives each object a page. ``most`` draws only so many."""
    library = installed(PINS["networkx"], dependencies=False)
    names = public_names("networkx", [library])
    names = sorted(random.Random(1).sample(names, most)) if most else names
    extensions = ("sphinx_copyfrom", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc")
    extra = f"sys.path.insert(0, {str(library)!r})\nnumpydoc_show_class_members = False"
    best = []
    for is_on in (True, False):
        project = Project(folder / f"networkx-{is_on}")
        project.conf(extensions, extra, check_docstrings=is_on, check_names=is_on)
        project.page("\n   ".join([".. autosummary::", ":toctree: generated\n", *names]))
        runs = [_cold(project) for _ in range(repeat)]
        assert not is_on or "passed" in runs[0][1].statuses("docstrings")
        best.append(min(seconds for seconds, _ in runs))
    work = f"Cold HTML build of {len(names):,} pages of networkx, checking docstrings and names"
    yield Row(work, *best, "with neither, in processor time", at_most=1.05)
