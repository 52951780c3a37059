"""api-mapping and api-mapping-index."""

import contextlib
import json
import random
import re
import zlib

import pytest

from sphinx_copyfrom.model.findings import MalformedError
from sphinx_copyfrom.porting.mappings.rows import parse_row

from ..support.project import CASES, Project, function

LIBRARY = '''
import enum, functools, math
from typing import overload

def nothing(): ...
def ab(a, b=1): ...
def ab_again(a, b=1.0): ...
def ba(b, a): ...
def xy(x, y=1): ...
def abc(a, b=1, c=2): ...
def ab_keyword(a, b=1, *, c=2): ...
def ab_named(a, b=1, name=None): ...
def ab_x(a, b=1, x=2): ...
def ab_two(a, b=2): ...
def ab_object(a, b=object()): ...
def ab_open(a, b=1, **options): ...
def tupled(a=(1, 2)): ...
def listed(a=[1, 2]): ...
def starred(*size): ...
def shaped(shape): ...
def odd(none, lambda_=1, __x__=2): ...
def typed(kind: type[int]): ...
def untyped(kind: int): ...
def counted(num_class=3): ...
def counted_too(classes=3): ...
def with_class(optimizer_class): ...
def unknown(*args, **kwargs): ...
def documented(*args, **kwargs):
    """documented(a[, b]) -> None"""
def stubbed(*args, **kwargs): ...

@overload
def either(a): ...
@overload
def either(x, y=1): ...
def either(*args, **kwargs): ...

@functools.wraps(ba)
def wrapped(*args, **kwargs): ...

class Mode(enum.Enum):
    FAST = 1
    SAFE = 2
ONE = 1
def fast(mode=Mode.FAST): ...
def fast_too(mode=Mode(1)): ...
def safe(mode=Mode.SAFE): ...
def as_int(kind=int): ...
def as_float(kind=float): ...
def ab_constant(a, b=ONE): ...
def ab_endless(a, b=math.inf): ...
UNSET = object()
def unset(a=UNSET): ...
def unset_too(a=UNSET): ...
def ab_required(a, b): ...
def nameless(p, q=1, /): ...
def gathered(*items): ...

class Thing:
    def __init__(self, a, b=1): ...
    def method(self, b=1): ...
'''

