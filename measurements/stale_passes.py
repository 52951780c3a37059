"""Edit what examples read, other than their code, and hold each rebuild against a cold build.

python -m measurements.stale_passes [--edits 500] [--seed 0]

The library is generated. Each of its modules has one example, which draws a value from somewhere,
at some time, and has its text from somewhere. One rebuild follows many edits, each of which bears
on another example. An edit that runs every example again would hide those, and so is made alone.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import textwrap
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from tests.support.project import Project

_MODULES = 100
_EDITS_OF_A_LIBRARY = 250
_IMPORTS = "import glob, importlib.util, os, pathlib, runpy, subprocess, sys\n"
#: A wrong output would be run once more in a fresh interpreter, to confirm its fix.
_EXAMPLE = ">>> assert value() == '1'"

#: For each kind of input, expressions that give "1" until it is edited. `@` is its name or path.
_READERS = {
    "variable": (
        "os.environ[@]",
        "os.getenv(@)",
        "os.environb[@.encode()].decode()",
        "os.path.expandvars('$' + @)",
    ),
    "variable of conf.py": ("os.environ.get(@)",),
    "new variable": ("os.getenv(@, '1')", "str(1 + (@ in os.environ))"),
    "file": (
        "open(@).read()",
        "pathlib.Path(@).read_text()",
        "os.read(os.open(@, os.O_RDONLY), 9).decode()",
    ),
    "deleted file": ("str(int(os.path.isfile(@)))", "str(len(glob.glob(@ + '*')))"),
    "new file": (
        "str(1 + os.path.exists(@))",
        "str(1 + pathlib.Path(@).is_file())",
        "str(1 + len(os.listdir(os.path.dirname(@))))",
    ),
    "script": ("runpy.run_path(@)['X']",),
    "module off the path": ("sys.path.append(os.path.dirname(@)) or __import__(#).X",),
    "new module": ("str(1 + bool(importlib.util.find_spec(#)))",),
    "new module off the path": (
        "sys.path.append(os.path.dirname(@)) or str(1 + bool(importlib.util.find_spec(#)))",
    ),
}
_CHILD = "subprocess.check_output([sys.executable, '-c', {!r}], text=True).strip()"
_ORIGINS = ("own", "template", "text file", "inherited", "rewritten module", "page", "include")


@dataclass(frozen=True)
class Edit:
    kind: str
    #: It is told whether to make the edit, or to undo it.
    apply: Callable[[bool], object]


class Site:
    def __init__(self, folder, count, seed):
        self._random = random.Random(seed)
        self._project = project = Project(folder)
        # After an edit that keeps size and time, autodoc would get old bytecode in any build.
        project.env["PYTHONDONTWRITEBYTECODE"] = "1"
        self._conf_lines = {}
        self._set_in_conf("", "")
        project.library("")
        project.page("")
        self._edits = [self._add_module(f"m{number}") for number in range(count)]
        self._edits_of_all = self._add_what_bears_on_all()

    def _set_in_conf(self, name, line):
        self._conf_lines[name] = line
        extensions, extra = ["sphinx.ext.autodoc", "sphinx_copyfrom"], self._conf_lines.values()
        self._project.conf(extensions, "\n".join(extra), check_examples=True)

    def _file(self, kind, path, before, after):
        """An edit from one text to another, where None is no file."""
        file = self._project.root / path
        file.parent.mkdir(parents=True, exist_ok=True)

        def apply(is_on):
            times = file.exists() and file.stat()
            if (text := after if is_on else before) is None:
                file.unlink(missing_ok=True)
                return
            file.write_text(text)
            if times and self._random.random() < 0.7:  # As it was, or older.
                os.utime(file, ns=(0, times.st_mtime_ns - self._random.choice((0, 10**15))))

        apply(False)
        return Edit(kind, apply)

    def _input(self, kind, name):
        """What `@` stands for, and the edit."""
        env, path = self._project.env, f"data/{name}/{name}.py"
        if kind == "variable of conf.py":
            edit = Edit(
                kind, lambda on: self._set_in_conf(name, f"os.environ['{name}'] = '{1 + on}'")
            )
        elif kind == "variable":
            edit = Edit(kind, lambda on: env.update({name: str(1 + on)}))
        elif kind == "new variable":
            edit = Edit(kind, lambda on: env.update({name: "2"}) if on else env.pop(name, None))
        else:
            texts = {"file": ("1", "2"), "deleted file": ("", None)}.get(
                kind, ("X = '1'", "X = '2'")
            )
            path = f"lib/{name}.py" if kind == "new module" else path
            edit = self._file(kind, path, *((None, "") if kind.startswith("new") else texts))
            return str(self._project.root / path), edit
        edit.apply(False)
        return name, edit

    def _add_module(self, name):
        """Its two edits: that of the input, and that of the example's text."""
        kind = self._random.choice(list(_READERS))
        given, edit = self._input(kind, f"in_{name}")
        code = self._random.choice(_READERS[kind]).replace("#", repr(f"in_{name}"))
        code = code.replace("@", repr(given))
        when = self._random.choice(["import", "call", "call", "call", "child"])
        if when == "child" and kind != "new module":  # A child does not have conf.py's path.
            code = _CHILD.format(f"{_IMPORTS}print({code})")
        lines = (
            f"VALUE = {code}\nvalue = lambda: VALUE"
            if when == "import"
            else f"value = lambda: {code}"
        )
        return edit, self._add_text(name, f"{_IMPORTS}{lines}\n")

    def _add_text(self, name, source):
        project, origin = self._project, self._random.choice(_ORIGINS)
        right = f">>> from lib.{name} import value\n{_EXAMPLE}"
        page = self._random.choice([f"COPY-FROM: lib.{name}.f", f".. autofunction:: lib.{name}.f"])
        path, holder, more = f"lib/texts_{name}.py", repr, ""
        if origin == "own":
            path, holder = f"lib/lib/{name}.py", lambda text: f"{source}def f():\n    {text!r}\n"
        elif origin == "template":
            holder = "TEXT = {!r}".format
            more = f"from texts_{name} import TEXT\ndef f(): ...\nf.__doc__ = 'Text.\\n\\n' + TEXT"
        elif origin == "text file":
            path, holder = f"data/{name}.txt", str
            more = f"def f(): ...\nf.__doc__ = open({str(project.root / path)!r}).read()"
        elif origin == "inherited":
            holder = "class Base:\n    def f(self):\n        {!r}".format
            more = f"from texts_{name} import Base\nclass C(Base):\n    def f(self): ..."
            page = f".. automethod:: lib.{name}.C.f"
        elif origin == "rewritten module":
            holder = "def f():\n    {!r}".format
            more = f"from texts_{name} import f\nf.__module__ = __name__"
        elif origin == "page":
            path, holder = f"docs/{name}.rst", ":orphan:\n\n{}\n".format
        else:
            path, holder, page = f"docs/{name}.txt", "{}\n".format, f".. include:: {name}.txt"
        project.write(f"lib/lib/{name}.py", source + more)
        project.page(page, f"{name}.rst")
        wrong = right.replace("'1'", "'3'")
        return self._file(f"text: {origin}", path, holder(right), holder(wrong))

    def _add_what_bears_on_all(self):
        project = self._project
        project.write("lib/helper.py", "X = 1")
        project.write("first/helper.py", "X = 2")
        examples = """\
            >>> import colorsys, helper, os, sys, time, lib
            >>> colorsys.ONE_SIXTH < helper.X == 1, time.localtime(0).tm_hour
            (True, 0)
            >>> any(each.endswith('last') for each in sys.path)
            False
            >>> [name for name in os.listdir(lib.__path__[0]) if name[0] not in 'm_']
            ['old.py']
            """
        project.page(textwrap.dedent(examples), "all.rst")
        project.env["TZ"] = "UTC"

        def in_conf(line):
            return Edit("sys.path", lambda on: self._set_in_conf("path", line * on))

        return [
            in_conf("sys.path.insert(0, os.path.abspath('../first'))"),
            in_conf("sys.path.append(os.path.abspath('../last'))"),
            self._file("file that hides a module", "lib/colorsys.py", None, ""),
            self._file("new file of the library", "lib/lib/new.py", None, ""),
            self._file("deleted file of the library", "lib/lib/old.py", "", None),
            Edit("time zone", lambda on: project.env.update(TZ="AAA+1" if on else "UTC")),
        ]

    def _examples(self, doctrees="doctrees"):
        build = self._project.build(builder="copyfrom", doctrees=doctrees)
        assert build.report, build.stderr
        return {each["page"]: each for each in build.report["examples"]}

    def _compare(self, edits, tally):
        for edit in edits:
            edit.apply(True)
        shutil.rmtree(self._project.root / "cold", ignore_errors=True)
        rebuilt, cold = self._examples(), self._examples("cold")
        tally.update(edit.kind for edit in edits)
        tally["edits"] += len(edits)
        tally["failures of the cold builds"] += sum(e["status"] == "failed" for e in cold.values())
        tally["verdicts"] += len(cold)
        tally["recalled"] += sum(each["cached"] for each in rebuilt.values())
        tally["differ"] += sum(rebuilt[page]["status"] != cold[page]["status"] for page in cold)
        for edit in edits:
            edit.apply(False)

    def measure(self, count, alone):
        """Counts, after so many edits, of which ``alone`` bear on all examples."""
        tally, broken = Counter(), []
        assert {each["status"] for each in self._examples().values()} == {"passed"}
        for edit in self._random.sample(self._edits_of_all, alone):
            self._compare([edit], tally)
            self._examples()
        while left := count - tally["edits"]:
            # A failure always runs again, so each edit is of an example that has just passed.
            sound = [each for each in self._edits if each not in broken]
            broken = self._random.sample(sound, min(left, len(self._edits) // 2))
            self._compare([self._random.choices(each, (2, 1))[0] for each in broken], tally)
        return tally


def main():
    parser = argparse.ArgumentParser(prog="python -m measurements.stale_passes")
    parser.add_argument("--edits", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    arguments, tally = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        tally.update(Site(f"{folder}/small", 4, arguments.seed).measure(6, alone=6))
        while (left := arguments.edits - tally["edits"]) > 0:
            site = Site(f"{folder}/{left}", _MODULES, f"{arguments.seed} {left}")
            tally.update(site.measure(min(left, _EDITS_OF_A_LIBRARY), alone=0))
    print(*(f"{what}: {count}" for what, count in sorted(tally.items())), sep="\n")
    return bool(tally["differ"])


if __name__ == "__main__":
    sys.exit(main())
