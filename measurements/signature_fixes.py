"""How many signature findings one ``fix --write`` fixes in a copy of PaddlePaddle's API pages.

Run as ``python -m measurements.signature_fixes [FOLDER]``. The folder keeps the fixed pages.
"""

import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass

from tests.support.paddle_site import SITE, copy_pages
from tests.support.project import Project, offline


@dataclass(frozen=True)
class Patch:
    #: ``(kind, page, ref)`` of each finding, before and after.
    before: set
    after: set
    #: Sphinx's own, without their line numbers.
    new_warnings: list
    second_run_changes: list

    def count(self, findings):
        return sum(kind == "signature" for kind, _, _ in findings)

    @property
    def fixed(self):
        return self.count(self.before - self.after)


def _look(project):
    build = project.build("-E", "-D", "copyfrom_run=0", builder="dummy")
    warnings = re.findall(r"(?m)^(\S+?):\d*:? ((?:WARNING|ERROR|CRITICAL): .*)", build.stderr)
    ours = tuple(finding["message"].partition("\n")[0] for finding in build.findings)
    others = Counter(each for each in warnings if not each[1].partition(": ")[2].startswith(ours))
    return {(each["kind"], each["page"], each["ref"]) for each in build.findings}, others


def _fix(project):
    done = project.cli("fix", "docs", "--write", "-D", "copyfrom_run=0")
    assert done.returncode in (0, 1), done.stderr
    return project.files()


def measure(project, pages):
    project.prefix = offline()
    project.conf(["sphinx_copyfrom.paddle"]).page("")
    copy_pages(pages, project.root / "docs")
    before, old_warnings = _look(project)
    assert old_warnings, "these pages have warnings of their own, so the log was misread"
    first, second = _fix(project), _fix(project)
    after, warnings = _look(project)
    changed = [name for name in second if second[name] != first.get(name)]
    return Patch(before, after, list(warnings - old_warnings), changed)


def main():
    if not SITE.exists():
        sys.exit(f"{SITE} is not there. Set PADDLE_DOCS to the folder of PaddlePaddle's pages.")
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(sys.argv[1] if sys.argv[1:] else scratch)
        result = measure(project, sorted((SITE / "api").rglob("*.rst")))
    total = result.count(result.before)
    print(f"{result.fixed} of {total} signature findings fixed ({result.fixed / total:.0%})")
    print("New findings:", sorted(result.after - result.before))
    print("New warnings of Sphinx:", result.new_warnings)
    print("Changed by a second run:", result.second_run_changes)


if __name__ == "__main__":
    main()