#: Source and target, option and rows, then the status, the category and what a finding says.
CASES_HERE = [
    ("nothing nothing", "", "verified", "no-parameters", ""),
    ("ab ab_again", "", "verified", "identical", ""),
    ("ab ab_keyword", "", "verified", "identical", ""),
    ("ab ab_named", "", "verified", "identical", ""),
    ("tupled listed", "", "verified", "identical", ""),
    ("Thing ab", "", "verified", "identical", ""),
    ("Thing.method ab", "", "verified", "identical", ""),
    ("ab xy", "- a -> x\n- b -> y: Only the name differs.", "verified", "renamed", ""),
    ("xy ab", "* x → a：注\n* y -> b", "verified", "renamed", ""),
    ("ab abc", "", "verified", "target-extra", ""),
    ("ab_again ab_keyword", "- none -> c", "verified", "target-extra", ""),
    ("ab ab_two", "", "verified", "defaults-differ", ""),
    ("ab_two ab", "- b -> b: Doubled. (same default)", "verified", "identical", ""),
    ("abc ab_two", "", "verified", "source-extra", ""),
    ("ab ba", "", "verified", "usage-differs", ""),
    ("starred shaped", "- *size -> shape", "verified", "usage-differs", ""),
    ("ab shaped", "- a, b -> shape\n- returns -> returns: A list.", "verified", "usage-differs", ""),
    ("typed untyped", "", "verified", "usage-differs", ""),
    ("counted counted_too", "- num_class -> classes", "verified", "renamed", ""),
    ("odd abc", "- `none` -> a\n- lambda_ -> b\n- __x__ -> c", "verified", "renamed", ""),
    ("either xy", "- y -> y", "verified", "identical", ""),
    ("stubbed xy", "", "verified", "identical", ""),
    ("ab ab_object", "", "unverified", "identical", ""),
    ("documented ab", "", "unverified", "identical", ""),
    ("abc nothing", ":category: types-differ", "verified", "types-differ", ""),
    ("abc", ":category: removable", "verified", "removable", ""),
    ("ab unknown", "- a -> anything", "unverified", None, ""),
    ("ab documented", "- b -> c", "unverified", "renamed", ""),
    ("abc ab_open", ":category: identical", "unverified", "identical", ""),
    ("ab wrapped", ":category: identical", "unverified", "identical", ""),
    ("ab_again xy", "- aa -> x", "failed", None, "no parameter 'aa'"),
    ("xy stubbed", "- x -> z", "failed", None, "no parameter 'z'"),
    ("abc ab_keyword", "- c -> none", "failed", None, "lacks 'c', but it has it"),
    ("either ab_x", "- a -> a\n- none -> x", "failed", None, "its overload (x, y=1) has it"),
    ("abc ab", ":category: identical", "failed", None, "only lib.abc has 'c'"),
    ("ab_again ab", ":category: source-extra", "failed", None, "but it is identical"),
    ("ab_two xy", "- a -> x\n- b -> y: 仅参数名不一致。", "failed", None, "b=2 against y=1"),
    ("with_class unknown", "- optimizer_class -> optimizer: 仅参数名不一致", "failed", None, "takes a class"),
    ("fast fast_too", ":category: identical", "verified", "identical", ""),
    ("ab ab_constant", ":category: identical", "verified", "identical", ""),
    ("unset unset_too", ":category: identical", "verified", "identical", ""),
    ("fast safe", ":category: identical", "failed", None, "mode=Mode.FAST against mode=Mode.SAFE"),
    ("as_int as_float", "", "verified", "defaults-differ", ""),
    ("ab ab_endless", "", "verified", "defaults-differ", ""),
    ("ab ab_required", ":category: identical", "failed", None, "b=1 against b (required)"),
    ("ab_required ab", "", "verified", "defaults-differ", ""),
    ("abc ab_object", "- b -> b: Only the name differs.", "unverified", "source-extra", ""),
    ("ab_two ab_again", "- b -> b: *Only* the\n  **name** differs.", "failed", None, "so do the defaults"),
    ("ab_two abc", "- b -> b: Not only the name differs.", "verified", "defaults-differ", ""),
    ("ab_two ab_named", "- b -> b: Halved (same\n  default).", "verified", "identical", ""),
    ("nameless ab", ":category: identical", "verified", "identical", ""),
    ("nameless xy", "", "verified", "renamed", ""),
    ("nameless ab_again", "- second -> b\n- first -> a", "verified", "renamed", ""),
    ("nameless ab_two", "- step -> b: Only the name differs.", "failed", None, "step=1 against b=2"),
    ("nameless abc", "- invented -> none", "failed", None, "no parameter 'invented'"),
    ("gathered shaped", "- *sizes -> shape", "verified", "usage-differs", ""),
    ("ab_again ab_two", "- b -> b = b * 2", "verified", "identical", ""),
    ("abc ab xy", "- c -> y", "verified", "composite", ""),
    ("abc ab shaped", "- c -> y", "failed", None, "no parameter 'y'"),
    ("ab ab unknown", "", "unverified", "composite", ""),
    ("ab ab gone", "", "failed", None, "lib.gone does not exist"),
    ("xy unknown", ":category: renamed", "unverified", None, ""),
    ("abc unknown", ":category: types-differ", "unverified", "types-differ", ""),
    ("ab absent", "", "failed", None, "lib.absent does not exist"),
]  # fmt: skip


def directive(names, body, myst=False):
    names = " ".join(f"lib.{name}" for name in names.split())
    body = body if body.startswith(":") else "\n" + body
    if myst:
        return f"```{{api-mapping}} {names}\n{body}\n```"
    return f".. api-mapping:: {names}\n" + re.sub(r"(?m)^", "   ", body)


