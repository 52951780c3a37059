"""Whether a page that is checked alone gets the findings that it gets in the whole site.

    python -m measurements.pages_alone [--pages 50] [SOURCEDIR [-D NAME=VALUE ...]]

Without a folder it takes attrs. Half of the pages are drawn from those with findings, and every
other finding of the site is in a baseline. Run it under `unshare -n` on a site that you name.
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from tests.support.project import Project
from tests.support.real_sites import lay_out

_KEYS = ("file", "line", "kind", "ref", "message", "known", "fix")


def differing(project, site, options, count):
    """Yields each drawn page, the number of its findings, and whether they differ alone."""

    def check(path, *more):
        done = project.cli("check", path, *options, *more, "--report", "report")
        assert done.returncode < 2, done.stderr
        return json.loads((project.root / "report/report.json").read_bytes())

    def found(report, page=None):
        own = (f for f in report["findings"] if not f["whole_library"])
        return [[f[key] for key in _KEYS] for f in own if page in (None, f["page"])]

    check(site)
    baseline = project.root / "known.txt"
    project.cli("accept", "report/report.json", baseline)
    baseline.write_text("".join(baseline.read_text("utf-8").splitlines(True)[::2]), "utf-8")
    known = f"-Dcopyfrom_baseline={baseline}"
    whole, draw = check(site, known), random.Random(0)
    faulty = sorted({each["page"] for each in whole["findings"]} & whole["pages"].keys())
    pages = draw.sample(faulty, min(len(faulty), count // 2))
    others = sorted(whole["pages"].keys() - set(pages))
    for page in pages + draw.sample(others, min(len(others), count - len(pages))):
        written = (site / f"{page}{suffix}" for suffix in (".rst", ".md", ".ipynb"))
        path = next((each for each in written if each.exists()), site / f"{page}.rst")
        wanted = found(whole, page)
        yield page, len(wanted), found(check(path, known)) != wanted


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("site", nargs="?", type=Path)
    parser.add_argument("--pages", type=int, default=50)
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        site = arguments.site.resolve() if arguments.site else project.root / "docs"
        if not arguments.site:
            lay_out(project, "attrs", extension=False)
        results = list(differing(project, site, options, arguments.pages))
    wrong = [page for page, _, differs in results if differs]
    findings = sum(count for _, count, _ in results)
    print(f"{len(wrong)} of {len(results)} pages, with {findings} findings, differ alone.", *wrong)
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
