"""How many renames in the code blocks of real sites are found, beside what type checkers find.

Run as ``python -m measurements.renames [--beside ty,pyrefly,jedi] [--python PATH] CLONE...``. Each
clone has its pages in ``docs``, and a library of its own name. It is copied first. Its dependencies
and the other tools must be installed for that Python.

In a third of the Python blocks without prompts, one attribute or keyword that has the name of one
of the library's definitions or parameters is given a new spelling. Some of those belong to other
libraries, so no tool can find them all.
"""

import argparse
import ast
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from .clones import check, copied, library_files

#: These plain patterns are not how the check finds blocks.
_BLOCKS = {
    ".rst": re.compile(
        r"^( *)(?:\.\. (?:code-block|sourcecode|code|testcode)::(?: +py\w*)? *"
        r"|(?!\.\. )\S.*::|::)\n"
        r"(?: +:\w[\w-]*:.*\n)*\s*\n(?P<code>(?:\1 +\S.*\n| *\n)+)",
        re.MULTILINE,
    ),
    ".md": re.compile(r"^( *)```+ ?py.*\n(?P<code>(?:.*\n)*?) *```", re.MULTILINE | re.IGNORECASE),
}
#: Prints each attribute for which Jedi knows the type of the owner and finds no definition.
_JEDI = """
import ast, sys, jedi
for path in sys.argv[1:]:
    script = jedi.Script(path=path)
    for node in ast.walk(ast.parse(open(path).read())):
        try:
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                line, end = node.end_lineno, node.end_col_offset
                if not script.goto(line, end) and script.goto(line, end - len(node.attr) - 1):
                    owners = script.infer(node.value.end_lineno, node.value.end_col_offset)
                    print(path, node.attr) if owners else None
            elif isinstance(node, ast.Call) and node.keywords:
                for found in script.get_signatures(node.end_lineno, node.end_col_offset - 1)[:1]:
                    if not any(p.kind.name == "VAR_KEYWORD" for p in found.params):
                        for name in {k.arg for k in node.keywords} - {p.name for p in found.params}:
                            print(path, name)
        except Exception:
            pass
"""
#: How each tool is started, and which of its lines say that a name is missing.
_TOOLS = {
    "ty": (
        ["-m", "ty", "check", "--output-format", "concise", "--python", "{python}"],
        "-attribute|unknown-argument",
    ),
    "pyrefly": (
        ["-m", "pyrefly", "check", "--preset", "default", "--output-format", "min-text"],
        "missing-attribute|unexpected-keyword",
    ),
    "jedi": (["-c", _JEDI], "."),
}


@dataclass(frozen=True)
class Block:
    page: Path
    #: Where its text starts in the page's text.
    start: int
    text: str
    tree: ast.Module


def blocks_of(root):
    for page in sorted((root / "docs").rglob("*")):
        if page.suffix in _BLOCKS and not re.search("change|history|news|release|migra", page.stem):
            for match in _BLOCKS[page.suffix].finditer(page.read_text(encoding="utf-8")):
                try:
                    tree = ast.parse(textwrap.dedent(match["code"]))
                except SyntaxError:
                    continue
                yield Block(page, match.start("code"), match["code"], tree)


def names_of(root):
    """Return the names that the library defines, and those of its parameters."""
    nodes = [n for file in library_files(root) for n in ast.walk(ast.parse(file.read_bytes()))]
    definitions = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    return (
        {node.name for node in nodes if isinstance(node, definitions) and node.name[0] != "_"},
        {node.arg for node in nodes if isinstance(node, ast.arg)},
    )


def uses_in(block, defined, parameters):
    """Yield the offset in the page at which each use of one of the library's names ends."""
    lines = block.text.split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    for node in ast.walk(block.tree):
        if isinstance(node, ast.Attribute) and node.attr in defined:
            if not isinstance(node.ctx, ast.Load):
                continue
            line, end = node.end_lineno, node.end_col_offset
        elif isinstance(node, ast.keyword) and node.arg in parameters:
            line, end = node.lineno, node.col_offset + len(node.arg)
        else:
            continue
        if lines[line - 1].isascii():
            yield block.start + sum(len(text) + 1 for text in lines[: line - 1]) + margin + end