def with_library(project, **settings):
    project.myst(libraries={"lib": {"ignore_parameters": ["name"]}}, **settings).library(LIBRARY)
    project.write("lib/lib/__init__.pyi", "from ._core import *\n")
    project.write("lib/lib/_core.pyi", "def stubbed(x: int, y: int = 1) -> None: ...\n")
    return project


@pytest.fixture(scope="module", params=["rst", "md"])
def build(request, tmp_path_factory):
    project = with_library(Project(tmp_path_factory.mktemp("mappings")))
    blocks = (directive(names, body, request.param == "md") for names, body, *_ in CASES_HERE)
    project.page("\n\n".join(blocks), f"index.{request.param}")
    return project.build("-n")


@pytest.mark.parametrize("number", range(len(CASES_HERE)), ids=[case[0] for case in CASES_HERE])
def test_rule(build, number):
    _, _, status, category, says = CASES_HERE[number]
    entry = build.report["mappings"][number]
    messages = [
        finding["message"] for finding in build.findings if finding["line"] == entry["line"]
    ]
    assert (entry["status"], len(messages)) == (status, bool(says)), (entry, messages)
    assert says in messages[0] if says else entry["category"] == category


def test_nothing_else_is_warned_of(build):
    assert len(re.findall("WARNING|ERROR", build.stderr)) == sum(bool(c[4]) for c in CASES_HERE)
    assert "__x__" in build.html().get_text()


@pytest.mark.parametrize("suffix", ["rst", "md"])
def test_the_shared_cases(project, suffix):
    text = (CASES / "pages/mappings.rst").read_text()
    if suffix == "md":
        text = re.sub(
            r"\.\. api-mapping:: (.*)\n((?:   .*\n|\n)*)",
            lambda m: f"```{{api-mapping}} {m[1]}\n{m[2].replace('   ', '')}```\n\n",
            text,
        )
    project.awkward().myst().write(f"docs/index.{suffix}", text)
    build = project.build()
    assert build.warnings == ["mapping"] * 3
    assert build.statuses("mappings") == ["verified", "failed", "failed", "failed"]
    assert build.report["mappings"][0]["category"] == "renamed"
    for finding, says in zip(build.findings, ("axis=-1", "a class", "keyword-only"), strict=True):
        assert says in finding["message"]


def test_the_table_follows_the_library(project):
    project.library("def old(a, b=1): ...\ndef new(x, b=1): ...\n")
    project.page(
        ".. api-mapping:: lib.old lib.new\n\n   - a -> x: *A* note\n     goes on.\n\n   After."
    )
    build = project.build().passes()
    assert build.table() == [["a", "x", "A note goes on."], ["b=1", "b=1", ""]]
    assert build.html().select_one(".copyfrom-mapping").get_text().strip().endswith("After.")

    project.edit("lib/lib/__init__.py", "new(x, b=1)", "new(x, b=2, c=3)")
    build = project.build().passes()
    assert build.table()[1:] == [["b=1", "b=2", "The defaults differ."], ["—", "c=3", ""]]
    [exported] = json.loads((build.reports / "mappings.json").read_bytes())
    assert exported["mapping_type"] == "defaults-differ"
    assert exported["dst_signature"][0]["args"][2] == {
        "arg_name": "c",
        "arg_type": None,
        "arg_default": "3",
    }

    project.edit("lib/lib/__init__.py", "new(x,", "new(xs,")
    assert "no parameter 'x' (line 6). Did you mean 'xs'?" in project.build().finding["message"]


