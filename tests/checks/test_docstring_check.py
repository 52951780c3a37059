"""Docstrings against their live objects."""

import importlib.util
import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from measurements import docstring_faults
from sphinx_copyfrom.signatures import stated_defaults
from sphinx_copyfrom.signatures.docstring_entries import ParsedDocstring

from ..support.distributions import installed
from ..support.docstring_sweeps import PINS, sweep
from ..support.project import CASES, Project

AUTODOC = ("sphinx_copyfrom", "sphinx.ext.autodoc", "sphinx.ext.autosummary")
RIGHT, WRONG = ((CASES / f"docstrings/{name}.py").read_text("utf-8") for name in ("right", "wrong"))

CONTINUED = '"right"}, \\\n            default='

#: Each finding: its object, its kind, its detail, what its line has, and what ``fix`` makes of that.
FINDINGS = [
    ("renamed", "docstring", "n_steps", "n_steps : int", "steps : int"),
    ("renamed_field", "docstring", "file", ":param file:", ":param path:"),
    ("replaced", "docstring", "verbose", "verbose (bool)", None),
    ("replaced", "undocumented", "seed", "size (int): Of a", None),
    ("defaults", "docstring", "tol default", "default: 1e-6", "default: 1e-8"),
    ("defaults", "docstring", "mode default", 'default="w"', 'default="r"'),
    ("defaults", "docstring", "size default", "The default is ``5``.", "The default is ``0x10``."),
    ("defaults", "docstring", "side default", "'right' (default)", None),
    ("defaults", "docstring", "speed default", "default Speed.SLOW", None),
    ("defaults", "docstring", "needed default", "needed : int", None),
    ("continued", "docstring", "how default", f'{CONTINUED}"right"', f'{CONTINUED}"left"'),
    ("continued", "docstring", "order", "order : {", None),
    ("quotes", "docstring", "sep default", ":param sep:", None),
    ("types", "docstring", "how type", 'how : {"inner"', None),
    ("types", "docstring", "text type", "text : bool", None),
    ("types", "docstring", "ratio type", "ratio : str", None),
    ("decorated", "docstring", "by default", "Defaults to 3.", "Defaults to 2.0."),
    ("dispatched", "docstring", "gone", "gone: For", None),
    ("validated", "undocumented", "limit", "The only one described", None),
    ("templated", "docstring", "extra", "extra : int", None),
    ("overloaded", "docstring", "valeu", ":param valeu:", ":param value:"),
    ("compiled", "docstring", "rel_tol default", ":param rel_tol:", None),
    ("OnClass", "docstring", "widht", "widht : int", "width : int"),
    ("OnInit", "undocumented", "height", "width: Across.", None),
    ("Fields", "docstring", "tries default", "Defaults to 9.", "Defaults to 7."),
    ("Base.run", "docstring", "cuont", ":param cuont:", ":param count:"),
    ("Outer.Inner.make", "docstring", "colour", ":param colour:", ":param color:"),
]


def site(project, extensions=("sphinx.ext.napoleon",), extra=""):
    project.myst((*AUTODOC, *extensions), extra, check_docstrings=True)
    # Autosummary imports it in Sphinx's process on every build.
    note = f"os.system('echo >> {project.root}/imports')"
    project.library(f"import os, sys\nif 'sphinx' not in sys.modules: {note}")
    project.write("lib/lib/right.py", RIGHT)
    project.write("lib/lib/wrong.py", WRONG)
    options = "\n   :members:\n   :inherited-members: dict, int, Enum, tuple\n"
    project.page(f".. automodule:: lib.right{options}")
    project.page(f"```{{eval-rst}}\n.. automodule:: lib.wrong{options}```", "wrong.md")
    return project


def found(build):
    ours = (each for each in build.findings if each["kind"] in ("docstring", "undocumented"))
    return sorted((f["ref"], f["kind"], f["detail"], Path(f["file"]).name, f["line"]) for f in ours)


