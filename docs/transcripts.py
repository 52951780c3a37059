"""Follow a page of the manual in an empty folder, and record what its commands print.

A comment on the line above a fenced block says what a reader does with that block:

    <!-- write: PATH -->     saves it as that file
    <!-- append: PATH -->    adds it to the end of that file
    <!-- run -->             types each of its "$ " lines, and the last one exits with 0
    <!-- run: exit 1 -->     the same, with another exit status

A comment ``<!-- copy: FOLDER -->`` stands alone, and starts from a folder of this repository.

Each "$ " line gets a shell of its own, in the same folder. `python -m docs.transcripts PAGE...`
replaces what stands under those lines with today's output. With no page, it does that for all.
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = sorted(ROOT.glob("docs/*.md"))
STEP = re.compile(
    r"^<!-- copy: (?P<folder>\S+) -->\n|"
    r"^<!-- (?P<action>write|append|run)(?:: (?P<argument>.*?))? -->\n"
    r"(?P<fence>`{3,}).*\n(?P<text>(?s:.*?))^(?P=fence)\n",
    re.MULTILINE,
)
#: What differs from one machine or run to the next, and what the manual shows in its place.
_VARYING = [
    (r"(?<=sphinx-copyfrom/)[0-9a-f]{8,}", "…"),
    (r"(?<=tried to reach 127\.0\.0\.1:)\d+", "…"),
    (r"(?m)(?<=^> )\S+(?=/example\.py)", "…"),
    (r"(?<=since commit )[0-9a-f]+", "…"),
    (r"(?<=It ran for )[\d.]+", "0.01"),
    (r"(?m)^.*Landlock.*\n", ""),
    (r"(?m)^\[\d+ s\] .*\n", ""),  # The progress of a slow run.
]


class Terminal:
    """A shell in the folder ~/project of a user whose home is a temporary folder."""

    def __init__(self, home):
        self.home = Path(home).resolve()
        self.folder = self.home / "project"
        self.folder.mkdir()
        kept = ("LANG", "LC_ALL", "SYSTEMROOT")
        self.env = {name: os.environ[name] for name in kept if name in os.environ}
        self.env.update(
            HOME=str(self.home),
            PATH=sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
            PYTHONUNBUFFERED="1",  # So that stdout and stderr keep their order, as on a screen.
            PYTHONUTF8="1",
            NO_COLOR="1",
            COLUMNS="100",
        )
        (self.home / ".gitconfig").write_text("[user]\nname = you\nemail = you@example.com\n")

    def follow(self, step):
        """Do what a match of ``STEP`` says, and return the step with its commands' real output."""
        if step["folder"]:
            litter = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / step["folder"], self.folder, ignore=litter, dirs_exist_ok=True)
        elif step["action"] != "run":
            self.write(step["argument"], step["text"], "a" if step["action"] == "append" else "w")
        else:
            *first, last = commands(step)
            shown = [f"$ {command}\n{self.run(command, None)}" for command in first]
            return with_text(step, "".join(shown) + f"$ {last}\n{self.run(last, status(step))}")
        return step[0]

    def write(self, path, text, mode="w"):
        """Save a file, and make its folder if need be."""
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open(mode, encoding="utf-8") as stream:
            stream.write(text)

    def run(self, command, expected_status):
        """Return what a command prints. Raise if it exits with an unexpected status."""
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        if done.returncode not in ((0, 1) if expected_status is None else (expected_status,)):
            raise RuntimeError(f"`{command}` exited with {done.returncode}:\n{done.stdout}")
        return self._on_any_machine(done.stdout)

    def _on_any_machine(self, output):
        output = re.sub(re.escape(sys.prefix) + r"/bin/python[\d.]*", "~/venv/bin/python", output)
        output = output.replace(str(self.home), "~")
        for pattern, replacement in _VARYING:
            output = re.sub(pattern, replacement, output)
        return "".join(line.rstrip() + "\n" for line in output.rstrip().splitlines())


@contextlib.contextmanager
def new_terminal():
    with tempfile.TemporaryDirectory() as home:
        yield Terminal(home)


def commands(step):
    """Return the commands of a step that runs some."""
    return re.findall(r"^\$ (.*)", step["text"], re.MULTILINE)


def status(step):
    """Return the exit status that a step's last command must have."""
    return int((step["argument"] or "0").removeprefix("exit "))


def with_text(step, text):
    """Return a step with other text in its block."""
    return step.string[step.start() : step.start("text")] + text + step["fence"] + "\n"


def current(page):
    """Return the text of a page with today's output under each of its commands."""
    with new_terminal() as terminal:
        return STEP.sub(terminal.follow, page)


if __name__ == "__main__":
    for file in list(map(Path, sys.argv[1:])) or PAGES:
        file.write_text(current(file.read_text(encoding="utf-8")), encoding="utf-8")
