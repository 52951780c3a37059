"""Markers and the copy-from directive in pages, and what each builder makes of them."""

import zipfile

import pytest

from ..support.project import Project, function

pytestmark = pytest.mark.oldest

GROWN = ">>> \"grown\"\n'grown'"


@pytest.fixture
def project(project):
    return project.awkward()


@pytest.mark.parametrize("name", ["index.rst", "index.md"])
def test_a_marker_may_be_spelt_in_many_ways(project, name):
    spellings = [
        "copy-from: awkward.grow_",
        "Copy-From:awkward.grow_",
        "COPY-FROM ： awkward.grow_  ",
        "COPY-FROM:\tawkward.grow_ : 1",
        "ＣＯＰＹ－ＦＲＯＭ：awkward．grow_：１",
        "COPY-FROM:\u00a0awkward.grow_",
    ]
    project.myst().page("\n\n".join(spellings), name)
    assert project.build().passes().code() == [GROWN] * len(spellings)


def test_markers_work_wherever_a_paragraph_does(project):
    project.write("docs/part.txt", "Included.\n\nCOPY-FROM: awkward.grow_\n")
    project.page("""
        Before *it*
        COPY-FROM: awkward.grow_
        COPY-FROM: awkward.grow_
        after **it**.

        - COPY-FROM: awkward.grow_

            quoted

        term
            COPY-FROM: awkward.grow_

        COPY-FROM : awkward.grow_
            indented below

        +--------------------------+
        | COPY-FROM: awkward.grow_ |
        +--------------------------+

        .. note:: COPY-FROM: awkward.grow_

        | COPY-FROM: awkward.grow_
        | next line

        .. include:: part.txt
    """)
    build = project.build().passes()
    assert build.code() == [GROWN] * 9
    text = build.html().get_text()
    assert all(kept in text for kept in ("Before it", "after it.", "indented below", "next line"))
    assert [entry["line"] for entry in build.report["examples"]][:5] == [5, 6, 9, 14, 16]


def test_markers_in_markdown_lists_tables_and_hard_breaks(project):
    project.myst().page(
        "**Example**  \nCOPY-FROM: awkward.grow_\nafter\n\n1. COPY-FROM: awkward.grow_\n\n"
        "| a |\n|---|\n| COPY-FROM: awkward.grow_ |\n\nCOPY-FROM: awkward.grow_\nNext\n----\n",
        "index.md",
    )
    build = project.build().passes()
    assert build.code() == [GROWN] * 4
    assert build.html().h2.get_text().startswith("Next")


def test_a_title_right_below_a_marker_stays_a_title(project):
    project.page("""
        One
        ---

        Deep
        ~~~~

        COPY-FROM: awkward.grow_
        Two
        ---

        Text of two.

        Three
        -----
    """)
    page = project.build().passes().html()
    assert [h.name + h.contents[0] for h in page.select("h2, h3")] == [
        *("h2One", "h3Deep", "h2Two", "h2Three")
    ]
    assert "Text of two." in page.select_one("#two").get_text()
    assert page.select_one("#deep pre")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("index.rst", "::\n\n   {0}\n\n``{0}``\n\n``a\n{0}``\n\n.. {0}\n\n..\n   {0}"),
        ("index.md", "```text\n{0}\n```\n\n`{0}`\n\n`a\n{0}`\n\n<!--\n{0}\n-->\n\n% {0}"),
    ],
)
def test_a_marker_in_code_or_a_comment_is_left_alone(project, name, text):
    project.myst().page(text.format("COPY-FROM: awkward.nothing"), name)
    build = project.build().passes()
    assert build.report["examples"] == []
    assert build.code() == ["COPY-FROM: awkward.nothing"]


@pytest.mark.parametrize("name", ["index.rst", "index.md"])
def test_names_that_look_like_markup(project, name):
    project.library("class A:\n    def __init__(self):\n        '''>>> 7\n        7'''\n")
    project.myst().page("COPY-FROM: lib.A.__init__", name)
    assert project.build("-n").passes().code() == [">>> 7\n7"]


def test_a_finding_in_an_included_file_is_at_that_file(project):
    part = project.write("docs/part.txt", "Text.\n\nCOPY-FROM: awkward.bare\n")
    project.page(".. include:: part.txt")
    assert f"{part}:3: WARNING" in project.build().stderr


@pytest.mark.parametrize("name", ["index.rst", "index.md"])
def test_malformed_markers_and_options_are_findings_on_every_build(project, name):
    directive = (
        ".. copy-from:: {}\n   {}" if name.endswith("rst") else "```{{copy-from}} {}\n{}\n```"
    )
    blocks = [
        "COPY-FROM: awkward.grow_ and more",
        "COPY-FROM:",
        "COPY-FROM: awkward.grow_:0",
        directive.format("awkward.grow_", ":captoin: x"),
        directive.format("awkward.grow_", ":compare: maybe"),
        directive.format("awkward.grow_", ":emphasize-lines: 9"),
        directive.format("awkward.grow_:1", ":source:"),
    ]
    project.myst().page("\n\n".join(blocks), name)
    first, second = project.build(), project.build()
    assert first.warnings == ["syntax"] * len(blocks)
    assert (second.status, second.stderr) == (1, first.stderr)
    assert "Did you mean 'caption'?" in first.stderr
    assert first.code() == [GROWN] * 3


