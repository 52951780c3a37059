"""What trying mappings on recorded calls adds to a build."""

import shutil

from tests.support.paddle_site import SITE, copy_pages

from .examples import _check_cold, _real_examples
from .measure import Row, accept_findings, report, sphinx_build

_OFF = "-Dcopyfrom_replay=0"
_CONF = """
import tempfile
extensions = ['sphinx_copyfrom.paddle', 'myst_parser']
copyfrom_jobs = 2
copyfrom_baseline = 'baseline.txt'
tempfile.tempdir = {!r}
"""


def mapping_calls(folder, repeat):
    # A library's process leaves its job in a scratch folder, so one that is watched shows it.
    scratch = folder / "scratch"
    scratch.mkdir()
    on, off = folder / "on", folder / "off"
    copy_pages(SITE.glob("mapping/**/*.md"), on / "docs")
    (on / "docs/index.rst").write_text("Site\n====\n")
    (on / "docs/conf.py").write_text(_CONF.format(str(scratch)))
    shutil.copytree(on, off)

    def both():
        runs = sphinx_build(on, builder="copyfrom"), sphinx_build(off, _OFF, builder="copyfrom")
        return [run.seconds for run in runs]

    with_calls, without = both()
    agreeing = sum(entry["behavior"] == "agrees" for entry in report(on)["mappings"])
    examples = _check_cold(_real_examples(), folder, 2)
    work = f"what trying the mappings adds, cold ({agreeing} agree)"
    yield Row(work, with_calls - without, examples, "running all real examples", at_most=1.5)

    for site in (on, off):
        accept_findings(site)
    untouched = scratch.stat().st_mtime_ns
    with_calls, without = map(min, zip(*(both() for _ in range(2 * repeat)), strict=True))
    imported = (
        "neither library is" if scratch.stat().st_mtime_ns == untouched else "a library is WRONGLY"
    )
    work = f"rebuild of mapping/, nothing changed; {imported} imported"
    yield Row(work, with_calls, without, "copyfrom_replay = False", at_most=1.1)
