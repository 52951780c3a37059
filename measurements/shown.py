"""Hold the examples that real sites show against their own runners, and fix planted faults.

python -m measurements.shown [SITE ...]
"""

import difflib
import sys
import tempfile
from dataclasses import dataclass

from tests.support import planting
from tests.support.project import Project
from tests.support.real_sites import SITES, lay_out

WITH_DOCTEST = ("attrs", "packaging", "cachetools", "pyparsing", "structlog", "cattrs")
_MORE_ITERTOOLS = ("more_itertools.more", "more_itertools.recipes")


@dataclass(frozen=True)
class Agreement:
    blocks: int
    failed_by_sphinx: int
    missed: list
    extra: list

    def __str__(self):
        return (
            f"{self.blocks} blocks, {self.failed_by_sphinx} fail under -b doctest; "
            f"{len(self.missed)} of those pass here, and {len(self.extra)} others fail"
        )


def agreement(project, source="docs"):
    theirs, _ = planting.under_sphinx(project, source)
    build = project.build(builder="copyfrom", source=source)
    return Agreement(len(build.statuses()), len(theirs), *planting.disagreements(theirs, build))


def candidates(project, name):
    code = SITES[name].code
    return planting.outputs(project, "docs", name.replace("-", "_") if code == "." else code)


def plant(project, name, count, seed=1):
    """Wrong outputs that the site shows and that the project's own runner notices."""
    found = candidates(project, name)

    def by_sphinx():
        return planting.under_sphinx(project)[1]

    def in_the_pages():
        build = project.build("-D", "copyfrom_check_examples=0", builder="text", doctrees="theirs")
        return build.text("api.txt")

    if name in WITH_DOCTEST:
        chosen = planting.seeded(found, count, seed, by_sphinx)
    else:
        shown = planting.seeded(found, len(found), seed, in_the_pages)
        chosen = planting.seeded(shown, count, seed, lambda: _own_failures(project, name))
    return chosen, planting.plant(chosen)


def _own_failures(project, name):
    if name in WITH_DOCTEST:
        return planting.under_sphinx(project)[0]
    return planting.under_doctest(project, *_MORE_ITERTOOLS)


@dataclass(frozen=True)
class Patch:
    planted: int
    #: Those that are again as their authors wrote them.
    restored: int
    other_lines: list
    findings_left: list
    passes_its_own_runner: bool

    def __str__(self):
        return (
            f"{self.planted} planted, {self.restored} restored to the letter, "
            f"{len(self.findings_left)} findings left, {len(self.other_lines)} other lines "
            f"touched; its own runner {'agrees' if self.passes_its_own_runner else 'FAILS'}"
        )


def fixing(project, name, count, seed=1):
    """Faults that the site has by itself are put in a baseline first."""
    project.build(builder="copyfrom")
    project.accept()
    at_first = _own_failures(project, name)
    files = {each.path: each.path.read_bytes() for each in candidates(project, name)}
    chosen, _ = plant(project, name, count, seed)
    known = ("-D", "copyfrom_baseline=baseline.txt")
    project.cli("fix", "docs", "--write", *known)
    changed = {(path, n) for path, data in files.items() for n in _lines_changed(path, data)}
    planted = {(each.path, n) for each in chosen for n in (*each.lines, each.lines.stop)}
    restored = sum(all((each.path, n) not in changed for n in each.lines) for each in chosen)
    left = [
        each for each in project.build(*known, builder="copyfrom").findings if not each["known"]
    ]
    passes = _own_failures(project, name) == at_first
    return Patch(len(chosen), restored, sorted(changed - planted), left, passes)


def _lines_changed(path, before):
    matcher = difflib.SequenceMatcher(None, before.split(b"\n"), path.read_bytes().split(b"\n"))
    for tag, start, end, _, _ in matcher.get_opcodes():
        if tag != "equal":
            yield from range(start, max(end, start + 1))


def main():
    for name in sys.argv[1:] or (*WITH_DOCTEST, "more-itertools"):
        results = []
        if name in WITH_DOCTEST:
            with tempfile.TemporaryDirectory() as folder:
                project = lay_out(Project(folder), name, check_examples=True)
                results.append(("as it is", agreement(project)))
                chosen, _ = plant(project, name, 100)
                results.append((f"with {len(chosen)} wrong outputs", agreement(project)))
        if name in ("attrs", "more-itertools"):
            with tempfile.TemporaryDirectory() as folder:
                # A block in the changelog of more-itertools is no doctest.
                project = lay_out(Project(folder), name, check_examples=True)
                results.append(("after fix --write", fixing(project, name, 100)))
        for what, result in results:
            print(f"{name}, {what}: {result}", flush=True)
            for each in (
                found
                for value in vars(result).values()
                if isinstance(value, list)
                for found in value
            ):
                print("   ", each["message"] if isinstance(each, dict) else each)


if __name__ == "__main__":
    main()
