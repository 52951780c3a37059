"""How many of the mapping findings on PaddlePaddle's pages one ``fix --write`` fixes.

It works on a copy. With ``--no-run`` nothing is run, so no mapping is tried on calls.
"""

from __future__ import annotations

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tests.support.paddle_site import SITE, copy_pages
from tests.support.project import Build, Project, offline

#: What the details of findings start with when signatures, and not calls, gave them.
_FROM_SIGNATURES = ("category:", "has:", "no:", "default:", "class:")


@dataclass(frozen=True)
class Figures:
    found: int
    fixed: int
    new_findings: list[tuple[str, ...]]
    new_warnings: list[tuple[str, str]]
    #: Findings that carry a fix after the first round.
    fixable_again: int
    #: Differences in calls that a page explained before and does not explain after.
    unexplained: list[str]


def _findings(build: Build) -> Counter[tuple[str, ...]]:
    return Counter((f["kind"], f["page"], f["ref"], f["detail"]) for f in build.findings)


def _from_signatures(build: Build) -> int:
    details = (each["detail"] for each in build.findings if each["kind"] == "mapping")
    return sum(detail.startswith(_FROM_SIGNATURES) for detail in details)


def _warnings(build: Build) -> Counter[tuple[str, str]]:
    """Sphinx's own, without line numbers."""
    ours = {each["message"].partition("\n")[0] for each in build.findings}
    told = re.findall(r"(?m)^(\S+?\.md)(?::\d*)*: (?:WARNING|ERROR): (.*)", build.stderr)
    return Counter(each for each in told if re.sub(r" \[copyfrom.*", "", each[1]) not in ours)


def measure(root: Path, pages: Iterable[Path], run: bool) -> Figures:
    project = Project(root).myst(["sphinx_copyfrom.paddle"], run=run, cache_dir="../cache")
    project.prefix = offline()
    project.page("")
    copy_pages(pages, root / "docs")
    before = project.build(builder="copyfrom")
    # The build's patch is exactly one round, where the command would go on to a second.
    patch = str(before.reports / "fixes.patch")
    applied = project.run(["git", "apply", "--whitespace=nowarn", patch])
    assert applied.returncode == 0, applied.stderr
    after = project.build(builder="copyfrom")
    remarks = {(m["page"], m["target"]) for m in before.report["mappings"] if m["remark"]}
    return Figures(
        _from_signatures(before),
        _from_signatures(before) - _from_signatures(after),
        list(_findings(after) - _findings(before)),
        list(_warnings(after) - _warnings(before)),
        sum(bool(each.get("fix")) for each in after.findings),
        [
            m["source"]
            for m in after.report["mappings"]
            if (m["page"], m["target"]) in remarks
            and m["behavior"] == "differs"
            and not m["remark"]
        ],
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as root:
        pages = sorted(SITE.glob("mapping/**/*.md"))
        figures = measure(Path(root), pages, run="--no-run" not in sys.argv)
    share = figures.fixed / figures.found
    print(f"Fixed {figures.fixed} of {figures.found} findings from signatures ({share:.0%}).")
    print(f"A second round would fix {figures.fixable_again}.")
    for title, faults in (
        ("New findings", figures.new_findings),
        ("New warnings of Sphinx's own", figures.new_warnings),
        ("Differences no longer explained", figures.unexplained),
    ):
        print(f"{title}: {len(faults)}", *faults, sep="\n  ")


if __name__ == "__main__":
    main()
