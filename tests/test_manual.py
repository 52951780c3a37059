"""The manual, as it is read in the repository."""

import re

import pytest

from docs import kinds, picture, tables, transcripts
from sphinx_copyfrom.cli import main
from sphinx_copyfrom.cli.explain import sections
from sphinx_copyfrom.plugins import all_kinds

from .support.project import ROOT

RECORD = "run: python dev.py transcripts"


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def test_the_tables_that_come_from_the_code_are_current():
    text = "".join(map(read, tables.PAGES))
    assert text == tables.with_tables(text), "run: python dev.py tables"
    assert sorted(re.findall(r"<!-- table: (\w+)", text)) == sorted(tables.TABLES)
    assert tables.with_tables(text.replace("| `copyfrom_run` |", "| `copyfrom_walk` |")) == text


def test_the_readme_leads_to_every_page_and_only_to_files_that_exist():
    links = set(re.findall(r"\]\(([^):#]+)", read("README.md")))
    assert [link for link in links if not (ROOT / link).exists()] == []
    pages = {f"docs/{page.name}" for page in tables.PAGES} - {"docs/index.md"}
    assert pages <= links


def test_the_picture_and_the_first_guide_show_a_real_run():
    assert read(picture.FILE) == picture.current(), RECORD
    assert read("docs/start.md") == transcripts.current(read("docs/start.md")), RECORD


@pytest.mark.sweep
@pytest.mark.parametrize("page", transcripts.PAGES, ids=lambda page: page.stem)
def test_each_guide_shows_real_output(page):
    assert read(page) == transcripts.current(read(page)), RECORD


def test_each_wrong_example_gets_the_message_that_is_shown_and_its_correction_passes():
    assert sorted(sections()) == sorted(all_kinds())
    assert read(kinds.FILE) == kinds.current(), RECORD


@pytest.mark.parametrize("name", ["example-output", "[copyfrom.example-output]", "Example_Output"])
def test_explain_prints_a_section_as_plain_text(name, capsys):
    assert main(["explain", name]) == 0
    text = capsys.readouterr().out
    assert text.startswith("example-output\n==============\n\nAn example prints")
    assert "\n    $ sphinx-copyfrom check docs\n" in text and "120.0" in text
    assert "```" not in text and "<!--" not in text and "example-error" not in text


def test_explain_lists_the_kinds_and_names_those_near_a_wrong_one(capsys):
    assert main(["explain"]) == 0
    assert re.findall(r"(?m)^(\S+)  ", capsys.readouterr().out) == sorted(sections())
    assert main(["explain", "timeout"]) == 2
    assert "Did you mean 'example-timeout'?" in capsys.readouterr().err
