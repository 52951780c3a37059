"""How many faults planted in real docstrings are found, and how many ``fix`` undoes exactly.

Run as ``python -m measurements.docstring_faults [COUNT [SEED]]``. The entries to spoil are found by
patterns of this file's own, so what the check cannot read counts against it.
"""

import ast
import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from sphinx_copyfrom.library.description import Detail
from tests.support.distributions import installed
from tests.support.docstring_sweeps import PINS, libraries_on, public_names, sweep

KINDS = ("renamed", "misspelt", "dropped", "added", "default")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Target:
    """A parameter that a public object's own docstring describes."""

    ref: str
    file: str
    name: str
    #: Indices of the file's lines.
    entry: range
    docstring: range
    default: ast.expr | None
    others: frozenset
    is_alone: bool
    takes_any_keyword: bool


def _targets(ref, file, node, lines):
    own = [each for each in node.body if getattr(each, "name", "") == "__init__"]
    function = node if isinstance(node, _FUNCTIONS) else own and own[-1]
    if not function or not ast.get_docstring(node):
        return []
    given, docstring = function.args, range(node.body[0].lineno, node.body[0].end_lineno - 1)
    defaults = dict(zip(reversed(given.args), reversed(given.defaults), strict=False))
    defaults |= dict(zip(given.kwonlyargs, given.kw_defaults, strict=True))
    every, found = [*given.args, *given.kwonlyargs], {}
    for each in every:
        head = re.compile(rf"( +)(?::param {each.arg}:|{each.arg}(?: \(.*\))? ?:)")
        starts = [n for n in docstring if head.match(lines[n])]
        is_listed = starts and re.search(
            r"Parameters|Args:|:param", "".join(lines[docstring.start : starts[0] + 1])
        )
        if is_listed and len(starts) == 1 and not re.match("_|self$|cls$", each.arg):
            inside = re.compile(rf"{head.match(lines[starts[0]])[1]} |\s*$")
            later = range(starts[0] + 1, docstring.stop)
            end = next((n for n in later if not inside.match(lines[n])), docstring.stop)
            found[each] = range(starts[0], end)
    names = frozenset(each.arg for each in every)
    return [
        Target(
            ref,
            file,
            each.arg,
            entry,
            docstring,
            defaults.get(each),
            names,
            len(found) == 1,
            bool(given.kwarg),
        )
        for each, entry in found.items()
    ]


def targets_of(package, folder):
    with libraries_on([folder]) as libraries:
        located = libraries.describe(public_names(package, [folder]), Detail.EXISTENCE)
    found, by_file = [], defaultdict(dict)
    for name, each in located.items():
        by_file[each.file].setdefault(each.line, []).append(name)
    for file, refs in sorted(by_file.items()):
        if not (file.endswith(".py") and file.startswith(package)):
            continue
        lines = (folder / file).read_text("utf-8").split("\n")
        for node in ast.walk(ast.parse("\n".join(lines))):
            if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                firsts = [each.lineno for each in [node, *node.decorator_list[:1]]]
                # Not an alias, which has a docstring of its own.
                names = (name for first in firsts for name in refs.get(first, ()))
                if ref := next((each for each in names if each.endswith(f".{node.name}")), None):
                    found += _targets(ref, file, node, lines)
    return found


def _other_default(target, lines):
    value = getattr(target.default, "value", None)
    if not isinstance(target.default, ast.Constant) or value in (None, ""):
        return {}
    if isinstance(value, str):
        pattern, other = rf"(?<=['\"]){re.escape(value)}(?=['\"])", "other"
    else:
        pattern = r"True|False" if isinstance(value, bool) else r"\d[\d.]*(?:e-?\d+)?(?<!\.)"
        other = repr(not value if isinstance(value, bool) else value + 7)
    stated = re.compile(rf"[Dd]efaults?(?: value)?(?: is| to)?[ :=`'\"]+({pattern})")
    for n in target.entry:
        match = stated.search(lines[n])
        if match and (isinstance(value, str) or ast.literal_eval(match[1]) == value):
            return {n: [lines[n][: match.start(1)] + other + lines[n][match.end(1) :]]}
    return {}