def plant(root, chance):
    """Give some uses a suffix that is found nowhere else, and return the line of each by suffix."""
    names, chosen, planted = names_of(root), defaultdict(list), {}
    for block in blocks_of(root):
        if (uses := list(uses_in(block, *names))) and chance.random() < 1 / 3:
            chosen[block.page].append(chance.choice(uses))
    for page, ends in chosen.items():
        text = page.read_text(encoding="utf-8")
        for end in reversed(ends):
            suffix = "_" + "".join(chance.choices("bcdfghjklmnpqrstvwxz", k=5))
            text = text[:end] + suffix + text[end:]
            line = text[text.rfind("\n", 0, end) + 1 : text.find("\n", end)]
            planted[suffix] = f"{page.name}:{text.count(chr(10), 0, end) + 1}: {line.strip()}"
        page.write_text(text, encoding="utf-8")
    return planted


def ours(root, python):
    report = check(root, python, "docs", "-D", "copyfrom_run=0")
    blocks = {(entry["page"], entry["ref"]) for entry in report["code"]}
    found = (f for f in report["findings"] if f["kind"] in ("code", "missing-object"))
    return [
        f"{f['file']}:{f['line']} {f['detail']}" for f in found if (f["page"], f["ref"]) in blocks
    ], json.dumps(report["findings"])


def theirs(tool, root, python):
    """Check each page's blocks as one file, after ``import LIB`` and ``from LIB import *``."""
    pages = defaultdict(lambda: f"import {root.name}\nfrom {root.name} import *\n")
    for block in blocks_of(root):
        pages[block.page] += textwrap.dedent(block.text)
    with tempfile.TemporaryDirectory(dir=root) as folder:
        files = [Path(folder, f"page{number}.py") for number in range(len(pages))]
        for file, text in zip(files, pages.values(), strict=True):
            file.write_text(text, encoding="utf-8")
        arguments, pattern = _TOOLS[tool]
        command = [python, *(each.replace("{python}", python) for each in arguments), *files]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    lines = [line for line in done.stdout.split("\n") if re.search(pattern, line)]
    return lines, "\n".join(lines)


def processor_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(clone, tools, given):
    """Print a row for each tool, and return how many renames each has found."""
    with copied(clone) as root:

        def run(tool):
            return ours(root, given.python) if tool == "ours" else theirs(tool, root, given.python)

        on_true_pages, seconds = {}, {}
        for tool in tools:
            before = processor_time()
            on_true_pages[tool] = run(tool)[0]
            seconds[tool] = processor_time() - before
        planted = plant(root, random.Random(given.seed))
        counts = Counter(planted=len(planted))
        for tool in tools:
            said = run(tool)[1]
            missed = [line for suffix, line in planted.items() if suffix not in said]
            counts[tool] = len(planted) - len(missed)
            print(
                f"| {clone.name} | {tool} | {counts[tool]} of {len(planted)} "
                f"| {len(on_true_pages[tool])} | {seconds[tool]:.1f} |"
            )
            if given.verbose and tool == "ours":
                print(*(f"  missed {line}" for line in missed), sep="\n")
                print(*(f"  on a true page {line}" for line in on_true_pages[tool]), sep="\n")
        return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--beside", default="ty")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--verbose", action="store_true")
    given = parser.parse_args()
    tools = ["ours", *filter(None, given.beside.split(","))]
    print("| Site | Tool | Renames found | Findings on the true pages | Processor, s |")
    total = sum((measure(clone.resolve(), tools, given) for clone in given.clones), Counter())
    print(", ".join(f"{tool}: {total[tool]} of {total['planted']}" for tool in tools))
    sys.exit(total["ours"] < 0.7 * total["planted"])
