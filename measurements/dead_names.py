"""The dead names in real libraries' docstrings, and how many planted misspellings are found.

Run as ``python -m measurements.dead_names [--plant N] [--keep FOLDER] LIBRARY...``. It shows every
public object of each library with autodoc and napoleon, and prints each finding for labelling.
"""

import argparse
import os
import random
import re
import resource
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.distributions import installed
from tests.support.project import Project, offline

PINS = {
    "networkx": ("networkx==3.6.1",),
    "werkzeug": ("werkzeug==3.1.4",),
    "sklearn": ("scikit-learn==1.9.1",),
    "pandas": ("pandas==3.1.2",),
    "matplotlib": ("matplotlib==3.11.2",),
}

#: It writes a page for each public module, with the objects that no page before it has. Those
#: that mention nothing are left out, to save time.
_CONF = """
import importlib, inspect, pkgutil, re, warnings
warnings.simplefilter("ignore")
default_role = "py:obj"
napoleon_use_param = napoleon_use_rtype = False
autodoc_typehints, autodoc_inherit_docstrings = "none", False
def modules(name):
    try:
        module = importlib.import_module(name)
    except BaseException:
        return
    yield module
    for each in pkgutil.iter_modules(getattr(module, "__path__", ())):
        if not each.name.startswith(("_", "test", "conftest", "externals", "bin", "cli")):
            yield from modules(name + "." + each.name)
def mentions(member):
    doc = str(getattr(member, "__doc__", ""))
    return re.search(rf":`|`[~.]|`{LIBRARY}[.]|See [Aa]lso|pip install", doc)
seen = set()
for module in modules(LIBRARY):
    lines = [":orphan:", ".. automodule:: " + module.__name__]
    for name in getattr(module, "__all__", None) or dir(module):
        member = vars(module).get(name)
        is_own = str(getattr(member, "__module__", "")).partition(".")[0] == LIBRARY
        parts = [member, *(vars(member).values() if is_own and inspect.isclass(member) else ())]
        is_wanted = is_own and callable(member) and name[0] != "_" and any(map(mentions, parts))
        if is_wanted and id(member) not in seen:
            seen.add(id(member))
            kind = "class:: {}\\n   :members:" if inspect.isclass(member) else "function:: {}"
            lines.append(".. auto" + kind.format(name))
    if lines[2:] or mentions(module):
        with open(f"api-{module.__name__}.rst", "w") as page:
            page.write("\\n\\n".join(lines))
def note(app, doctree):
    with open(app.srcdir / "../shown.txt", "a", encoding="utf-8") as file:
        print(doctree.astext(), file=file)
def setup(app):
    app.connect("autodoc-skip-member", lambda *told: None if mentions(told[3]) else True)
    app.connect("doctree-read", note)
"""
#: A role's target, or the start of a line under See Also. This is not how the check finds them.
_TARGET = re.compile(r":(?:func|meth|class|exc|attr|obj):`[~.]*([\w.]+)(?:\(\))?`")
_SEE_ALSO = re.compile(r"See [Aa]lso\n *-+\n(?:.+\n)+")
_ENTRY = re.compile(r"^ +([\w.]+)(?= *[:,]|$)", re.MULTILINE)


def plant(package, count, seed=0):
    """Misspell the last part of some of the library's own names. Returns what is now written."""
    chance = random.Random(seed)
    files = [f for f in sorted(package.rglob("*.py")) if "tests" not in f.parts]
    texts = {file: file.read_text(encoding="utf-8") for file in files}
    defined = set(re.findall(r"(?:def|class) (\w+)", "\n".join(texts.values())))
    spots = []
    for file, text in texts.items():
        entries = (_ENTRY.finditer(text, *each.span()) for each in _SEE_ALSO.finditer(text))
        for match in (*_TARGET.finditer(text), *(each for found in entries for each in found)):
            parts = match[1].split(".")
            if parts[0] in {package.name, *defined} and parts[-1] in defined and len(parts[-1]) > 3:
                spots.append((file, *match.span(1)))
    planted = []
    for file, start, end in sorted(chance.sample(spots, min(count, len(spots))), reverse=True):
        head, dot, word = texts[file][start:end].rpartition(".")
        at = chance.randrange(1, len(word) - 1)
        left, letter, right = word[:at], word[at], word[at + 1 :]
        typos = (left + right, left + letter * 2 + right, left + right[0] + letter + right[1:])
        if (typo := chance.choice(typos)) not in defined:
            defined.add(typo)
            texts[file] = texts[file][:start] + head + dot + typo + texts[file][end:]
            file.write_text(texts[file], encoding="utf-8")
            planted.append(head + dot + typo)
    return planted


def measure(project, library, site_packages, count=0):
    """The build, and the planted names that it shows."""
    project.prefix = offline()
    path = [str(site_packages), *filter(None, [os.environ.get("PYTHONPATH")])]
    project.env["PYTHONPATH"] = os.pathsep.join(path)
    planted = []
    if count:
        copy = shutil.copytree(site_packages / library, project.root / "lib" / library)
        planted = plant(copy, count)
    extensions = ["sphinx_copyfrom", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
    project.conf(extensions, f"LIBRARY = {library!r}\n{_CONF}", check_names=True).page("")
    build = project.build(builder="copyfrom")
    shown = (project.root / "shown.txt").read_text(encoding="utf-8")
    return build, [name for name in planted if re.search(rf"\b{name.split('.')[-1]}s?\b", shown)]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("libraries", nargs="*", default=list(PINS), help="names, or NAME=PIN")
    parser.add_argument("--plant", type=int, default=0)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    for library, _, pin in (each.partition("=") for each in options.libraries):
        with tempfile.TemporaryDirectory() as scratch:
            project = Project((options.keep or Path(scratch)) / library)
            packages = installed(*([pin] if pin else PINS[library]))
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            build, planted = measure(project, library, packages, options.plant)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"{library}: {dict(Counter(build.statuses('names')))}, {seconds:.0f} s of CPU")
        for each in build.findings:
            if each["ref"] not in planted:
                said = " ".join(each["message"].split("\n")[:2])
                print(f"  {each['file'].partition(library)[2]}:{each['line']}: {said}")
        if options.plant:
            missed = set(planted) - {each["ref"] for each in build.findings}
            total = len(set(planted))
            print(f"  {total - len(missed)} of {total} planted names found. Missed: {missed}")


if __name__ == "__main__":
    main()
