"""Edit real libraries at random, and hold what a rebuild recalls against running it.

python -m measurements.rerun [--edits 500] [--at-once 1] [--sample 0] [--shares 50]

A cold build differs from a rebuild only in the examples that the rebuild recalls. So after each
edit just those are run, and their two verdicts compared. Every edit is made to the pristine
source, with the cache as a cold build of that source left it.
"""

import argparse
import ast
import compileall
import contextlib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from sphinx_copyfrom.examples.planning import plan_of
from sphinx_copyfrom.examples.session import Session
from sphinx_copyfrom.examples.sources.selection import Examples, NoExampleError, Reference
from sphinx_copyfrom.examples.verdicts import verdicts
from sphinx_copyfrom.library.description import Detail
from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.settings import LibrarySettings, Settings
from tests.support.distributions import installed


@dataclass(frozen=True)
class Subject:
    name: str
    pin: str
    setup: str = ""


NETWORKX = Subject("networkx", "networkx==3.6.1", "import networkx as nx")
MORE_ITERTOOLS = Subject("more_itertools", "more-itertools==11.2.1")
SUBJECTS = (MORE_ITERTOOLS, NETWORKX)

# Each public function, class and method whose docstring has a prompt.
_LISTING = """
import importlib, inspect, json, sys
top = importlib.import_module(sys.argv[1]).__name__
names = []
for module in [m for name, m in sorted(sys.modules.items()) if name.partition(".")[0] == top]:
    for name, found in vars(module).items():
        if name[0] != "_" and getattr(found, "__module__", "") == module.__name__:
            members = vars(found).items() if inspect.isclass(found) else ()
            for path, each in [(name, found), *((f"{name}.{n}", m) for n, m in members)]:
                if ">>>" in str(getattr(each, "__doc__", "")) and "._" not in path:
                    names.append(f"{module.__name__}.{path}")
print(json.dumps(names))
"""


def working_tree(subject, folder):
    """A folder for the path that holds a copy of the library, and the names of its examples."""
    tree = Path(tempfile.mkdtemp(dir=folder))
    source = installed(subject.pin, dependencies=False) / subject.name
    shutil.copytree(source, tree / subject.name, ignore=shutil.ignore_patterns("__pycache__"))
    for file in _sources(tree):
        compileall.compile_file(file, quiet=2)
    command = [sys.executable, "-c", _LISTING, subject.name]
    return tree, json.loads(subprocess.run(command, cwd=tree, capture_output=True).stdout)


def _sources(tree):
    return [file for file in sorted(tree.rglob("*.py")) if "tests" not in file.parts]


@dataclass(frozen=True)
class Edit:
    """The text that is to stand in a span of one file, counted in lines from 0 and in bytes."""

    kind: str
    file: Path
    start: tuple[int, int]
    end: tuple[int, int]
    text: str

    @classmethod
    def of(cls, kind, file, node, text):
        start, end = (node.lineno - 1, node.col_offset), (node.end_lineno - 1, node.end_col_offset)
        return cls(kind, file, start, end, text)

    def apply(self):
        lines = self.file.read_bytes().splitlines(keepends=True)
        before = b"".join(lines[: self.start[0]]) + lines[self.start[0]][: self.start[1]]
        after = lines[self.end[0]][self.end[1] :] + b"".join(lines[self.end[0] + 1 :])
        self.file.write_bytes(before + self.text.encode() + after)


#: Edits of the second group change what importing does, and so leave little to recall.
_LOCAL = ("body", "body", "body", "number", "number", "result", "result", "comment", "prose")
_AT_IMPORT = ("default", "constant", "method")


