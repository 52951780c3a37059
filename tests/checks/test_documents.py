"""The checks, on documents that no build has made."""

import sys

import pytest

from sphinx_copyfrom import api
from sphinx_copyfrom.model.guesses import GUESSES

from ..support.project import ROOT

LIBRARY = """
def load(path, *, strict=False): ...
def gross(net): ...
"""


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    (folder / "tool.py").write_text(LIBRARY)
    environment = api.Environment((str(folder), *sys.path))
    settings = {"cache_dir": str(folder / "cache"), "libraries": {"tool": {}}, "runner": "none"}

    def check(text="", name="page", **parts):
        document = (
            api.Document(name, "page.md", **parts)
            if parts
            else api.read_markdown(name, "page.md", text)
        )
        return api.check([document], settings, environment)

    return check


def test_each_check_judges_the_parts_that_it_is_given(check):
    at = [api.Place("page", "page.md", line) for line in range(1, 5)]
    report = check(
        blocks=(
            api.CodeBlock(at[0], ">>> 1\n2", (1, 1)),
            api.CodeBlock(at[1], "import tool; tool.load(file=1)", (2,), language="python"),
        ),
        mentions=(api.Mention(at[2], "tool.lod", api.Markup.CALL),),
        signatures=(api.WrittenSignature(at[3], "tool.load", ("load(path, lax=False)",)),),
    )
    kinds = ["example-output", "code", "missing-object", "signature"]
    assert [(each.place.line, each.kind) for each in report.findings] == list(enumerate(kinds, 1))


def test_a_finding_has_its_exception_and_its_cause_as_data(check):
    [finding] = check("```pycon\n>>> absent + 1\n```").findings
    [raised] = finding.problem.raised
    assert raised.undefined_name == "absent"
    assert finding.problem.cause == "NameError: name 'absent' is not defined"


def test_a_word_such_as_moved_excuses_only_a_name_in_its_own_clause(check):
    assert check("`tool.gros()` has been moved.").findings == []
    [finding] = check("Call `tool.gros()` once the goods have been moved to the cart.").findings
    assert finding.ref == "tool.gros"


def code(text):
    return f"```python\nimport tool\n{text}\n```"


EXCUSED = {
    "heading-about-releases": "# Upgrading\n\n`tool.old()`",
    "heading-names-release": "# Changes in 0.9\n\n" + code("tool.old()"),
    "sentence-says-gone": "`tool.old()` was renamed.",
    "comment-says-old": code("# Before\ntool.old()"),
    "comment-names-release": code("# tool 0.x\ntool.old()"),
    "comment-says-fails": code("tool.load(file=1)  # TypeError"),
    "code-has-gaps": code("tool.load(<your file>)"),
    "code-is-fragment": code("for each in tool.load(1):"),
    "readers-file": "```pycon\n>>> open('path/to/data.csv')\n```",
    "other-library": "{class}`np.ndarray`",
    "word-in-code": code("class Mine: ...") + "\n\n{class}`Mine`",
    "file-or-host": "`tool.toml`",
}


@pytest.mark.parametrize("guess", EXCUSED)
def test_the_report_names_the_guess_that_excused_a_claim(check, guess):
    report = check(EXCUSED[guess])
    entries = [entry for section in ("names", "code", "examples") for entry in report.json[section]]
    assert report.findings == []
    assert [name for entry in entries for name in entry.get("excused_by", ())] == [guess]


def test_every_guess_is_used_and_no_two_share_a_name():
    source = "".join(
        file.read_text(encoding="utf-8") for file in ROOT.glob("sphinx_copyfrom/**/*.py")
    )
    assert len({guess.name for guess in GUESSES}) == len(GUESSES)
    assert [
        g.name for g in GUESSES if f"guesses.{g.name.upper().replace('-', '_')}" not in source
    ] == []
