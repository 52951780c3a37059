"""Run the wrong and the corrected example of every kind of finding, and record the messages.

A section of findings.md is a transcript with one step that exits with 1. The steps before that one
make the wrong example, and the steps after it make the corrected one. To save time, all sections
share one project: it is checked with every fault in it, and then with every correction.
"""

import re

from sphinx_copyfrom.cli.explain import sections

from . import transcripts

FILE = transcripts.ROOT / "sphinx_copyfrom/findings.md"
CONF = """\
import os, sys
sys.path.insert(0, os.path.abspath(".."))
extensions = ["sphinx_copyfrom", "sphinx_copyfrom.paddle", "sphinx.ext.autodoc"]
suppress_warnings = ["toc"]
copyfrom_check_all = True
"""
PROJECT = {"docs/conf.py": CONF, "docs/index.rst": "Shop\n====\n", "shop/__init__.py": ""}
#: For each program: the options with which it prints the findings that the sections need of it,
#: and what separates two findings.
PROGRAMS = {
    "sphinx-copyfrom": (" --all", r"\n\n(?=\S)"),
    "sphinx-build": (" -D copyfrom_run=0 -D copyfrom_check_all=0", r"\n(?=\S)"),
}


def _split(section):
    """Return the steps of the wrong example, the step with the message, and the other steps."""
    steps = list(transcripts.STEP.finditer(section))
    [at] = [number for number, step in enumerate(steps) if step["argument"] == "exit 1"]
    return steps[:at], steps[at], steps[at + 1 :]


def _findings(terminal, command):
    """Run a command that has findings, and return what it prints for each."""
    option, separator = PROGRAMS[command.split()[0]]
    return re.split(separator, terminal.run(command + option, 1))


def _message(kind, findings):
    """Return the text of the one finding of a kind."""
    label = re.compile(rf"\A\S+: {kind} |\[copyfrom\.{kind}\]$", re.MULTILINE)
    own = list(filter(label.search, findings))
    if len(own) != 1:
        raise RuntimeError(f"{len(own)} findings are of the kind {kind}:\n" + "\n\n".join(findings))
    return own[0].rstrip()


def current():
    """Return findings.md with today's messages. Raise if a corrected example has a finding."""
    parts = {kind: _split(section) for kind, section in sections().items()}
    commands = {kind: transcripts.commands(shown)[0] for kind, (_, shown, _) in parts.items()}
    recorded = []
    with transcripts.new_terminal() as terminal:
        for path, text in PROJECT.items():
            terminal.write(path, text)
        steps = {kind: list(map(terminal.follow, wrong)) for kind, (wrong, _, _) in parts.items()}
        found = {each: _findings(terminal, each) for each in dict.fromkeys(commands.values())}
        for kind, (_, shown, corrected) in parts.items():
            output = f"$ {commands[kind]}\n{_message(kind, found[commands[kind]])}\n"
            recorded += [*steps[kind], transcripts.with_text(shown, output)]
            recorded += map(terminal.follow, corrected)
        terminal.run("sphinx-build -q -W docs build", 0)  # A build gives every kind of finding.
    return transcripts.STEP.sub(lambda _: recorded.pop(0), FILE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    FILE.write_text(current(), encoding="utf-8")
