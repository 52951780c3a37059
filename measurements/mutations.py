"""Plant faults in real pages and docstrings that pass, and count those that still do.

Usage: python -m measurements.mutations [COUNT [SEED]]

Each fault is alone in its page or docstring, so one build tries many. The faults are made with
plain patterns, so that they do not share a blind spot with the parsers under test.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from tests.support.distributions import installed
from tests.support.paddle_site import SITE, copy_pages
from tests.support.project import Project, offline

from . import faults

MORE_ITERTOOLS = "more-itertools==11.2.1"
_GOOD = ("passed", "verified")

#: Prints, for each library, the examples of its docstrings, as plain doctest text.
_LIST_EXAMPLES = r"""
import inspect, json, pkgutil, re, sys, textwrap
found = {}
for name in sys.argv[1:]:
    try:
        target = pkgutil.resolve_name(name)
    except Exception:
        continue
    doc = inspect.getdoc(target) or ""
    if name.startswith("paddle"):  # The first block, since each runs alone.
        block = re.search(r"(?m)^( +)>>> .*\n(?:\1.*\n|\n)*", doc + "\n")
        doc = textwrap.dedent(block[0]) if block else ""
    found[name] = [getattr(target, "__module__", ""), doc]
print(json.dumps(found))
"""


@dataclass(frozen=True)
class Mutant:
    corpus: str
    name: str
    fault: faults.Fault
    status: str

    @property
    def survives(self):
        return self.status in _GOOD


def _project(folder, **settings):
    project = Project(folder).myst(["sphinx_copyfrom.paddle"], **settings)
    project.prefix = offline()
    packages = installed(MORE_ITERTOOLS, dependencies=False)
    project.env["PYTHONPATH"] = str(packages)
    return project


def _run_docstrings(project, library, docstrings):
    """The status of each ``(module, docstring)``, copied by a marker from a stand-in function."""
    # Like the real functions, these see the names of the module that defines them.
    lines = [f"import {library}", "def make(module, doc):", "    def f(): pass"]
    lines += ["    f.__module__, f.__doc__ = module, doc", "    return f"]
    lines += [f"f{n} = make({module!r}, {doc!r})" for n, (module, doc) in enumerate(docstrings)]
    project.write(f"lib/of_{library}.py", "\n".join(lines).encode())
    project.page("\n\n".join(f"COPY-FROM: of_{library}.f{n}" for n in range(len(docstrings))))
    examples = project.build(builder="copyfrom").examples
    return [examples[f"of_{library}.f{n}"] for n in range(len(docstrings))]


def in_docstrings(folder, library, count, rng):
    from sphinx_copyfrom.paddle.defaults import with_defaults

    paddle = with_defaults({})["copyfrom_libraries"]["paddle"]
    project = _project(folder, libraries={"of_paddle": paddle})
    if library == "paddle":
        text = "".join(page.read_text("utf-8") for page in sorted(SITE.glob("api/**/*.rst")))
        names = sorted(set(re.findall(r"COPY-FROM: *([\w.]+)", text)))
    else:
        listing = "import more_itertools as m; print(*m.more.__all__, *m.recipes.__all__)"
        listed = project.run([sys.executable, "-c", listing]).stdout.split()
        names = [f"{library}.{name}" for name in listed]
    listed = project.run([*project.prefix, sys.executable, "-c", _LIST_EXAMPLES, *names])
    found = json.loads(listed.stdout.splitlines()[-1])
    names = [name for name in found if faults.in_output(found[name][1])]
    names = rng.sample(names, min(len(names), count))
    before = _run_docstrings(project, library, [found[name] for name in names])
    by_kind = {}
    for name, entry in zip(names, before, strict=True):
        if entry["status"] == "passed" and entry["seconds"] < 1:
            for fault in faults.in_output(found[name][1]):
                by_kind.setdefault(fault.kind, {}).setdefault(name, []).append(fault)
    chosen = _draw(by_kind, count, rng)
    texts = [(found[name][0], fault.planted_in(found[name][1])) for name, fault in chosen]
    after = _run_docstrings(project, library, texts)
    return [Mutant(library, *pick, e["status"]) for pick, e in zip(chosen, after, strict=True)]


def _draw(by_kind, count, rng, once_each=False):
    """Kinds take turns, and so do places, so that neither digits nor long outputs crowd out all."""
    chosen, used = [], set()
    while by_kind and len(chosen) < count:
        kind = list(by_kind)[len(chosen) % len(by_kind)]
        name = rng.choice(sorted(by_kind[kind]))
        left = by_kind[kind][name]
        if name not in used:
            chosen.append((name, left.pop(rng.randrange(len(left)))))
            used.update([name] if once_each else [])
        if not left or name in used:
            del by_kind[kind][name]
        if not by_kind[kind]:
            del by_kind[kind]
    return chosen


def in_pages(folder, section, count, rng):
    """Signatures of Paddle's API pages, or the categories and rows of its mapping pages."""
    pattern, find = {
        "signatures": ("api/**/*.rst", faults.in_signature),
        "mappings": ("mapping/*/**/*.md", faults.in_mapping),
    }[section]
    project = _project(folder, run=False)
    project.page("")
    files = sorted(SITE.glob(pattern))
    files = rng.sample(files, min(len(files), 2 * count))
    copy_pages(files, project.root / "docs")
    suffix = files[0].suffix

    def first_of_each_page():
        entries = project.build(builder="copyfrom").report[section]
        return {entry["page"]: entry["status"] for entry in reversed(entries)}

    by_kind = {}
    for page, status in first_of_each_page().items():
        text = (SITE / (page + suffix)).read_text("utf-8")
        for fault in find(text) if status == "verified" else ():
            by_kind.setdefault(fault.kind, {}).setdefault(page, []).append(fault)
    chosen = _draw(by_kind, count, rng, once_each=True)
    for page, fault in chosen:
        text = fault.planted_in((SITE / (page + suffix)).read_text("utf-8"))
        project.write(f"docs/{page}{suffix}", text.encode())
    after = first_of_each_page()
    mutants = [Mutant(f"Paddle's {section}", page, fault, after[page]) for page, fault in chosen]
    if section == "mappings":
        return [_excused(each, project) if each.survives else each for each in mutants]
    return mutants


