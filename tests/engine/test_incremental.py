"""A later build shows and reports what a first one would."""

import textwrap

from ..library.test_cache import quietly_replace
from ..support.project import function

BUILDERS = {"html": "index.html", "text": "index.txt", "singlehtml": "index.html", "man": "test.1"}


def test_a_second_build_gives_the_same_warnings_and_writes_nothing(project):
    noisy = ">>> import os, sys, time\n>>> print(time.time(), file=sys.stderr)\n"
    project.examples(a=noisy + ">>> os.getcwd(), object()\n0", b="None.", c=">>> 1\n1")
    first = project.build()
    written = (first.out / "index.html").stat().st_mtime_ns
    second = project.build()
    assert (first.status, first.warnings) == (1, ["example-output", "missing-example"])
    assert (second.status, second.stderr) == (1, first.stderr)
    assert (second.out / "index.html").stat().st_mtime_ns == written


def test_an_edited_docstring_reaches_every_builder(project):
    project.examples(f=">>> 'before'")
    for builder in BUILDERS:
        project.build(builder=builder).passes()
    project.edit("lib/lib/__init__.py", "before", "afterwards")
    for builder, file in BUILDERS.items():
        build = project.build(builder=builder).passes()
        assert "afterwards" in build.text(file) and "before" not in build.text(file)
        assert "0 added, 0 changed" in build.stdout


def test_an_edit_to_the_code_alone_fails_every_builder(project):
    project.library(function("f", ">>> f()\n1", "return 1"))
    project.page("COPY-FROM: lib.f")
    project.build().passes()
    project.edit("lib/lib/__init__.py", "return 1", "return 2")
    for builder in ("html", "text", "copyfrom"):
        assert project.build(builder=builder).warnings == ["example-output"]


def test_a_build_of_one_file_does_not_count_the_others_as_written(project):
    project.examples(f=">>> 'before'").page("COPY-FROM: lib.f", "other.rst")
    project.build().passes()
    project.edit("lib/lib/__init__.py", "before", "afterwards")
    project.build("docs/index.rst").passes()
    assert project.build().code("other") == [">>> 'afterwards'"]


def test_an_example_runs_once_and_fails_on_each_page_until_that_is_removed(project):
    runs = project.root / "runs"
    project.conf(writable=[".."])
    project.examples(f=f">>> print('x', file=open({str(runs)!r}, 'a'), flush=True)\n>>> 1/0")
    project.edit("lib/lib/__init__.py", "    pass\n", "\nalias = f\n")
    other = project.page("COPY-FROM: lib.f\n\nCOPY-FROM: lib.alias", "other.rst")
    assert [finding["page"] for finding in project.build().findings] == ["index", "other", "other"]
    assert runs.read_text() == "x\n"
    other.unlink()
    assert project.build().finding["page"] == "index"


_BORROWS = """
import os, pathlib
from base import Base
from ._texts import TEMPLATE, borrowed
borrowed.__module__ = __name__
def templated(): ...
def from_a_file(): ...
def from_a_variable(): ...
def late(): ...
templated.__doc__ = TEMPLATE
from_a_file.__doc__ = pathlib.Path(__file__).parent.with_name("text.txt").read_text()
from_a_variable.__doc__ = f">>> {os.environ['SUM']}\\n2"
class Child(Base):
    def method(self): ...
"""


def test_a_page_is_read_again_when_its_text_differs_wherever_that_comes_from(project):
    example = ">>> 1 + 1\n2"
    project.conf(["sphinx.ext.autodoc", "sphinx_copyfrom"], check_examples=True)
    project.library(_BORROWS)
    project.write("lib/other.py", function("f", example))
    method = textwrap.indent(function("method", example, parameters="self"), "    ")
    files = [
        project.write("lib/base.py", f"class Base:\n{method}"),
        project.write(
            "lib/lib/_texts.py", f"TEMPLATE = {example!r}\n" + function("borrowed", example)
        ),
        project.write("lib/text.txt", example),
        project.write("docs/part.txt", example),
        project.page(example, "written.rst"),
    ]
    pages = {
        **{n: f".. autofunction:: lib.{n}" for n in ("templated", "from_a_file", "from_a_variable")},
        "borrowed": ".. autofunction:: lib.borrowed",
        "inherited": ".. automethod:: lib.Child.method",
        "included": ".. include:: part.txt",
    }  # fmt: skip
    for name, text in pages.items():
        project.page(text, f"{name}.rst")
    project.page(".. autofunction:: lib.late\n\n.. autofunction:: other.f")
    # Python itself would give autodoc the old bytecode, in a cold build too.
    project.env.update(SUM="1 + 1", PYTHONDONTWRITEBYTECODE="1")
    project.build(builder="copyfrom").passes()
    for file in files:
        quietly_replace(file, b"1 + 1", b"1 + 2")
    project.env["SUM"] = "1 + 2"
    build = project.build(builder="copyfrom")
    assert {finding["page"] for finding in build.findings} == {*pages, "written"}
    assert f"0 added, {len(pages) + 1} changed" in build.stdout
    assert "0 added, 0 changed" in project.build(builder="copyfrom").stdout
