"""MkDocs sites, which are checked without MkDocs."""

import json

import pytest

from ..support.project import Project

LIBRARY = """
class Box:
    \"\"\"A box. See [`Lid`][tool.Lid].

    >>> 1 + 1
    3
    \"\"\"

    def shut(self, force):
        \"\"\"Shut it.

        Args:
            hard: Whether to press.
        \"\"\"

    def open(self):
        \"\"\"
        >>> 2
        2
        \"\"\"
""".replace('\\"', '"')


@pytest.fixture
def site(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "docs/conf.py").unlink()
    project.write("pyproject.toml", "")
    project.write("mkdocs.yml", "site_name: Tool\n")
    project.write("tool/__init__.py", "from ._box import Box\n__all__ = ['Box']\n")
    project.write("tool/_box.py", LIBRARY)
    return project


def check(project, *arguments):
    done = project.cli("check", *arguments, "--report", "report")
    assert done.returncode in (0, 1), done.stderr
    return json.loads((project.root / "report/report.json").read_bytes())


def places(report):
    return [(f["kind"], f["file"], f["line"]) for f in report["findings"] if not f["known"]]


OF_THE_CLASS = [("missing-object", "tool/_box.py", 2), ("example-output", "tool/_box.py", 4)]
OF_THE_METHOD = [("docstring", "tool/_box.py", 12)]


@pytest.mark.parametrize(
    ("directive", "found"),
    [
        ("::: tool", OF_THE_CLASS + OF_THE_METHOD),
        ("## ::: tool.Box", OF_THE_CLASS + OF_THE_METHOD),
        ("::: tool.Box.shut", OF_THE_METHOD),
        ("::: tool.Box\n    options:\n      members: false", OF_THE_CLASS),
        (
            "::: tool.Box\n    options:\n      members:\n        - open\n        - lock",
            [("missing-object", "docs/api.md", 5), *OF_THE_CLASS],
        ),
        ("::: tool.Box\n    :docstring:\n    :members: shut", OF_THE_CLASS + OF_THE_METHOD),
        (
            "::: tool.Crate\n    options:\n      members: [a, b]",
            [("missing-object", "docs/api.md", 1)],
        ),
        ("::: tool.Box.open\n    options: [", [("syntax", "docs/api.md", 3)]),
        ("::: absent.Box", [("import", "docs/api.md", 1)]),
        ("::: run.sh\n    handler: shell", []),
        ("<!-- copyfrom-skip: draft -->\n::: tool.Crate", []),
    ],
)
def test_a_directive_shows_an_object_whose_docstrings_are_checked(site, directive, found):
    site.write("docs/api.md", directive + "\n")
    assert places(check(site, "docs")) == found


def test_each_cross_reference_is_counted_and_only_the_site_s_own_must_exist(site):
    site.write(
        "docs/a.md", "[a][tool.Box.open] [b][tool.box] [`int`][] [c][typing.Any] [d][intro]\n"
    )
    report = check(site, "docs/a.md")
    assert [entry["status"] for entry in report["names"]] == [
        "passed",
        "failed",
        "passed",
        "unverified",
        "unverified",
    ]
    assert report["findings"][0]["column"] == 24
    assert site.cli("fix", "docs/a.md", "--write").stdout.count("Fixed 1 finding") == 1
    assert "[b][tool.Box]" in (site.root / "docs/a.md").read_text()


def test_the_folders_come_from_mkdocs_yml_whose_tags_are_not_run(site):
    site.write(
        "base.yml", "markdown_extensions:\n  - pymdownx.snippets:\n      base_path: [../demo]\n"
    )
    site.write("web/base.yml", (site.root / "base.yml").read_text())
    site.write(
        "web/mkdocs.yaml",
        f"\ufeffINHERIT: base.yml\ndocs_dir: !ENV [DOCS, ../tests]\nhooks: [hook.py]\n"
        f"extra: !!python/object/apply:os.mkdir ['{site.root / 'ran'}']\n",
    )
    site.write("demo/one.py", "import tool\n\ntool.Crate()\n")
    site.write("tests/a.md", '```py\n--8<-- "one.py:3"\n```\n\n```py\n--8<-- "two.py"\n```\n')
    for arguments in (["web/mkdocs.yaml"], ["web"], ["-c", "web", "tests/a.md"]):
        report = check(site, *arguments)
        assert sorted(places(report)) == [
            ("include", "tests/a.md", 6),
            ("missing-object", "demo/one.py", 3),
        ]
        assert report["coverage"] == {
            "shown": 2,
            "run": 0,
            "read": 1,
            "left": 1,
            "uses": 1,
            "confirmed": 0,
        }
        assert "two.py was not found" in report["remarks"][0]
    assert not (site.root / "ran").exists()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (b"site_name: a\nnav: [a\nb: c\n", "mkdocs.yml:3: this is not YAML"),
        (b"- a\n", "expected settings"),
        (b"site_name: \xe9\n", "not UTF-8"),
        (b"docs_dir: pages\n", "pages, does not exist"),
        (b"INHERIT: mkdocs.yml\n", "circle"),
        (b"INHERIT: base.yml\n", "base.yml cannot be read"),
        (b"a: " + b"[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mkdocs_yml_that_cannot_be_read_says_why_and_stops_no_page(site, text, said):
    site.write("mkdocs.yml", text)
    site.write("docs/a.md", "```pycon\n>>> 1\n2\n```\n")
    done = site.cli("check", "docs")
    assert done.returncode == 2 and said in done.stderr and "Traceback" not in done.stderr
    assert ": example-output " in done.stdout


@pytest.mark.parametrize(("accepted", "checked"), [(".", "docs"), ("docs", "."), ("tool", ".")])
def test_a_docstring_s_fault_is_one_entry_whether_its_module_or_a_page_shows_it(
    site, accepted, checked
):
    site.write("pyproject.toml", '[tool.copyfrom]\nbaseline = "known.txt"\n')
    site.write("docs/api.md", "::: tool.Box\n")
    assert len(places(check(site, accepted))) == 3
    assert site.cli("accept", "report/report.json", "known.txt").returncode == 0
    report = check(site, checked)
    assert places(report) == [] and len(report["findings"]) == 3
