"""What a check covers of real MkDocs sites, and how many planted dead names it finds there.

Run as ``python -m measurements.mkdocs_sites [--plant N] [--seed N] [--python PATH] CLONE...``. Each
clone is copied first. Its dependencies must be installed for that Python.
"""

import argparse
import json
import random
import re
import sys
from collections import Counter
from pathlib import Path

from tests.support.project import Project, offline

from .clones import copied

#: These plain patterns are not how the check finds such claims.
_CLAIMS = {
    "directive": re.compile(r"^ *::: *([\w.]+)", re.MULTILINE),
    "cross-reference": re.compile(r"\]\[(\w+(?:\.\w+)+)\]|\[`?(\w+(?:\.\w+)+)`?\]\[\]"),
}
_INCLUDE = re.compile(r"""(?:--8<-- +["']|\{[!*]>? *)([\w./-]+\.py)""")


def check(project, python):
    options = ["--python", python] if python else []
    done = project.cli(
        "check", "mkdocs.yml", "-D", "copyfrom_run=0", "--report", "../report", *options
    )
    assert done.returncode in (0, 1), done.stderr
    return json.loads((project.root.parent / "report/report.json").read_bytes())


def claims(root):
    """Yield the kind, the page, the line and the match of each claim that names something."""
    for page in sorted((root / "docs").rglob("*.md")):
        text = page.read_text(encoding="utf-8")
        for kind, pattern in {**_CLAIMS, "include": _INCLUDE}.items():
            for match in pattern.finditer(text):
                yield kind, page, text.count("\n", 0, match.start(match.lastindex)) + 1, match


def uncounted(root, report):
    """Return how many claims there are of each kind, and those that the report lacks."""
    names = {(entry["page"], entry["line"], entry["ref"]) for entry in report["names"]}
    blocks = {
        (entry["page"], entry["file"])
        for key in ("code", "examples", "left")
        for entry in report[key]
        if "file" in entry
    }
    counts, missing = Counter(), []
    for kind, page, line, match in claims(root):
        name, text = page.relative_to(root).with_suffix("").as_posix(), match[match.lastindex]
        counts[kind] += 1
        is_counted = (
            (name, text.removeprefix("./")) in blocks
            if kind == "include"
            else (name, line, text) in names
        )
        missing += [] if is_counted else [f"{name}:{line} {text}"]
    return counts, missing


def plantable(root, report):
    """Return each place that names something of the site's library, which the check has confirmed
    or has doubted. In an included file, that is each ``library.name``."""
    library, places = root.name.replace("-", "_"), {}
    dead = {finding["ref"] for finding in report["findings"]}
    skipped = {(e["page"], e["line"]) for e in report["names"] if e["status"] == "skipped"}
    for kind, page, line, match in claims(root):
        name, group = page.relative_to(root).with_suffix("").as_posix(), match.lastindex
        if kind == "include":
            file = root / match[1]
            uses = re.finditer(rf"(?<![\w./\"']){library}\.\w+", file.read_text(encoding="utf-8"))
            places |= {
                (file, use.end()): kind
                for use in uses
                if "ln[" not in match.string[match.end() :].partition("\n")[0]
            }
        elif (
            match[group].startswith(f"{library}.")
            and match[group] not in dead
            and (name, line) not in skipped
        ):
            places[page, match.end(group)] = kind
    return sorted((file, end, kind) for (file, end), kind in places.items())


def measure(clone, count, chance, python):
    with copied(clone) as root:
        project = Project(root.parent / "unused")
        project.root, project.prefix = root, offline()
        report = check(project, python)
        counts, missing = uncounted(root, report)
        print(
            f"{clone.name}: {dict(counts)}; not in the report: {len(missing)}", *missing, sep="\n  "
        )
        places = plantable(root, report)
        # A suffix of letters only, so that each planted name is new and can be searched for.
        planted = {
            "".join(chance.choices("bcdfghjklmnpqrstvwxz", k=5)): place
            for place in sorted(chance.sample(places, min(count, len(places))), reverse=True)
        }
        for suffix, (file, end, _) in planted.items():
            text = file.read_text(encoding="utf-8")
            file.write_text(text[:end] + suffix + text[end:], encoding="utf-8")
        said = " ".join(finding["message"] for finding in check(project, python)["findings"])
        for suffix, (file, _, _) in planted.items():
            if suffix not in said:
                line = next(
                    each for each in file.read_text(encoding="utf-8").split("\n") if suffix in each
                )
                print(f"  missed: {file.relative_to(root)}: {line.strip()[:200]}")
        return Counter((kind, suffix in said) for suffix, (_, _, kind) in planted.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--plant", type=int, default=100, help="in all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--python", default="")
    given = parser.parse_args()
    chance, results = random.Random(given.seed), Counter()
    for number, clone in enumerate(given.clones):
        share = (given.plant - results.total()) // (len(given.clones) - number)
        results += measure(clone.resolve(), share, chance, given.python)
    found = Counter({kind: count for (kind, is_found), count in results.items() if is_found})
    print(f"Found {found.total()} of {results.total()}: {dict(found)}")
    sys.exit(found.total() < 0.95 * results.total())