def test_code_block_options_and_references(project):
    project.conf(extra="numfig = True").page("""
        See :numref:`named`, :ref:`named` and :ref:`this <plain>`.

        .. copy-from:: awkward.with_prose
           :caption: A *caption*
           :name: named
           :linenos:
           :emphasize-lines: 3-

        .. copy-from:: awkward.grow_
           :name: plain
           :class: special
    """)
    page = project.build().passes().html()
    assert "See Listing 1, A caption and this." in page.get_text()
    assert len(page.select("#named .hll")) == 2
    assert page.select("#named .linenos")
    assert page.select("#plain.special pre")


def test_a_missing_example_leaves_only_its_link_target(project):
    project.page(":ref:`n`\n\n.. copy-from:: awkward.bare\n   :caption: Gone\n   :name: n")
    build = project.build()
    assert build.stderr.count("WARNING") == 1
    assert not build.html().select("pre, .code-block-caption")
    assert build.html().select("#n")


def test_source_no_run_and_compare_none(project):
    project.library(
        "class A:\n    @property\n    def size(self):\n        return 1\n"
        + function("wrong", ">>> 1\n2")
        + function("raises", ">>> 1 / 0")
    )
    project.page("""
        .. copy-from:: lib.A.size
           :source:

        .. copy-from:: lib.raises
           :no-run: needs a cluster

        .. copy-from:: lib.wrong
           :compare: none

        .. copy-from:: lib.raises
           :compare: none
    """)
    build = project.build()
    assert build.statuses() == ["skipped", "skipped", "partial", "failed"]
    assert build.report["examples"][1]["reason"] == "needs a cluster"
    assert build.code()[0] == "@property\ndef size(self):\n    return 1"


def test_every_builder_shows_the_example(project):
    project.write("docs/other.rst", "Other\n=====\n\nCOPY-FROM: awkward.shadow.inside\n")
    project.page("COPY-FROM: awkward.grow_\n\n.. toctree::\n\n   other")
    outputs = {
        "dirhtml": ["index.html", "other/index.html"],
        "singlehtml": ["index.html"],
        "latex": ["test.tex"],
        "man": ["test.1"],
        "text": ["index.txt", "other.txt"],
    }
    for builder, files in outputs.items():
        build = project.build(builder=builder).passes()
        text = "".join(map(build.text, files))
        assert "grown" in text and "inside" in text, builder
    with zipfile.ZipFile(project.build(builder="epub").passes().out / "Test.epub") as book:
        assert b"grown" in book.read("index.xhtml")
    catalog = project.build(builder="gettext", doctrees="its-own").passes()
    assert "COPY-FROM" not in catalog.text("index.pot")
    assert "grown" in project.build().passes().text("searchindex.js")
    checked = project.build(builder="copyfrom").passes()
    assert checked.statuses() == ["passed", "passed"]
    assert not list(checked.out.glob("*"))


def test_totals_end_the_build_and_findings_can_be_suppressed(project):
    project.conf(extra="suppress_warnings = ['copyfrom.missing-example']")
    project.page("COPY-FROM: awkward.bare\n\nCOPY-FROM: awkward.needs_device")
    build = project.build().passes()
    assert "copyfrom: 2 examples (1 skipped, 1 missing); 1 finding." in build.stdout


def test_a_marker_inside_a_sentence_is_a_leftover_on_every_build(project):
    project.page("Text.\n\nSee COPY-FROM: awkward.bare here.\n\nThe copy-from: line is prose.")
    for build in (project.build(), project.build(), project.build(builder="singlehtml")):
        assert (build.status, build.warnings, build.finding["line"]) == (1, ["leftover"], 6)
    project.page("See ``COPY-FROM: awkward.bare`` here.")
    project.build().passes()


@pytest.mark.parametrize("name", ["index.rst", "index.md"])
def test_pages_and_sources_saved_on_windows_in_a_chinese_folder(tmp_path, name):
    project = Project(tmp_path / "我的 文档").myst()
    project.env.update(LC_ALL="C", LANG="C")

    def windows(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()

    project.library(
        windows('def f():\n\t"""例子\n\n\t>>> print("你好")\n\t你好\n\t>>> 1\n\t2\n\t"""\n')
    )
    project.write(f"docs/{name}", windows("COPY-FROM：lib.f\n\n正文\n"))
    build = project.build()
    assert build.code() == ['>>> print("你好")\n你好\n>>> 1\n2']
    assert (build.finding["line"], build.finding["expected"]) == (1, "2")
    assert "lib/__init__.py:6" in build.finding["message"]


def test_it_works_beside_other_extensions(project):
    others = ["sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.intersphinx"]
    project.conf(["sphinx_copyfrom", *others, "sphinx_copybutton"], check_signatures=True)
    docstring = "Does.\n\nArgs:\n    gone (int): Not a parameter.\n\nCOPY-FROM: awkward.grow_"
    project.library(function("f", docstring, parameters="x"))
    project.page(".. autofunction:: lib.f")
    build = project.build().passes()
    assert build.code() == [GROWN]
    assert build.report["signatures"] == []
    assert "copybutton.js" in build.text("index.html")
