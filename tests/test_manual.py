"""The manual, as it is read in the repository."""

import re

from docs import tables

from .project import ROOT


def test_the_tables_that_come_from_the_code_are_current():
    text = tables.PAGE.read_text(encoding="utf-8")
    assert text == tables.current(text), "run: python dev.py tables"
    assert re.findall(r"<!-- table: (\w+)", text) == list(tables.TABLES)
    assert tables.current(text.replace("| `copyfrom_run` |", "| `copyfrom_walk` |")) == text


def test_the_readme_leads_to_every_page_and_only_to_files_that_exist():
    links = set(re.findall(r"\]\(([^):#]+)", (ROOT / "README.md").read_text(encoding="utf-8")))
    assert [link for link in links if not (ROOT / link).exists()] == []
    pages = {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - {"docs/index.md"}
    assert pages <= links