def spoil(kind, target, lines, unrelated, rng):
    """The lines that take the place of some of the file's, or none if the fault does not apply."""
    name, first = target.name, target.entry.start
    if kind == "default":
        return _other_default(target, lines)
    if kind == "dropped":
        return {} if target.is_alone else {n: [] for n in target.entry}
    at = rng.randrange(len(name))
    new = name[:at] + name[at] + name[at:] if kind == "misspelt" else unrelated
    if new in target.others:
        return {}
    renamed = re.sub(rf"(?<=\s){name}\b", new, lines[first], count=1)
    if kind == "added":
        # A function with **kwargs does take it, so the entry would be no fault.
        margin = re.match(" +", renamed)[0]
        entry = [re.sub(r"[,(]? ?default.*|\\$", "", renamed), f"{margin}    One more."]
        return {} if target.takes_any_keyword else {first: [*entry, lines[first]]}
    types = [n for n in target.docstring if f":type {name}:" in lines[n]]
    return {first: [renamed]} | {n: [lines[n].replace(name, new, 1)] for n in types}


def measure(packages, folder, scratch, count, seed):
    """For each planted fault: its kind, its target, whether it was found, and whether undone."""
    rng = random.Random(seed)
    targets = [each for package in packages for each in targets_of(package, folder)]
    vocabulary = sorted({each.name for each in targets})
    rng.shuffle(targets)
    files = {each.file for each in targets}
    sources = {file: (folder / file).read_text("utf-8").split("\n") for file in files}
    planted, changes = {}, defaultdict(dict)
    for kind in KINDS:
        before = len(planted)
        for target in targets:
            if target.ref not in planted and len(planted) - before < count // len(KINDS):
                lines = sources[target.file]
                if change := spoil(kind, target, lines, rng.choice(vocabulary), rng):
                    changes[target.file] |= change
                    undoing = sorted((*new, lines[n]) for n, new in change.items())
                    planted[target.ref] = kind, target, undoing
    for package in packages:
        shutil.copytree(folder / package, scratch / package, ignore=shutil.ignore_patterns("tests"))
    for beside in folder.glob("*.libs"):  # Compiled modules find these by a relative path.
        (scratch / beside.name).symlink_to(beside)
    for file, change in changes.items():
        lines = [new for n, line in enumerate(sources[file]) for new in change.get(n, [line])]
        (scratch / file).write_text("\n".join(lines), "utf-8")
    known = {(each.ref, each.problem.detail) for each in sweep(list(planted), [folder]).findings}
    findings = sweep(list(planted), [scratch, folder]).findings
    findings = [each for each in findings if (each.ref, each.problem.detail) not in known]
    for ref, (kind, target, undoing) in planted.items():
        own = [each for each in findings if each.ref == ref]
        edits = sorted((*edit.old, *edit.new) for each in own for edit in each.edits)
        yield kind, target, bool(own), edits == undoing


def main(count="500", seed="1"):
    with tempfile.TemporaryDirectory() as scratch:
        folder = installed(*PINS.values())
        results = list(measure(list(PINS), folder, Path(scratch), int(count), int(seed)))
    planted = Counter(kind for kind, *_ in results)
    found = Counter(kind for kind, _, is_found, _ in results if is_found)
    undone = Counter(kind for kind, *_, is_undone in results if is_undone)
    for kind, target, is_found, _ in results:
        if not is_found:
            where = f"{target.file}:{target.entry.start + 1}"
            print(f"Missed: {kind} {target.name} of {target.ref}, {where}")
    for kind in KINDS:
        print(f"{kind}: {planted[kind]} planted, {found[kind]} found, {undone[kind]} undone")
    fixable = sum(planted[kind] for kind in ("renamed", "misspelt", "default"))
    print(f"{found.total()} of {planted.total()} found, {undone.total()} of {fixable} undone")


if __name__ == "__main__":
    main(*sys.argv[1:])
