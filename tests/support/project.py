"""A throwaway Sphinx project with a throwaway library, built by a real sphinx-build."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
import weakref
from dataclasses import dataclass
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from . import forked_sphinx

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"
#: What starts the product. `dev.py windows` names one that starts it in Wine.
PYTHON = os.environ.get("COPYFROM_WINE_PYTHON", sys.executable)

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives this guarantee")


def offline():
    """The command prefix for running other projects' examples."""
    for prefix in (["unshare", "-n"], ["unshare", "-rn"]):
        if shutil.which("unshare") and subprocess.run([*prefix, "true"]).returncode == 0:
            return prefix
    pytest.skip(
        "other projects' examples are only run under `unshare -n`, which does not work here"
    )


def function(name, docstring, body="pass", parameters=""):
    text = textwrap.indent(textwrap.dedent(docstring).strip("\n"), "    ")
    return f'def {name}({parameters}):\n    r"""\n{text}\n    """\n    {body}\n\n\n'


def listed_kinds(done):
    """The kinds of the findings that a run of ``check`` has printed one by one."""
    return re.findall(r"(?m)^\S+:\d+:\d+: ([\w-]+) ", done.stdout)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


@dataclass
class Build:
    status: int
    stdout: str
    stderr: str
    out: Path
    reports: Path

    def __post_init__(self):
        file = self.reports / "report.json"
        self.report = json.loads(file.read_bytes()) if file.exists() else None

    @property
    def warnings(self):
        """The subtypes of our warnings, as printed."""
        return re.findall(r"\[copyfrom\.([\w-]+)\]", self.stderr)

    @property
    def findings(self):
        assert self.report, self.stderr
        return self.report["findings"]

    @property
    def finding(self):
        [only] = self.findings
        return only

    @property
    def examples(self):
        assert self.report, self.stderr
        return {entry["ref"]: entry for entry in self.report["examples"]}

    def statuses(self, check="examples"):
        assert self.report, self.stderr
        return [entry["status"] for entry in self.report[check]]

    def text(self, file):
        return (self.out / file).read_text(encoding="utf-8")

    def html(self, page="index"):
        soup = BeautifulSoup(self.text(f"{page}.html"), "html.parser")
        return soup.select_one("[role=main]") or soup

    def code(self, page="index"):
        return [block.get_text().rstrip("\n") for block in self.html(page).select("pre")]

    def table(self, page="index", number=0):
        rows = self.html(page).select("table")[number].select("tbody tr")
        return [[" ".join(cell.get_text().split()) for cell in row.select("td")] for row in rows]

    def passes(self):
        assert (self.status, self.stderr) == (0, ""), self.stderr
        return self


class Project:
    def __init__(self, root):
        self.root = Path(root)
        # Short, since a Unix socket's path is; and our own, to see what is left in it.
        self.tmp = Path(tempfile.mkdtemp(prefix="t"))
        weakref.finalize(self, shutil.rmtree, self.tmp, ignore_errors=True)
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB_")}
        self.env.update(
            TMPDIR=str(self.tmp), NO_COLOR="1", XDG_CACHE_HOME=str(self.root / "caches")
        )
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # As on most machines, and twice as fast.
        self.prefix = []
        self.conf()

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        data = text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        file.write_bytes(data)
        return file

    def edit(self, path, old, new):
        file = self.root / path
        assert old.encode() in file.read_bytes()
        file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))

    def conf(self, extensions=("sphinx_copyfrom",), extra="", **settings):
        """Settings may leave out their prefix; Sphinx's own go in ``extra``."""
        self._conf = [
            "import os, sys",
            "sys.path.insert(0, os.path.abspath('../lib'))",
            f"extensions = {list(extensions)!r}",
            "project = copyright = version = 'Test'",
            extra,
            *(f"copyfrom_{name} = {value!r}" for name, value in settings.items()),
        ]
        self.write("docs/conf.py", "\n".join(self._conf))
        return self

    def myst(self, extensions=("sphinx_copyfrom",), extra="", **settings):
        return self.conf((*extensions, "myst_parser"), extra, **settings)

    def library(self, source, name="lib"):
        return self.write(f"lib/{name}/__init__.py", source)

    def awkward(self):
        shutil.copytree(CASES / "awkward", self.root / "lib/awkward")
        return self

    def page(self, text, name="index.rst"):
        """The text starts at line 4. Pages other than the index are orphans."""
        title = "# Title\n\n\n" if name.endswith(".md") else "Title\n=====\n\n"
        if not name.startswith("index."):
            title = "---\norphan: true\n---\n" if name.endswith(".md") else ":orphan:\n\n\n"
        return self.write(f"docs/{name}", title + textwrap.dedent(text).lstrip("\n") + "\n")

    def examples(self, **docstrings):
        """A library with a function for each docstring, and a page that copies them all."""
        self.library("".join(function(name, text) for name, text in docstrings.items()))
        self.page("\n\n".join(f"COPY-FROM: lib.{name}" for name in docstrings))
        return self

    def command(self, *options, builder="html", source="docs", doctrees="doctrees", out=None):
        sphinx = [*self.prefix, PYTHON, "-m", "sphinx", "-W", "-b", builder]
        return [*sphinx, "-d", doctrees, str(source), out or f"out/{builder}", *options]

    def build(self, *options, builder="html", doctrees="doctrees", out=None, **more):
        reports = self.root / doctrees / "copyfrom-report"
        (reports / "report.json").unlink(missing_ok=True)
        done = self.run(self.command(*options, builder=builder, doctrees=doctrees, out=out, **more))
        folder = self.root / (out or f"out/{builder}")
        return Build(done.returncode, done.stdout, done.stderr, folder, reports)

    def start(self, *options, **more):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = self.command(*options, **more)
        # Tests that run as a shell's background job would hand on an ignored Ctrl-C.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            return subprocess.Popen(command, cwd=self.root, env=self.env, **quiet)
        finally:
            signal.signal(signal.SIGINT, before)

    def cli(self, *arguments):
        return self.run([*self.prefix, PYTHON, "-m", "sphinx_copyfrom", *map(str, arguments)])

    def files(self):
        """The content of each file of the pages and the library."""
        found = (file for part in ("docs", "lib") for file in (self.root / part).rglob("*"))
        return {file: file.read_bytes() for file in found if file.is_file()}

    def accept(self):
        done = self.cli("accept", "doctrees/copyfrom-report/report.json", "docs/baseline.txt")
        assert done.returncode == 0, done.stderr

    def run(self, command):
        if forked_sphinx.can_run(command, self.root, self.env):
            return forked_sphinx.run(command, self.root, self.env, timeout=1500)
        return subprocess.run(
            command,
            cwd=self.root,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            timeout=1500,
        )

    def processes(self):
        """The live processes that inherited this project's environment."""
        found = []
        for environ in Path("/proc").glob("[0-9]*/environ"):
            try:
                if f"TMPDIR={self.tmp}".encode() in environ.read_bytes():
                    found.append(environ.with_name("cmdline").read_bytes())
            except OSError:
                continue
        return found

    def assert_nothing_is_left(self):
        assert self.processes() == []
        assert list(self.tmp.iterdir()) == []
