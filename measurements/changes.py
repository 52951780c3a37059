"""Whether ``check --changed`` finds what a change to a library breaks, and how long it takes.

Run as ``python -m measurements.changes [--python PATH] [--edit CLONE] [CLONE...]``, with clones as
for ``measurements.renames``.

In the clone of ``--edit``, one method is renamed. The new findings and the time of ``--changed``
are compared with those of a whole check.

In the other clones, public methods and parameters that the pages' blocks use are renamed all
through the source and the stubs. To save time, one run has several renames, which are told apart by
the names in the new findings. One of them may hide another, so ``--together 1`` may find more. A
method is not drawn if a built-in type has one of its name, since the uses could not be told apart.
"""

import argparse
import ast
import json
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tests.support.project import offline

from .clones import check, copied, library_files
from .renames import blocks_of, processor_time

_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef
_BUILT_IN = {name for kind in (str, bytes, list, dict, set, int) for name in dir(kind)}
_SUFFIX = "_renamed"


class Rename(NamedTuple):
    name: str
    #: The function or class whose parameter it is. A method has none.
    of: str = ""


def git(root, *arguments):
    identity = "-c", "user.name=a", "-c", "user.email=a@example.org"
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def sources(root):
    files = library_files(root)
    stubs = [*root.glob(f"{root.name}-stubs/**/*.pyi"), *(f.with_suffix(".pyi") for f in files)]
    return [file for file in (*files, *stubs) if file.is_file()]


def callee(call):
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def functions_in(tree):
    """Yield each function with the name that calls it, and whether it is a method."""
    for owner in ast.walk(tree):
        is_class = isinstance(owner, ast.ClassDef)
        for node in ast.iter_child_nodes(owner):
            if isinstance(node, _FUNCTIONS):
                is_constructor = is_class and node.name in ("__init__", "__new__")
                yield owner.name if is_constructor else node.name, node, is_class


def used_by_the_docs(root):
    """Return the renames that would break a block, each with a line that shows its use."""
    defined, used = set(), {}
    for file in sources(root):
        for name, node, is_method in functions_in(ast.parse(file.read_bytes())):
            defined.update(
                Rename(arg.arg, name) for arg in (*node.args.args, *node.args.kwonlyargs)
            )
            if is_method and name == node.name and name not in _BUILT_IN:
                defined.add(Rename(name))
    for block in blocks_of(root):
        for call in (node for node in ast.walk(block.tree) if isinstance(node, ast.Call)):
            uses = [Rename(keyword.arg, callee(call)) for keyword in call.keywords]
            for use in (*uses, Rename(getattr(call.func, "attr", ""))):
                if use in defined and not use.name.startswith("_"):
                    used.setdefault(use, f"{block.page.name}: {ast.unparse(call)[:90]}")
    return used


def ends_in(tree, text, renames):
    """Yield the line and the column at which each name ends that is to be renamed."""
    methods = {rename.name for rename in renames if not rename.of}
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.attr in methods:
            yield node.end_lineno, node.end_col_offset
        elif isinstance(node, ast.Call):
            for keyword in node.keywords:
                if Rename(keyword.arg, callee(node) or "?") in renames:
                    yield keyword.lineno, keyword.col_offset + len(keyword.arg)
        elif isinstance(node, ast.ClassDef):  # Its body may give a method another name.
            for statement in (each for each in node.body if isinstance(each, ast.Assign)):
                names = (n for n in ast.walk(statement) if isinstance(n, ast.Name))
                yield from ((n.lineno, n.end_col_offset) for n in names if n.id in methods)
    for name, function, is_method in functions_in(tree):
        if is_method and name in methods:
            yield function.lineno, re.search(rb"def +\w+", text[function.lineno - 1]).end()
        own = {arg.arg for arg in (*function.args.args, *function.args.kwonlyargs)}
        for node in ast.walk(function):
            word = node.arg if isinstance(node, ast.arg) else getattr(node, "id", "")
            if word in own and Rename(word, name) in renames:
                yield node.lineno, node.col_offset + len(word)


def apply(root, renames):
    """Leave the library with exactly these renames."""
    git(root, "checkout", "--", ".")
    for file in sources(root):
        data = file.read_bytes()
        if any(rename.name.encode() in data for rename in renames):
            lines = data.splitlines(keepends=True)
            for line, end in sorted({*ends_in(ast.parse(data), lines, renames)}, reverse=True):
                lines[line - 1] = lines[line - 1][:end] + _SUFFIX.encode() + lines[line - 1][end:]
            file.write_bytes(b"".join(lines))


