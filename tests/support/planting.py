"""Plant wrong outputs in a real site, and learn from other tools than ours which ones show."""

import json
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path

_PROMPT = re.compile(r"\s*(>>>|\.\.\.)( |$)")
_NOT_OUTPUT = re.compile(r"\s*($|Traceback|\.\.\.|```|:::|\"\"\"|''')")
_MARK = re.compile(r"WRONG(\d+)X")

#: For ``conf.py``: it has the doctest builder list the first failure of each block.
_WITNESS = """
def _witness():
    import json
    from sphinx.ext.doctest import DocTestBuilder, SphinxDocTestRunner as Runner
    state, test_doc, run = {}, DocTestBuilder.test_doc, Runner.run

    def note_page(self, docname, doctree):
        state.update(page=docname, file=self.outdir / "failures.jsonl")
        return test_doc(self, docname, doctree)

    def note_block(self, *arguments, **options):
        state["failed"] = False
        return run(self, *arguments, **options)

    def noting(report):
        def note(self, out, test, example, got):
            if not state["failed"]:
                with open(state["file"], "a") as file:
                    print(json.dumps([state["page"], example.source]), file=file)
            state["failed"] = True
            return report(self, out, test, example, got)
        return note

    DocTestBuilder.test_doc, Runner.run = note_page, note_block
    Runner.report_failure = noting(Runner.report_failure)
    Runner.report_unexpected_exception = noting(Runner.report_unexpected_exception)

import sys
if "doctest" in sys.argv:
    _witness()
"""


def under_sphinx(project, source="docs"):
    """The page and first failing statement of each block that ``-b doctest`` fails, and its log."""
    conf = project.root / source / "conf.py"
    if _WITNESS not in conf.read_text(encoding="utf-8"):
        conf.write_text(conf.read_text(encoding="utf-8") + _WITNESS, encoding="utf-8")
    listed = project.root / "out/doctest/failures.jsonl"
    listed.unlink(missing_ok=True)
    off = ("-E", "-D", "copyfrom_check_examples=0")
    build = project.build(*off, builder="doctest", doctrees="theirs", source=source)
    assert "Doctest summary" in build.stdout, build.stderr
    lines = listed.read_text().splitlines() if listed.exists() else []
    # A block of several groups is run, and may fail, in each.
    return [tuple(json.loads(line)) for line in lines], build.text("output.txt")


def disagreements(theirs, build):
    """The blocks that only ``-b doctest`` fails, and the findings that only we give."""
    ours = [each for each in build.findings if each["kind"].startswith(("example-", "syntax"))]
    missed = []
    for page, source in theirs:
        code = " ".join(source.split())
        same = [f for f in ours if f["page"] == page and f["detail"].rstrip("…") in code]
        if same:
            ours.remove(max(same, key=lambda finding: len(finding["detail"])))
        else:
            missed.append((page, source))
    return missed, ours


@dataclass(frozen=True)
class Output:
    """A statement's expected output, as the indices of its lines in a file."""

    path: Path
    lines: range


def outputs(project, *folders):
    found = []
    for folder in folders:
        for path in sorted((project.root / folder).rglob("*")):
            if path.suffix in (".py", ".rst", ".md"):
                found += _outputs_in(path)
    return found


def _outputs_in(path):
    lines, is_code = path.read_text(encoding="utf-8").split("\n"), False
    for index, line in enumerate(lines):
        prompt = _PROMPT.match(line)
        if is_code and not prompt and not _NOT_OUTPUT.match(line):
            later = range(index + 1, len(lines))
            ends = (n for n in later if re.match(r"\s*($|>>>|```|:::|\"\"\")", lines[n]))
            yield Output(path, range(index, next(ends, len(lines))))
        is_code = bool(prompt) and (prompt[1] == ">>>" or is_code)


def plant(chosen):
    """Returns the files' former bytes, for ``restore``."""
    before = {each.path: each.path.read_bytes() for each in chosen}
    texts = {path: data.decode().split("\n") for path, data in before.items()}
    for number, each in enumerate(chosen):
        lines, index = texts[each.path], each.lines[0]
        lines[index] = re.sub(r"^\s*", rf"\g<0>WRONG{number}X", lines[index], count=1)
    for path, lines in texts.items():
        path.write_bytes("\n".join(lines).encode())
    return before


def restore(before):
    for path, data in before.items():
        path.write_bytes(data)


def seeded(candidates, count, seed, witness):
    """Some of those outputs whose being wrong shows in the text that ``witness()`` returns."""
    before = plant(candidates)
    noticed = sorted({int(number) for number in _MARK.findall(witness())})
    restore(before)
    picked = random.Random(seed).sample(noticed, min(count, len(noticed)))
    return [candidates[number] for number in picked]


def under_doctest(project, *modules):
    """What the standard runner prints about these modules' docstrings. Nothing, if they pass."""
    code = "import doctest, importlib, sys\n"
    code += "for name in sys.argv[1:]: doctest.testmod(importlib.import_module(name))"
    done = project.run([*project.prefix, sys.executable, "-c", code, *modules])
    return done.stdout + done.stderr
