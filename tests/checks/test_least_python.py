"""The least Python that pages state."""

PAGES = {
    "My-Tool requires Python 3.10 or later.": "passed",
    "It is fast. **my_tool** supports\nPython 3.8+.": "failed",
    "`my-tool` needs Python >= 3.12 and a compiler.": "failed",
    "# Installing\n\nPython 3.9 or later is required.": "failed",
    "# Installing\n\nRequires Python 3.12+.": "unverified",
    "# Changelog\n\n## Next\n\nMy-Tool requires Python 3.8.": "skipped",
    "NumPy requires Python 3.12.": None,
    "My-Tool 1.0 requires Python 3.6.": None,
    "The async part of My-Tool requires Python 3.12.": None,
    "My-Tool requires Python 3.12 for its async part.": None,
    "My-Tool supports Python 3.14.": None,
    "Requires Python 3.8.": None,
    "```text\nMy-Tool requires Python 3.8.\n```": None,
    "<!-- Old. My-Tool requires Python 3.8. -->": None,
}


def test_only_a_claim_about_this_project_is_held_against_its_metadata(project):
    project.write("pyproject.toml", "[project]\nname = 'my-tool'\nrequires-python = '>=3.10.2'\n")
    project.myst(check_names=True)
    project.page(".. versionchanged:: 2.0\n\n   My-Tool requires Python 3.8.")
    project.page("My-Tool requires Python 3.8.", "changelog.md")
    for number, text in enumerate(PAGES):
        project.page(text, f"p{number}.md")
    build = project.build()
    statuses = {entry["page"]: entry["status"] for entry in build.report["versions"]}
    assert {text: statuses.get(f"p{n}") for n, text in enumerate(PAGES)} == PAGES
    assert statuses["index"] == statuses["changelog"] == "skipped"
    assert (build.findings[0]["kind"], build.findings[0]["line"]) == ("version", 5)

    project.edit("pyproject.toml", ">=3.10.2", "soon")
    assert project.build().findings == []