_SOURCE = """
import inspect, pkgutil, sys
api = pkgutil.resolve_name(sys.argv[1])
print(api.__doc__)
print(inspect.getsource(api))
"""


def _excused(mutant, project):
    """A mapping page shows neither aliases nor what is positional-only, so ask the libraries."""
    text = (SITE / f"{mutant.name}.md").read_text("utf-8")
    apis = re.findall(r"(?m)^### *\[(.*?)\]", text.replace("\\", ""))
    if (mutant.fault.old, mutant.fault.new) == ("仅参数名不一致", "参数完全一致"):
        plain = re.sub(r"</?font[^>]*>", "", text)
        renamed = re.findall(r"(?m)^\| *([a-z]\w*) *\| *(?!\1\b)[a-z]\w* *\|", plain)
        code = project.run([sys.executable, "-c", _SOURCE, apis[1]]).stdout
        if renamed and all(re.search(rf"(?i)alias.*\b{name}\b", code) for name in renamed):
            return replace(mutant, fault=replace(mutant.fault, excuse="Paddle takes an alias"))
    draft = project.cli("map", *apis).stdout
    if re.search(rf"[( ]{re.escape(mutant.fault.old)}[,=].* /[,)]", draft):
        return replace(mutant, fault=replace(mutant.fault, excuse=faults.POSITIONAL_ONLY))
    return mutant


def run(folder, count, seed):
    rng, share = random.Random(seed), count // 4
    return [
        *in_docstrings(folder / "a", "more_itertools", share, rng),
        *in_docstrings(folder / "b", "paddle", share, rng),
        *in_pages(folder / "c", "signatures", share, rng),
        *in_pages(folder / "d", "mappings", share, rng),
    ]


def main(count="2000", seed="1"):
    with tempfile.TemporaryDirectory() as folder:
        mutants = run(Path(folder), int(count), int(seed))
    print(
        "| Planted in | Fault | Count | Failed | No longer passed | Within a tolerance | Missed |"
    )
    print("|---|---|---|---|---|---|---|")
    for (corpus, kind), total in Counter((m.corpus, m.fault.kind) for m in mutants).items():
        own = [m for m in mutants if (m.corpus, m.fault.kind) == (corpus, kind)]
        failed = sum(m.status == "failed" for m in own)
        alive = Counter(bool(m.fault.excuse) for m in own if m.survives)
        cells = (corpus, kind, total, failed, total - failed - alive.total(), alive[1], alive[0])
        print(f"| {' | '.join(map(str, cells))} |")
    print(Counter(m.fault.excuse for m in mutants if m.survives and m.fault.excuse))
    missed = [m for m in mutants if m.survives and not m.fault.excuse]
    for mutant in missed:
        print(f"Missed in {mutant.name}: {mutant.fault}")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main(*sys.argv[1:])
