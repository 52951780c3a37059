"""The awkward docstrings in cases/, in every way that a page can ask for them."""

import csv

import pytest

from ...support.project import CASES

with open(CASES / "expected.tsv", encoding="utf-8") as file:
    ROWS = list(csv.reader(file, delimiter="\t"))[1:]

FORMS = {
    "rst-marker": ("rst", "COPY-FROM: {}"),
    "rst-directive": ("rst", ".. copy-from:: {}"),
    "myst-marker": ("md", "COPY-FROM: {}"),
    "myst-directive": ("md", "```{{copy-from}} {}\n```"),
}


@pytest.mark.parametrize("options", [(), ("-j", "2")], ids=["serial", "parallel"])
@pytest.mark.parametrize("form", FORMS)
def test_every_case_holds(project, form, options):
    suffix, template = FORMS[form]
    project.awkward().myst().page("")
    for number, (ref, *_) in enumerate(ROWS):
        project.page(template.format(ref), f"case{number}.{suffix}")
    build = project.build(*options)

    assert build.status == 1
    assert sorted(build.warnings) == sorted(row[2] for row in ROWS if row[2])
    assert build.stderr.count("WARNING") == len(build.warnings)
    for number, (ref, status, kind, text) in enumerate(ROWS):
        page = f"case{number}"
        findings = [finding for finding in build.findings if finding["page"] == page]
        assert (ref, build.examples[ref]["status"]) == (ref, status)
        assert [(f["kind"], f["line"]) for f in findings] == ([(kind, 4)] if kind else [])
        assert text in (findings[0]["message"] if kind else build.code(page)[0])
        assert len(build.code(page)) == (status != "missing")
        assert "COPY-FROM" not in build.text(f"{page}.html")
    assert not list(project.root.rglob("*.params"))


def test_spawn_gives_the_verdicts_of_fork(project):
    project.awkward().conf(libraries={"awkward": {"isolation": "spawn"}})
    project.page("\n\n".join(f"COPY-FROM: {ref}" for ref, *_ in ROWS))
    build = project.build()
    assert build.statuses() == [row[1] for row in ROWS]
    assert build.warnings == [row[2] for row in ROWS if row[2]]