def expected():
    def line(text):
        assert WRONG.count(text) == 1, text
        return WRONG[: WRONG.index(text)].count("\n") + 1

    return sorted(
        (f"lib.wrong.{ref}", kind, detail, "wrong.py", line(text))
        for ref, kind, detail, text, _ in FINDINGS
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = site(Project(tmp_path_factory.mktemp("docstrings")))
    return project, project.build(builder="dummy")


@pytest.mark.by_python
def test_each_fault_is_found_once_at_its_line_and_nothing_else(built):
    assert found(built[1]) == expected()


def test_what_could_not_be_checked_is_not_passed(built):
    entries = {
        e["ref"]: e for e in built[1].report["docstrings"] if e["ref"].startswith("lib.right")
    }
    others = {
        ref.removeprefix("lib.right."): e["status"]
        for ref, e in entries.items()
        if e["status"] != "passed"
    }
    inherited = {name: others.pop(name) for name in [*others] if name.startswith("Formatter.")}
    assert set(inherited.values()) == {"skipped"}
    assert entries["lib.right.Formatter.format"]["reason"] == "it is inherited from logging"
    assert others == {
        "stage": "skipped",
        "anything": "skipped",
        "only_prose": "skipped",
        "Colour": "skipped",
        "by_position": "unverified",
        "Child.run": "unverified",
        "bound": "unverified",
    }
    assert all(entries[f"lib.right.{name}"]["reason"] for name in others)
    assert len(entries) - len(others) - len(inherited) == 19 and "lib.right.no_list" not in entries


def test_a_rebuild_reports_the_same_and_does_not_import_the_library(built):
    project, _ = built
    imports = (project.root / "imports").read_text()
    assert imports
    assert found(project.build(builder="dummy")) == expected()
    assert (project.root / "imports").read_text() == imports


def test_numpydoc_and_autosummary_in_parallel(project):
    if not importlib.util.find_spec("numpydoc"):
        pytest.skip("numpydoc is not installed")
    site(project, ["numpydoc"], "numpydoc_show_class_members = False")
    listing = ".. autosummary::\n   :toctree: made\n\n   lib.wrong.renamed\n   lib.wrong.OnInit\n"
    project.page(f"{listing}\n.. autosummary::\n\n   lib.wrong.types\n")
    project.page("", "wrong.md")
    project.page(
        ".. copyfrom-skip:: on purpose\n\n.. autofunction:: lib.wrong.defaults", "skip.rst"
    )
    build = project.build("-j2", builder="dummy")
    assert found(build) == [
        each for each in expected() if each[0].endswith((".renamed", ".OnInit"))
    ]
    skipped = [
        (e["ref"], e["reason"]) for e in build.report["docstrings"] if e["status"] == "skipped"
    ]
    assert skipped == [("lib.wrong.defaults", "on purpose")]


def test_fix_changes_those_words_and_no_other_byte(project):
    def stored(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()

    file = site(project).write("lib/lib/wrong.py", stored(WRONG))
    project.cli("fix", "docs", "--write")
    fixed = WRONG.replace(":type file:", ":type path:")
    for *_, old, new in FINDINGS:
        fixed = fixed.replace(old, new or old)
    assert file.read_bytes() == stored(fixed)
    assert (project.root / "lib/lib/right.py").read_text("utf-8") == RIGHT


def test_a_name_is_enough_and_a_library_that_cannot_be_imported_is_skipped(tmp_path):
    (tmp_path / "faulty.py").write_text(WRONG, "utf-8")
    (tmp_path / "mocked.py").write_text("import only_mocked_in_conf")
    claims = "from typing import overload\n@overload\ndef f(dtype): ...\ndef f(*args, **kwargs):"
    (tmp_path / "claimed.py").write_text(f'{claims}\n    """:param type: It."""')
    results = sweep(["faulty.renamed", "mocked.f", "faulty.absent", "claimed.f"], [tmp_path])
    statuses = [entry.status for entry in results.entries["docstrings"]]
    assert statuses == ["failed", "skipped", "skipped", "unverified"]
    [finding] = results.findings
    assert Path(finding.place.path).name == "faulty.py" and finding.edits


PIECES = [
    *("Parameters\n----------\n", "Args:\n", "Returns:\n", "\n", "    ", ":param ", ":type ", "x", "y"),
    *(":", " : ", ", ", "(", ")", "{a,b}", "*", "\\", "`", "default ", "Defaults to ", "'", "1", ".", "::"),
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_read_and_each_place_holds_what_it_is_said_to(noise):
    read = ParsedDocstring(text := f":param first: Defaults to 1.\n\n{noise}")
    assert "first" in [entry.name for entry in read.entries]
    for entry in read.entries:
        assert all(text[each].replace("\\", "") == entry.name for each in entry.spellings)
        assert all(read.line_at(each.start) == entry.line for each in entry.spellings[:1])
        claims = stated_defaults.in_entry(read, entry)
        assert all(text[claim.span] == claim.text for claim in claims)


@pytest.mark.real
def test_attrs_and_pydantic(tmp_path):
    doc = '"""It.\n\n    Args:\n        user_name: Who.\n        tries: Defaults to 9.\n        gone: No.\n    """'
    source = f"""
import attrs, pydantic
@attrs.define
class A:
    {doc}
    _user_name: str
    tries: int = attrs.field(default=3)
class P(pydantic.BaseModel):
    {doc}
    user_name: str = pydantic.Field(alias="user")
    tries: int = pydantic.Field(3)
"""
    (tmp_path / "models.py").write_text(textwrap.dedent(source))
    path = [tmp_path, installed("attrs==26.1.0", "pydantic==2.14.4")]
    findings = sweep(["models.A", "models.P"], path).findings
    assert [each.problem.detail for each in findings] == ["tries default", "gone"] * 2
    assert [edit.new[0].strip() for f in findings for edit in f.edits] == [
        "tries: Defaults to 3."
    ] * 2


@pytest.mark.real
def test_faults_of_real_releases_are_found_at_their_lines():
    faults = {
        "networkx.to_latex": "sub_latex_labels : ",
        "networkx.degree_sequence_tree": "degree_sequence : ",
        "networkx.mixing_dict": "attribute : ",
        "networkx.rescale_layout": "attribute : ",
        "networkx.directed_joint_degree_graph": "degree_seq : ",
        "networkx.algebraic_connectivity": "weight : ",
        "networkx.fiedler_vector": "weight : ",
        "networkx.spectral_ordering": "weight : ",
        "marshmallow.schema.SchemaMeta.get_declared_fields": ":param dict_class:",
    }
    pins = (PINS["networkx"], "marshmallow==3.16.0")
    findings = sweep(list(faults), [installed(pin, dependencies=False) for pin in pins]).findings
    places = {each.ref: each.place for each in findings if each.kind == "docstring"}
    assert places.keys() == faults.keys()
    for ref, place in places.items():
        assert faults[ref] in Path(place.path).read_text("utf-8").split("\n")[place.line - 1]


@pytest.mark.real
def test_faults_planted_in_a_real_library(tmp_path):
    folder = installed(PINS["werkzeug"])
    results = list(docstring_faults.measure(["werkzeug"], folder, tmp_path, 25, seed=1))
    assert len(results) >= 20
    assert sum(is_found for _, _, is_found, _ in results) >= 0.9 * len(results)
    assert all(
        is_undone
        for kind, target, _, is_undone in results
        if kind == "misspelt" and not target.takes_any_keyword
    )
