"""How many faults that other projects' maintainers have fixed are found on the commit before.

Run as ``python -m measurements.fixed_faults [--python PATH] [--only COMMIT...] PATTERN``. The
pattern gives the folder of each clone, as ``clones/{owner}/{name}`` does. The projects'
dependencies must be installed for that Python, with ``mock`` and a setuptools that still has
``pkg_resources``.

``fixed_faults.tsv`` lists the commits. They are all those, among the small corrections of docs in
17 projects since June 2020, that are model-labelled as fixing a fact which a machine could check.
A fault counts as found if the changed files have a finding that the commit takes away.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .clones import check

#: Other extensions are about looks and links, and old releases of them may not install.
_CONF = """
extensions = globals().get("extensions", [])
extensions = [e for e in extensions if e.startswith("sphinx.ext.") or e == "myst_parser"]
extensions = [e for e in extensions if e != "sphinx.ext.linkcode"]
intersphinx_mapping, html_theme = {}, "alabaster"
"""


def git(folder, *arguments):
    command = ["git", "-C", folder, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def report_at(root, revision, files, python):
    # The status is ignored, since a clone may lack large files.
    subprocess.run(["git", "-C", root, "checkout", "--force", revision], capture_output=True)
    for conf in (*root.glob("doc*/conf.py"), *root.glob("doc*/source/conf.py")):
        conf.write_text(conf.read_text("utf-8") + _CONF, encoding="utf-8")
    # What an editable install would add: conf.py often asks for the version.
    metadata = root.parent / f"metadata/{root.name.replace('-', '_')}-1.0.dist-info"
    metadata.mkdir(parents=True, exist_ok=True)
    (metadata / "METADATA").write_text(f"Name: {root.name}\nVersion: 1.0\n")
    path = [root / "src", root, metadata.parent]
    return check(root, python, *files, "-D", "copyfrom_timeout=10", path=path)


def findings_at(root, revision, files, python):
    report = report_at(root, revision, files, python)
    own = (finding for finding in report["findings"] if not finding["whole_library"])
    return Counter((finding["kind"], finding["ref"], finding["detail"]) for finding in own)


def taken_away(clone, name, commit, python):
    """Return the findings of the commit's parent that the commit itself does not have."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, name)
        git(folder, "clone", "--quiet", "--shared", "--no-checkout", clone, root)
        files = git(root, "diff", "--name-only", f"{commit}~", commit).split()
        before = findings_at(root, f"{commit}~", files, python)
        return before - findings_at(root, commit, files, python) if before else before


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("pattern")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--only", nargs="+")
    given = parser.parse_args()
    fixed, found = Counter(), Counter()
    for line in Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines():
        repository, commit, kind = line.split("\t")
        if given.only and commit not in given.only:
            continue
        owner, name = repository.split("/")
        fixed[kind] += 1
        try:
            clone = given.pattern.format(owner=owner, name=name)
            gone = taken_away(clone, name, commit, given.python)
        except AssertionError as error:  # A project that cannot be checked counts as a miss.
            print(f"{name} {commit} cannot be checked: {str(error).strip()[-300:]}", flush=True)
            continue
        found[kind] += bool(gone)
        print(name, commit, kind, list(gone) or "missed", flush=True)
    for kind, count in fixed.most_common():
        print(f"| {kind} | {count} | {found[kind]} |")
    print(f"Found {found.total()} of {fixed.total()}.")
    sys.exit(found.total() < 0.6 * fixed.total())
