"""A later build shows and reports what a first one would."""

from .project import function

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
    project.examples(f=f">>> print('x', file=open({str(runs)!r}, 'a'), flush=True)\n>>> 1/0")
    project.edit("lib/lib/__init__.py", "    pass\n", "\nalias = f\n")
    other = project.page("COPY-FROM: lib.f\n\nCOPY-FROM: lib.alias", "other.rst")
    assert [finding["page"] for finding in project.build().findings] == ["index", "other", "other"]
    assert runs.read_text() == "x\n"
    other.unlink()
    assert project.build().finding["page"] == "index"