@pytest.mark.parametrize(("name", "lines"), [("index.rst", [8, 9]), ("index.md", [8, 9])])
def test_a_malformed_row_is_a_finding_at_its_line(project, name, lines):
    body = ":category: renamed\n\n- a -> x\n- b y\n- 1 -> y"
    with_library(project).page(directive("ab xy", body, name.endswith("md")) + "\n\nRest.", name)
    build = project.build()
    assert [(f["kind"], f["line"]) for f in build.findings] == [("syntax", line) for line in lines]
    assert build.table()[0][:2] == ["a", "x"]
    assert "Rest." in build.html().get_text()


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (directive("ab", ""), "needs :category:"),
        (directive("ab ab", ":category: renamd"), "Did you mean 'renamed'?"),
        (directive("ab " * 22, ""), "limit of 20 targets"),
        (directive("ab ab", "- a -> a\n" * 1001), "limit of 1,000 rows"),
        (directive("ab ab", "") + "\n\n" + directive("ab ab", ""), "mapped twice"),
        (".. api-mapping-index:: lib\n   :depth: deep", "whole number"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_directive_is_one_finding(project, text, says):
    with_library(project).page(text)
    assert says in project.build().finding["message"]


def test_the_index_follows_other_pages_and_links_to_them(project):
    project.library("def a(): ...\ndef b(): ...\ndef _c(): ...\nclass D:\n    def m(self): ...\n")
    project.page(
        ".. api-mapping-index:: lib\n   :depth: 1\n   :unmapped:\n\n.. py:function:: lib.b()"
    )
    project.page(directive("a b", "") + "\n\n" + directive("D.m b", ""), "sub/other.rst")
    build = project.build().passes()
    assert build.table() == [
        [
            "lib.a",
            "lib.b",
            "No parameters",
            "Details",
            "Signatures agree (no results were compared)",
        ],
        ["lib.D", "—", "Not mapped", "", ""],
        ["lib.b", "—", "Not mapped", "", ""],
    ]
    assert "1 of 3 public names are mapped (33%)" in build.html().get_text()
    to_api, to_mapping = (link["href"] for link in build.html().select("tbody tr:first-child a"))
    page, anchor = to_mapping.split("#")
    assert (to_api, page) == ("#lib.b", "sub/other.html")
    assert build.html("sub/other").find(id=anchor)

    project.page(directive("b a", ""), "sub/other.rst")
    assert project.build().passes().table()[0][:2] == ["lib.b", "lib.a"]


def test_tables_come_out_in_every_builder_and_in_chinese(project):
    with_library(project, extra="language = 'zh_CN'")
    project.page(directive("abc xy", "- a -> x: 备注一") + "\n\n.. api-mapping-index:: lib")
    outputs = {
        "latex": "test.tex",
        "text": "index.txt",
        "man": "test.1",
        "singlehtml": "index.html",
    }
    for builder, file in {**outputs, "epub": "index.xhtml", "dirhtml": "index.html"}.items():
        text = project.build(builder=builder).passes().text(file)
        assert all(part in text for part in ("c=2", "备注一", "参数更多", "详细对比")), builder
    assert "备注一" in project.build(builder="gettext", doctrees="own").passes().text("index.pot")


def test_expressions_are_shown_and_faulty_ones_are_findings_at_their_rows(project):
    good = "- a -> x = {'k:': a[1:]}['k:']: *Sliced.*\n- none -> y = False"
    bad = [
        ("ab abc", "- a -> a = not", "is not a Python expression"),
        ("ab ab_x", "- a -> a = a + bb", "names 'bb', which is no parameter of lib.ab"),
        ("ab ba", "- a -> a = not reversed", "names 'reversed'"),
        ("abc ab", "- c -> none = 1", "only a parameter of the target"),
    ]
    fine = directive("xy ab", "- x -> a = [len(n) for n in lib.nothing(x, y)]\n- y -> b")
    blocks = [
        directive("shaped xy", good.replace("a ->", "shape ->").replace("a[", "shape[")),
        fine,
    ]
    page = with_library(project).page("\n\n".join(blocks + [directive(*c[:2]) for c in bad]))
    build, lines = project.build(), page.read_text().split("\n")
    assert build.table() == [
        ["shape", "x = {'k:': shape[1:]}['k:']", "Sliced."],
        ["—", "y = False", ""],
    ]
    assert build.statuses("mappings") == ["verified"] * 2 + ["unverified"] * len(bad)
    for finding, (_, row, says) in zip(build.findings, bad, strict=True):
        assert (finding["kind"], lines[finding["line"] - 1].strip()) == ("syntax", row)
        assert says in finding["message"]


def test_any_expression_is_told_from_any_note():
    chance = random.Random(12)
    forms = ["{}[1:]", "{{'k:': {}}}", "f({}, ':')", "(lambda v: {})", '"\\":" + {}', "{} == 1"]
    for _ in range(300):
        expression = "a"
        for form in chance.choices(forms, k=chance.randrange(4)):
            expression = form.format(expression)
        note = "".join(chance.choices("a:'\")[= ->", k=chance.randrange(8))).strip()
        row = parse_row(f"a -> b = {expression}{chance.choice(':：')} {note}", 1)
        assert (row.target, row.expression, row.note) == (("b",), expression, note)
        with contextlib.suppress(MalformedError):  # And no other error.
            parse_row("a -> b = " + "".join(chance.sample(expression + note, len(expression))), 1)


@pytest.mark.parametrize(
    ("note", "explains"),
    [
        (": Invert it.", True),
        (": Only the name differs, but count from 1.", True),
        ("", False),
        (": The axis; _only_ the\n``name`` differs.", False),
        (": A guess; check it.", False),
        (" = not a: The sense is reversed.", False),
    ],
)
def test_which_notes_could_explain_a_difference(note, explains):
    assert parse_row(f"a -> b{note}", 1).explains is explains


def test_an_unknown_side_gives_no_category_and_hides_no_parameter(project):
    with_library(project).page(directive("abc unknown", "- a -> x") + "\n\n.. api-mapping-index::")
    build = project.build().passes()
    assert build.table() == [["a", "x", ""], ["b=1", "?", ""], ["c=2", "?", ""]]
    assert "Category" not in build.html().select_one(".copyfrom-mapping").get_text()
    assert build.table(number=1) == [
        ["lib.abc", "lib.unknown", "—", "Details", "Not verified (no results were compared)"]
    ]


def test_overloads_past_the_limit_are_a_finding_and_those_before_it_count(project):
    def overloaded(name, count):
        forms = "".join(f"@overload\ndef {name}(a{n}): ...\n" for n in range(count))
        return f"{forms}def {name}(*args, **kwargs): ...\n"

    source = "from typing import overload\ndef one(a99): ...\n"
    project.library(source + overloaded("many", 100) + overloaded("more", 101))
    project.page(directive("many one", ":category: identical") + "\n\n" + directive("more one", ""))
    build = project.build()
    assert build.statuses("mappings") == ["verified", "unverified"]
    assert "lib.more has more than the limit of 100 overloads" in build.finding["message"]


def test_names_link_through_intersphinx(project):
    head = "# Sphinx inventory version 2\n# Project: Lib\n# Version: 1\n# Compressed with zlib.\n"
    entries = zlib.compress(b"lib.xy py:function 1 api.html#$ -\n")
    project.write("docs/lib.inv", head.encode() + entries)
    inventory = "intersphinx_mapping = {'lib': ('https://example.org/lib', 'lib.inv')}"
    with_library(project, extensions=("sphinx_copyfrom", "sphinx.ext.intersphinx"), extra=inventory)
    project.page(directive("ab xy", "- a -> x\n- b -> y") + "\n\n.. api-mapping-index:: lib")
    links = project.build("-n").passes().html().select("a.external")
    assert [(link.get_text(), link["href"]) for link in links] == [
        ("lib.xy", "https://example.org/lib/api.html#lib.xy")
    ] * 2


def test_readers_are_told_what_was_run_and_random_calls_change_no_page(project):
    project.library(
        function("draw", ">>> _ = draw(random.SystemRandom().random())", "return x", "x")
        + "import random\ndef same(x): return x\ndef plain(x): ...\n"
    )
    blocks = [directive("draw same", ""), directive("plain same", ""), ".. api-mapping-index::"]
    project.page("\n\n".join(blocks))
    build = project.build().passes()
    outcomes = ["Verified (the results agree)", "Signatures agree (no results were compared)"]
    assert [p.get_text() for p in build.html().select("p.copyfrom-checked")] == outcomes
    assert [row[-1] for row in build.table(number=2)] == outcomes

    base = project.write("base.json", (build.reports / "report.json").read_bytes())
    again = project.build(f"-Dcopyfrom_compare_to={base}", doctrees="cold", out="out/cold").passes()
    assert again.report["mappings"][0]["calls"] != build.report["mappings"][0]["calls"]
    assert again.report["pages"] == build.report["pages"]


def test_readers_get_the_outcome_first_and_what_differs(project):
    project.library(
        function("one", ">>> _ = one(2)", "return x", "x")
        + "def same(x): return x\ndef more(x): return x + 1\n"
        + function("home", ">>> _ = home()", "return '/secret'")
        + "def away(): return '/other'\n"
    )
    explained = "- returns -> returns: Another one."
    bodies = {"one same": "- x -> y", "one more": explained, "home away": explained}
    project.page(
        "\n\n".join([*(directive(*item) for item in bodies.items()), ".. api-mapping-index::"])
    )
    build = project.build()
    outcomes = [
        "Contradicted by the libraries",
        "Differs as described (the values differ: 2 (int) against 3 (int))",
        "Differs as described (the values differ)",
    ]
    assert [node.p.get_text() for node in build.html().select(".copyfrom-mapping")] == outcomes
    assert sorted(row[-1] for row in build.table(number=3)) == sorted(outcomes)
    assert [(entry["status"], entry["outcome"]) for entry in build.report["mappings"]] == [
        ("failed", "contradicted"),
        *[("partial", "differs-as-described")] * 2,
    ]


def test_a_conversion_counts_in_the_page_the_index_and_the_report_alike(project):
    def with_conversion(names, left, right):
        lines = ["", "# lib", left, "# lib", right]
        return directive(names, "\n   ".join([".. api-conversion:: lib lib", *lines]))

    project.library("".join(f"def {name}(x): return x\n" for name in "abcdef"))
    cases = {
        with_conversion("a b", "lib.a(1)", "lib.b(1)"): ("verified", "verified", "Verified"),
        with_conversion("b c", "lib.b(1)", "lib.c(2)"): ("failed", "contradicted", "Contradicted"),
        with_conversion("c d", "lib.c(1)", "lib.d(1"): ("unverified", "unverified", "Not verified"),
        with_conversion("d e", "lib.d(1)", ""): ("unverified", "unverified", "Not verified"),
        # The conversion holds, but it never calls the target.
        with_conversion("e f", "lib.e(1)", "lib.a(1)"): ("verified", "signatures-agree", "Signat"),
        directive("f", ":category: removable"): ("verified", "names-exist", "Names exist"),
    }
    project.page("\n\n".join([".. api-mapping-index::", *cases]))
    build = project.build()
    shown = [node.p.get_text() for node in build.html().select(".copyfrom-mapping")]
    assert [row[-1] for row in build.table()] == shown
    for expected, entry, text in zip(cases.values(), build.report["mappings"], shown, strict=True):
        assert (entry["status"], entry["outcome"], text[: len(expected[2])]) == expected


def test_a_call_decides_what_only_a_stub_denies(project):
    def compiled(name, example):
        return function(name, example, "return _takes(*args, **kwargs)", "*args, **kwargs")

    project.library(
        "def _takes(input, layout=None): return input\ndef target(x): return x\n"
        + "".join(compiled(name, f">>> _ = {name}(1)") for name in ("renamed", "further", "wrong"))
        + function("silent", "", "return 1", "*args, **kwargs")
    )
    names = ("renamed", "further", "wrong", "silent")
    stubs = "".join(f"def {name}(tensor): ...\n" for name in names)
    project.write("lib/lib/__init__.pyi", stubs)
    rows = ("- input -> x", "- tensor -> x\n- layout -> none", "- tensors -> x", "- tensors -> x")
    project.page("\n\n".join(directive(f"{n} target", r) for n, r in zip(names, rows, strict=True)))
    build = project.build(builder="copyfrom")
    assert build.statuses("mappings") == ["unverified", "unverified", "failed", "failed"]
    assert [bool(finding.get("fix")) for finding in build.findings] == [True, False]
    assert all("stub" in f["message"] and "Live: lib.s" not in f["message"] for f in build.findings)
