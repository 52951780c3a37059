"""Hold `check` against the pytest and the Sybil of real projects, with wrong outputs planted.

python -m measurements.runners [NAME ...]
python -m measurements.runners --copy FOLDER PATH ...

It prints the findings on each project as it is, whose own runner passes, and then the planted
outputs that the runner fails and we do not. No setting of ours is given but the examples' switch.
With ``--copy`` it takes these paths of a project whose needs this Python has, such as astropy.
"""

import json
import random
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass

from tests.support import planting
from tests.support.project import Project, offline
from tests.support.real_sites import Site, lay_out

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


def check(project, paths):
    """The findings on examples, and the number of blocks that ran."""
    only = ("-D", "copyfrom_check_all=0", "-D", "copyfrom_check_examples=1")
    done = project.cli("check", *paths, *only, "--report", "report")
    assert done.returncode < 2, done.stderr
    report = json.loads((project.root / "report/report.json").read_bytes())
    found = [each for each in report["findings"] if each["kind"].startswith("example")]
    return found, report["coverage"]["run"]


def marks(text):
    return set(re.findall(r"WRONG(\d+)X", text))


def measure(name, project, paths, options=()):
    found, ran = check(project, paths)
    print(f"{name}: {ran} blocks ran, with {len(found)} findings")
    for each in found:
        print(f"  {each['file']}:{each['line']}: {each['message'].splitlines()[0]}")
    outputs = [e for e in planting.outputs(project, *paths) if "tests" not in e.path.parts]
    chosen = random.Random(1).sample(outputs, PLANTED)
    planting.plant(chosen)
    pytest = [sys.executable, "-m", "pytest", "-q", "-p", "no:xdoctest", *options]
    theirs = project.run([*project.prefix, *pytest, *paths]).stdout
    print(f"  {theirs.strip().splitlines()[-1]}")
    # Its report also quotes the lines round each failure.
    failed = marks("".join(re.findall(r"(?m)^(?:Expected:\n| +- ).*", theirs)))
    missed = failed - marks(json.dumps(check(project, paths)[0]))
    print(f"  of {PLANTED} planted, its runner fails {len(failed)}, and we miss {len(missed)}")
    for each in (chosen[int(number)] for number in sorted(missed)):
        print(f"  {each.path.relative_to(project.root)}:{each.lines[0] + 1}")


def main(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        if arguments[:1] == ("--copy",):
            project = Project(folder)
            shutil.copytree(arguments[1], folder, dirs_exist_ok=True)
            project.prefix = offline()
            measure(arguments[1], project, arguments[2:], ["--doctest-continue-on-failure"])
            return
        for name in arguments or TARGETS:
            target = TARGETS[name]
            project = lay_out(Project(f"{folder}/{name}"), target.site, extension=False)
            measure(name, project, [target.path], target.options)


if __name__ == "__main__":
    main(*sys.argv[1:])
