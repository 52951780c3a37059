"""``copyfrom-skip`` and ``copyfrom_skip``."""

from ..support.project import function

LIBRARY = function("f", ">>> 1\n2", parameters="a") + function("g", ">>> 3\n4", parameters="b")
FAULTS = """
COPY-FROM: lib.f

.. py:function:: lib.f(old)

.. api-mapping:: lib.f lib.gone

.. api-conversion:: lib lib

   # lib
   1
   # lib
   2

>>> 5
6

.. code-block:: python

   import lib
   lib.gone()
"""
SECTIONS = ("examples", "signatures", "mappings", "conversions", "code")


def site(project, **settings):
    project.myst(check_signatures=True, check_examples=True, check_code=True, **settings)
    project.library(LIBRARY)
    return project


def outcomes(build, page):
    entries = (entry for key in SECTIONS for entry in build.report[key] if entry["page"] == page)
    return [(entry["status"], entry["reason"]) for entry in entries]


def test_the_directive_covers_the_next_thing_of_each_kind_and_no_more(project):
    starts = ("COPY-FROM", ".. ", ">>>")
    lines = (
        f".. copyfrom-skip:: old\n\n{t}" if t.startswith(starts) else t for t in FAULTS.split("\n")
    )
    site(project).page("\n".join(lines) + "\nCOPY-FROM: lib.g")
    project.page("```{copyfrom-skip} old\n```\n\n```pycon\n>>> 1\n2\n```", "other.md")
    for build in (project.build(), project.build()):
        assert [finding["ref"] for finding in build.findings] == ["lib.g"]
        assert outcomes(build, "index").count(("skipped", "old")) == 6
        assert outcomes(build, "other") == [("skipped", "old")]
        assert ">>> 1\n2" in build.code() and "copyfrom-skip" not in build.text("index.html")


def test_rest_covers_all_that_follows(project):
    site(project).page("COPY-FROM: lib.g\n\n.. copyfrom-skip:: history\n   :rest:\n" + FAULTS)
    build = project.build(builder="copyfrom")
    assert [finding["ref"] for finding in build.findings] == ["lib.g"]
    assert outcomes(build, "index").count(("skipped", "history")) == 6


def test_patterns_take_pages_and_names_and_keep_their_baseline_entries(project):
    site(project, baseline="baseline.txt").page("COPY-FROM: lib.g")
    project.page(FAULTS, "old/one.rst")
    assert len(project.build(builder="copyfrom").findings) == 7
    project.accept()
    build = project.build("-D", "copyfrom_skip=old/*,lib.g*", builder="copyfrom").passes()
    assert build.findings == []
    assert outcomes(build, "old/one") == 6 * [("skipped", "copyfrom_skip has 'old/*'")]
    assert outcomes(build, "index") == [("skipped", "copyfrom_skip has 'lib.g*'")]


def test_a_skip_that_is_misused_is_a_finding(project):
    project.page(
        ".. copyfrom-skip::\n\n.. copyfrom-skip:: why\n\n   Text.\n\n.. copyfrom-skip:: last"
    )
    build = project.build(builder="copyfrom")
    assert [(f["kind"], f["line"]) for f in build.findings] == [("syntax", n) for n in (4, 6, 10)]
    for text in ("needs a reason", "takes no content", "No block, signature or mapping follows"):
        assert text in build.stderr