def _edits_of(file):
    tree = ast.parse(file.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            yield from _edits_of_function(file, node)
        elif isinstance(node, ast.ClassDef) and (last := node.body[-1]).lineno > node.lineno:
            end, margin = (last.end_lineno - 1, last.end_col_offset), " " * last.col_offset
            yield Edit("method", file, end, end, f"\n{margin}def __bool__(self): return False")
    for node in tree.body:
        if isinstance(node, ast.Assign) and "__all__" not in ast.unparse(node.targets[0]):
            yield Edit.of("constant", file, node.value, "None")


def _edits_of_function(file, node):
    has_docstring = ast.get_docstring(node) is not None
    body = node.body[has_docstring:]
    if has_docstring:
        words = ast.get_docstring(node, clean=False)
        yield Edit.of("prose", file, node.body[0], repr("Now: " + words))
    for default in node.args.defaults:
        yield Edit.of("default", file, default, "3")
    if not body or body[0].lineno == node.lineno:
        return
    first = body[0]
    line = min(each.lineno for each in [first, *getattr(first, "decorator_list", ())])
    start, margin = (line - 1, first.col_offset), " " * first.col_offset
    yield Edit("body", file, start, start, f"raise KeyboardInterrupt\n{margin}")
    yield Edit("comment", file, start, start, f"# Two lines\n{margin}# of comment.\n{margin}")
    for inner in (each for statement in body for each in ast.walk(statement)):
        if isinstance(inner, ast.Constant) and type(inner.value) is int:
            yield Edit.of("number", file, inner, str(inner.value + 1))
        elif isinstance(inner, ast.Return | ast.Yield) and inner.value:
            yield Edit.of("result", file, inner.value, "None")


@contextlib.contextmanager
def _on_the_path(tree):
    sys.path.insert(0, str(tree))
    try:
        yield
    finally:
        sys.path.remove(str(tree))


class Bench:
    """One library in a working tree, and the cache of a cold build of it."""

    def __init__(self, subject, folder, sample=0, seed=0):
        self._name, self._random = subject.name, random.Random(seed)
        self._tree, names = working_tree(subject, folder)
        self._cache, self._cold = self._tree / "cache", self._tree / "cold"
        self._settings = Settings(
            {subject.name: LibrarySettings(setup=subject.setup)},
            cache_dir=str(self._cache),
            timeout=20,
            memory_mb=500,
        )
        if sample:
            names = sorted(self._random.sample(names, min(sample, len(names))))
        with self._libraries() as libraries:
            library, self._plans = libraries.of(self._name), {}
            described = library.describe(names, Detail.DOCSTRING)
            for name, found in described.items():
                with contextlib.suppress(NoExampleError):
                    selection = Examples(found.text).select(Reference(name))
                    plan = plan_of(Session.of(found, selection, library), self._settings)
                    if plan.task.statements:
                        self._plans[name] = plan
            self._pristine, self._seconds = {}, {}
            for name, outcome in self._run(libraries, list(self._plans)):
                library.keep_run(self._plans[name].task, outcome)
                self._pristine[name], self._seconds[name] = (
                    self._verdict(name, outcome),
                    outcome.seconds,
                )
        shutil.copytree(self._cache, self._cold)
        self._homes = {name: self._tree / described[name].file for name in self._plans}

    def __len__(self):
        return len(self._plans)

    @contextlib.contextmanager
    def _libraries(self):
        with _on_the_path(self._tree), Libraries(self._settings) as libraries:
            yield libraries

    def _run(self, libraries, names, seconds=None):
        library = libraries.of(self._name)

        def work(name):
            return library.run(self._plans[name].task, seconds=seconds)

        return libraries.each(work, names, "running")

    def _verdict(self, name, outcome):
        [checked] = verdicts(self._plans[name], outcome, self._settings)
        return checked.status, checked.reason, checked.line

    def _candidates(self, files):
        found = {}
        for edit in (edit for file in files for edit in _edits_of(file)):
            found.setdefault(edit.kind, []).append(edit)
        return found

    @contextlib.contextmanager
    def _after(self, edits):
        """The libraries of a rebuild, and the outcomes that it recalls."""
        before = {edit.file: edit.file.read_bytes() for edit in edits}
        for edit in sorted(edits, key=lambda edit: edit.start, reverse=True):
            edit.apply()
        shutil.copytree(self._cold, self._cache, dirs_exist_ok=True)
        try:
            with self._libraries() as libraries:
                recall = libraries.of(self._name).recall_run
                found = {name: recall(plan.task) for name, plan in self._plans.items()}
                yield libraries, {name: outcome for name, outcome in found.items() if outcome}
        finally:
            for file, content in before.items():
                file.write_bytes(content)
                compileall.compile_file(file, quiet=2, force=True)

    def shares(self, count):
        """For edits of one function's body each, the share of the examples that run again."""
        for edit in self._random.sample(self._candidates(_sources(self._tree))["body"], count):
            with self._after([edit]) as (_, recalled):
                yield 1 - len(recalled) / len(self)

    def _batches(self, count, at_once):
        # An edit proves something only in a file that the examples use.
        candidates = self._candidates(
            sorted({f for f in self._homes.values() if f.suffix == ".py"})
        )
        while count:
            alone = self._random.random() < 0.1
            batch = []
            while len(batch) < (1 if alone else min(at_once, count)):
                kind = self._random.choice(_AT_IMPORT if alone else _LOCAL)
                new = self._random.choice(candidates[kind])
                if all(e.file != new.file or e.end < new.start or new.end < e.start for e in batch):
                    batch.append(new)
            count -= len(batch)
            yield batch

    def compare(self, count, at_once=1):
        """Counts, and each recalled verdict that running does not give."""
        tally, wrong = Counter(), []
        for edits in self._batches(count, at_once):
            with self._after(edits) as (libraries, recalled):
                tally.update(edits=len(edits), rebuilds=1, recalled=len(recalled))
                differing = [
                    name
                    for name, outcome in self._run(libraries, list(recalled))
                    if self._verdict(name, outcome) != self._verdict(name, recalled[name])
                ]
                # That the edits do break examples shows that the comparison could have failed.
                others = [n for n in self._plans if n not in recalled and self._seconds[n] < 0.3]
                tally["to run again"] += len(self) - len(recalled)
                tally["rebuilds with a changed verdict"] += any(
                    self._verdict(name, outcome) != self._pristine[name]
                    for name, outcome in list(self._run(libraries, others[:3], seconds=1))
                )
            for name in differing:
                if self._varies(name):
                    tally["random"] += 1
                else:
                    wrong.append((name, edits))
        return tally, wrong

    def _varies(self, name):
        """Whether it gives two verdicts with no edit at all."""
        with (
            _on_the_path(self._tree),
            Libraries(replace(self._settings, cache_dir="")) as libraries,
        ):
            runs = self._run(libraries, [name] * 30)
            return any(self._verdict(*run) != self._pristine[name] for run in list(runs))


def main():
    parser = argparse.ArgumentParser(prog="python -m measurements.rerun")
    parser.add_argument("--edits", type=int, default=500, help="half for each library")
    parser.add_argument("--at-once", type=int, default=1, help="edits before each rebuild")
    parser.add_argument("--sample", type=int, default=0, help="examples a library; 0 is all")
    parser.add_argument("--shares", type=int, default=50, help="edits of a body in networkx")
    arguments = parser.parse_args()
    if not os.environ.get("COPYFROM_OFFLINE"):
        for subject in SUBJECTS:
            installed(subject.pin, dependencies=False)
        os.environ["COPYFROM_OFFLINE"] = "1"
        flags = "-n" if os.geteuid() == 0 else "-rn"
        os.execvp("unshare", ["unshare", flags, *sys.orig_argv])
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        if arguments.shares:
            bench = Bench(NETWORKX, folder)
            shares = sorted(bench.shares(arguments.shares))
            print(
                f"{len(shares)} edits of one body in networkx, {len(bench)} examples. Run again: "
                f"median {statistics.median(shares):.1%}, mean {statistics.mean(shares):.1%}, "
                f"most {shares[-1]:.1%}",
                flush=True,
            )
        for subject in SUBJECTS if arguments.edits else ():
            bench = Bench(subject, folder, arguments.sample)
            tally, wrong = bench.compare(arguments.edits // 2, arguments.at_once)
            print(f"{subject.name}, {len(bench)} examples: {dict(tally)}", flush=True)
            faults += wrong
    print(*faults, f"{len(faults)} recalled verdicts differ from a cold build's.", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
