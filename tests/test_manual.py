"""The manual, as it is read in the repository."""

import re
import shutil

from docs import tables

from .support.project import ROOT


def test_the_tables_that_come_from_the_code_are_current():
    text = "".join(page.read_text(encoding="utf-8") for page in tables.PAGES)
    assert text == tables.with_tables(text), "run: python dev.py tables"
    assert re.findall(r"<!-- table: (\w+)", text) == list(tables.TABLES)
    assert tables.with_tables(text.replace("| `copyfrom_run` |", "| `copyfrom_walk` |")) == text


def test_the_readme_leads_to_every_page_and_only_to_files_that_exist():
    links = set(re.findall(r"\]\(([^):#]+)", (ROOT / "README.md").read_text(encoding="utf-8")))
    assert [link for link in links if not (ROOT / link).exists()] == []
    pages = {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - {"docs/index.md"}
    assert pages <= links


def test_the_first_run_that_is_shown_is_a_real_one(project):
    shutil.copytree(ROOT / "example_docs/faulty", project.root / "faulty")
    done = project.cli("check", "faulty/docs")
    assert done.returncode == 1
    for page in ("README.md", "docs/start.md"):
        shown = re.search(r"```text\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)[1]
        assert [line for line in shown.splitlines() if line not in done.stderr + done.stdout] == []
    assert project.cli("fix", "faulty/docs", "--write").returncode == 0
