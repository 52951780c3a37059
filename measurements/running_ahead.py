"""How much wall time a cold build saves by describing and running while Sphinx still reads.

Run as ``python -m measurements.running_ahead [EVERY [REPEAT]]``. It builds a share of Paddle's
API pages as HTML, with and without that head start.
"""

import sys
import tempfile
import time

from tests.support.paddle_site import SITE, copy_pages
from tests.support.project import Project, offline

#: The libraries are still started as soon as a page names them.
_WITHOUT = """
from sphinx_copyfrom.sphinx import build
def start(requests, checks, libraries, site):
    for request in requests:
        for name in build.libraries_named(request, checks):
            libraries.of(name)
build.announce = start
"""


def seconds(pages, extra):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder).conf(["sphinx_copyfrom.paddle"], extra)
        project.prefix = offline()
        project.page("")
        copy_pages(pages, project.root / "docs")
        start = time.perf_counter()
        assert project.build().examples
        return time.perf_counter() - start


if __name__ == "__main__":
    every = int(sys.argv[1]) if sys.argv[1:] else 4
    repeat = int(sys.argv[2]) if sys.argv[2:] else 2
    pages = sorted(SITE.glob("api/**/*.rst"))[::every]
    runs = [[seconds(pages, extra) for extra in ("", _WITHOUT)] for _ in range(repeat)]
    ahead, without = map(min, zip(*runs, strict=True))
    saved = 1 - ahead / without
    print(f"{len(pages)} pages: {ahead:.1f} s against {without:.1f} s, which saves {saved:.0%}.")