def importable(root, python, renames, kept=()):
    """Return ``kept`` and those of the renames with which the library still imports."""
    apply(root, {*kept, *renames})
    code = f"import sys; sys.path[:0] = ['src', 'lib', '.']; import {root.name}"
    done = subprocess.run([*offline(), python, "-B", "-c", code], cwd=root, capture_output=True)
    if done.returncode == 0:
        return [*kept, *renames]
    if len(renames) <= 1:
        return list(kept)
    half = len(renames) // 2
    return importable(root, python, renames[half:], importable(root, python, renames[:half], kept))


def start(root, python):
    """Commit the clone, and return its findings with the processor time and the time taken."""
    shutil.rmtree(root / "build", ignore_errors=True)  # It has a second copy of the library.
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        git(root, *command)
    return timed(root, python)


def timed(root, python, *arguments):
    processor, clock = processor_time(), time.monotonic()
    check(root, python, *arguments)
    times = processor_time() - processor, time.monotonic() - clock
    reports = (json.loads(file.read_bytes()) for file in root.parent.glob("report/**/report.json"))
    found = (finding for report in reports for finding in report["findings"])
    return {(f["page"], f["kind"], f["ref"], f["detail"]): f["message"] for f in found}, times


def measure_edit(clone, given):
    """Print the comparison with a whole check, and return whether both targets are met."""
    with copied(clone) as root:
        before, _ = start(root, given.python)
        methods = sorted(rename for rename in used_by_the_docs(root) if not rename.of)
        apply(root, {edit := random.Random(given.seed).choice(methods)})
        changed, times = timed(root, given.python, "--changed")
        (root.parent / "cache").rename(root.parent / "warm")
        whole, cold = timed(root, given.python)
    new, wanted = changed.keys() - before.keys(), whole.keys() - before.keys()
    print(
        f"{clone.name}, {edit.name} renamed: --changed has {len(new)} new findings and a whole "
        f"check {len(wanted)}; {len(new ^ wanted)} differ. With the caches of a whole check before "
        f"the edit, it takes {times[0] / cold[0]:.2f} of the processor time and "
        f"{times[1] / cold[1]:.2f} of the time of a whole check with no cache."
    )
    return new == wanted and times[1] <= cold[1] / 3


def is_about(rename, key, message):
    _, _, ref, detail = key
    named = re.search(rf"\b{rename.name}(?:{_SUFFIX})?\b", detail) or f"'{rename.name}'" in message
    return bool(named) and (not rename.of or rename.of in f"{ref} {message}")


def measure_renames(clone, count, given):
    """Print the misses, and return how many renames were made and found."""
    counts = Counter()
    with copied(clone) as root:
        before, _ = start(root, given.python)
        used = used_by_the_docs(root)
        waiting = random.Random(given.seed).sample(sorted(used), len(used))
        while waiting and (size := min(given.together, count - counts["made"])):
            renames, waiting = importable(root, given.python, waiting[:size]), waiting[size:]
            if not renames:
                continue
            apply(root, set(renames))
            after, _ = timed(root, given.python, "--changed")
            new = [(key, message) for key, message in after.items() if key not in before]
            for rename in renames:
                is_found = any(is_about(rename, *finding) for finding in new)
                counts.update(made=1, found=int(is_found))
                if not is_found:
                    kind = f"parameter of {rename.of}" if rename.of else "method"
                    print(f"  missed {rename.name} ({kind}), as in {used[rename]}")
    print(f"{clone.name}: {counts['found']} of {counts['made']} renames found", flush=True)
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("clones", nargs="*", type=Path)
    parser.add_argument("--edit", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--together", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--python", default=sys.executable)
    given = parser.parse_args()
    is_met, total = not given.edit or measure_edit(given.edit.resolve(), given), Counter()
    for done, clone in enumerate(given.clones):
        share = (given.count - total["made"]) // (len(given.clones) - done)
        total += measure_renames(clone.resolve(), share, given)
    if total:
        print(f"In all: {total['found']} of {total['made']}")
    sys.exit(not is_met or total["found"] < 0.9 * total["made"])
