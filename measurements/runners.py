"""Hold `check` against the pytest and the Sybil of real projects, with wrong outputs planted.

python -m measurements.runners [NAME ...]

It prints the findings on each project as it is, whose own runner passes, and then the planted
outputs that the runner fails and we do not. No setting of ours is given but the examples' switch.
"""

import json
import random
import re
import sys
import tempfile
from dataclasses import dataclass

from tests import planting
from tests.project import Project
from tests.real_sites import Site, lay_out

PLANTED = 100


@dataclass(frozen=True)
class Target:
    site: Site
    #: What both are given, and what only pytest is.
    path: str
    options: tuple[str, ...] = ()


TARGETS = {
    "networkx": Target(
        Site("networkx==3.6.1", code=".", docs="doc", needs=("scipy==1.16.3",)),
        "networkx",
        ("--doctest-modules", "--doctest-continue-on-failure", "--ignore-glob=*/tests"),
    ),
    "testfixtures": Target(Site("testfixtures==12.5.0", keeps_tests=True), "docs"),
}


def check(project, path):
    """The findings on examples, and the number of blocks that ran."""
    only = ("-D", "copyfrom_check_all=0", "-D", "copyfrom_check_examples=1")
    done = project.cli("check", path, *only, "--report", "report")
    assert done.returncode < 2, done.stderr
    report = json.loads((project.root / "report/report.json").read_bytes())
    found = [each for each in report["findings"] if each["kind"].startswith("example")]
    return found, report["coverage"]["run"]


def marks(text):
    return set(re.findall(r"WRONG(\d+)X", text))


def measure(name, folder):
    target = TARGETS[name]
    project = lay_out(Project(folder), target.site, extension=False)
    found, ran = check(project, target.path)
    print(f"{name}: {ran} blocks ran, with {len(found)} findings")
    for each in found:
        print(f"  {each['file']}:{each['line']}: {each['message'].splitlines()[0]}")
    outputs = [e for e in planting.outputs(project, target.path) if "tests" not in e.path.parts]
    chosen = random.Random(1).sample(outputs, PLANTED)
    planting.plant(chosen)
    pytest = [sys.executable, "-m", "pytest", "-q", "-p", "no:xdoctest", *target.options]
    theirs = project.run([*project.prefix, *pytest, target.path]).stdout
    # Its report also quotes the lines round each failure.
    failed = marks("".join(re.findall(r"(?m)^(?:Expected:\n| +- ).*", theirs)))
    missed = failed - marks(json.dumps(check(project, target.path)[0]))
    print(f"  of {PLANTED} planted, its runner fails {len(failed)}, and we miss {len(missed)}")
    for each in (chosen[int(number)] for number in sorted(missed)):
        print(f"  {each.path.relative_to(project.root)}:{each.lines[0] + 1}")


if __name__ == "__main__":
    for name in sys.argv[1:] or TARGETS:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, folder)
