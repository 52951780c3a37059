"""Record Paddle's API pages against paddle 3.2.0, check them against 3.3.1, and draft new ones.

python -m measurements.stale_pages [--folder DIR]

It runs no example. What should be reported is worked out apart from our reader of docstrings: the
words of a docstring before its examples, and after them, have to differ.
"""

import argparse
import json
import os
import random
import re
import sys
import tempfile
from pathlib import Path

from tests.support.distributions import installed
from tests.support.paddle_site import TODAY, todays_project

from .mapping_drafts import translated

MODULES = ["paddle", "paddle.nn", "paddle.nn.functional", "paddle.linalg", "paddle.sparse"]
_DOCSTRINGS = """
import inspect, json, pkgutil, sys
found = {}
for name in json.load(open("names.json")):
    try:
        found[name] = inspect.getdoc(pkgutil.resolve_name(name))
    except Exception:
        pass
json.dump(found, open(sys.argv[1], "w"))
"""


def words(docstring):
    """Return the words outside the indented text under "Examples:" or a code block."""
    examples = r"(?mi)^( *)(?:examples?:|\.\. code-block::).*\n(?:\1 +.*\n| *\n)*"
    return re.sub(examples, "", (docstring or "") + "\n").split()


def docstrings(project, file):
    project.run([sys.executable, "-c", _DOCSTRINGS, file])
    return json.loads((project.root / file).read_bytes())


def stale(project):
    current = dict(project.env)
    old = installed("paddlepaddle==3.2.0", dependencies=False)
    project.env["PYTHONPATH"] = os.fspath(old)
    print(project.cli("review", "docs", "-Dcopyfrom_run=0").stdout.strip())
    recorded = (project.root / "docs/reviewed.txt").read_text(encoding="utf-8")
    names = sorted(set(re.findall(r"(?m)^(paddle\S*) \|", recorded)))
    project.write("names.json", json.dumps(names))
    before = docstrings(project, "before.json")
    project.env = current
    after = docstrings(project, "after.json")
    findings = project.build(builder="copyfrom").findings
    reported = {finding["ref"] for finding in findings if finding["kind"] == "stale-page"}
    changed = {n for n in before.keys() & after.keys() if words(before[n]) != words(after[n])}
    print(f"{len(changed)} of {len(names)} changed, and {len(changed & reported)} are reported.")
    print("Not reported:", *sorted(changed - reported))
    print("Reported besides:", *sorted(reported - changed))
    print("paddle.sparse.mv is reported:", "paddle.sparse.mv" in reported)
    return [finding["ref"] for finding in findings if finding["kind"] == "missing-page"]


def drafts(root, missing):
    project = todays_project(root, [], run=False)
    for name in random.Random(29).sample(missing, min(20, len(missing))):
        text = project.cli("draft", name, "-c", "docs").stdout
        project.write(f"docs/api/{name.replace('.', '/')}_cn.rst", translated(text))
    findings = project.build(builder="copyfrom").findings
    print(f"{len(missing)} APIs have no page. Findings on 20 drafts: {len(findings)}")
    print(*(f"{finding['page']}: {finding['message']}" for finding in findings), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m measurements.stale_pages")
    parser.add_argument("--folder", type=Path, help="keep the sites here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder, pages = given.folder or Path(temporary), sorted(TODAY.glob("api/**/*.rst"))
        settings = {"reviewed": "reviewed.txt", "complete": MODULES, "run": False}
        drafts(folder / "drafts", stale(todays_project(folder / "site", pages, **settings)))
