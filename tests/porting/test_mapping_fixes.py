"""What ``fix`` makes of a mapping, in directives and in Paddle's format."""

import re
import textwrap

import pytest

from ..paddle.test_paddle_formats import PADDLE, paddle_project
from ..support.paddle_rules import FOLDERS, broken_rules
from ..support.project import Project
from .test_mappings import directive

LIBRARY = """
def ab(a, b=1): ...
def abc(a, b=1, c=2): ...
def abc_too(a, b=1, c=2): ...
def abc_other(a, b=1, c=3): ...
def ab_two(a, b=2): ...
def xy(x, y=1): ...
def ay(a, y=1): ...
def slack(spans, *, slack=0.5): ...
def tolerance(spans, *, tolerance=0.5): ...
def keep(a, keepdims=False, seed=None): ...
def widths(a, *, width1=1, width2=1): ...
def Upper(a, b=1): ...
"""
#: The names and the body, before and after. None where a person has to decide.
DIRECTIVES = [
    ("ab abc", ":category: identical", "ab abc", ":category: target-extra"),
    ("abc ab", ":category: 参数完全一致", "abc ab", ":category: lib.abc 参数更多"),
    ("ab xy", "- a -> x\n- b -> why: *Kept*\n  too.", "ab xy", "- a -> x\n- b -> y: *Kept*\n  too."),
    ("xy ab", "* `old` → a：注\n* y -> b", "xy ab", "* `x` → a：注\n* y -> b"),
    ("slack tolerance", "- slack -> gap = slack", "slack tolerance", "- slack -> tolerance = slack"),
    ("keep ab", "- keepdim -> none", "keep ab", "- keepdims -> none"),
    (
        "abc abc_too", ":category: source-extra\n\n- c -> none: Leave\n  it out.\n- a -> a\n\nAfter.",
        "abc abc_too", ":category: identical\n\n- c -> c\n- a -> a\n\nAfter.",
    ),
    ("ab abc xy", ":category: target-extra", "ab abc xy", ":category: composite"),
    ("ab upper", "- a -> a", "ab Upper", "- a -> a"),
    ("ab ay", ":category: identical", None, None),  # y may be b under a new name.
    ("ab widths", "- b -> width", None, None),
    ("ab keep", "- b -> verbose", None, None),
    ("abc_too abc", "- c -> none\n- none -> c", None, None),
    ("abc abc_other", "- none -> c: Pass 2.", None, None),
    ("ab ab_two", "- b -> b: Only the name differs.", None, None),
    ("ab uper", "", None, None),
]  # fmt: skip


@pytest.mark.parametrize("suffix", ["rst", "md"])
def test_directives_are_fixed_where_there_is_one_reading(project, suffix):
    def page(cases):
        blocks = [directive(names, body, suffix == "md") for names, body in cases]
        # One mapping stands inside a list, and the file is saved as on Windows.
        blocks[2] = "- Item.\n\n" + textwrap.indent(blocks[2], "  ")
        return ("\ufeff" + "\n\n".join(blocks) + "\n").replace("\n", "\r\n").encode()

    project.myst().library(LIBRARY)
    file = project.write(f"docs/index.{suffix}", page(case[:2] for case in DIRECTIVES))
    done = project.cli("fix", "docs", "--write")
    assert file.read_bytes() == page(case[2:] if case[2] else case[:2] for case in DIRECTIVES)
    assert "Fixed 9 findings" in done.stdout and "Left for a person: 7" in done.stdout


def paddle_page(name, label, signatures, summary, rows, conversions=""):
    sides = "".join(
        f"### [{library}.{name}](https://example.org)\n\n```python\n{library}.{name}{text}\n```\n\n"
        for library, text in zip(("torch", "paddle"), signatures, strict=True)
    )
    head = "### 参数映射\n\n| PyTorch | PaddlePaddle | 备注 |\n| ------- | ------------ | ---- |\n"
    table = head + "".join(f"| {a:7} | {b:12} | {note} |\n" for a, b, note in rows)
    text = f"## [ {label} ]torch.{name}\n\n{sides}{summary}\n" + (f"\n{table}" if rows else "")
    return text + (f"\n### 转写示例\n{conversions}" if conversions else "")


def conversion(name):
    code = f"# PyTorch 写法\nf(x, {name}=y)\n\n# Paddle 写法\ng(x, y)"
    return f"\n#### {name}：说明\n```python\n{code}\n```\n"


MORE = "PyTorch 相比 Paddle 支持更多其他参数，具体如下："
NAMES = "两者功能一致，仅参数名不一致，具体如下："
USUAL = "两者功能一致且参数用法一致，仅参数名不一致，具体如下："
PADDLE_MORE = "其中 Paddle 相比 PyTorch 支持更多其他参数，具体如下："
INPUT = ("input", "x", "输入，仅参数名不一致。")
OUT = ("out", "-", "输出，Paddle 无此参数，需要转写。")
ALPHA = ("alpha", "-", "系数，Paddle 无此参数，需要转写。Paddle 应设置 y = alpha * y。")
#: Each side's live parameters, then the page before and after.
PAGES = {
    "gained": (
        ("input, *, out=None", "x, name=None, *, out=None"),
        ("torch 参数更多", ("(input, *, out=None)", "(x,\n    name=None)"), MORE, [INPUT, OUT], conversion("out")),
        ("仅参数名不一致", ("(input, *, out=None)", "(x,\n    name=None,\n    *,\n    out=None)"),
         USUAL, [INPUT, ("out", "out", "输出。")]),
    ),
    "gained_one": (
        ("input, alpha=1, out=None", "x, alpha=1"),
        ("torch 参数更多", ("(input, alpha=1, out=None)", "(x)"), MORE, [INPUT, ALPHA, OUT],
         conversion("alpha") + conversion("out")),
        ("torch 参数更多", ("(input, alpha=1, out=None)", "(x, alpha=1)"), MORE,
         [INPUT, ("alpha", "alpha", "系数。"), OUT], conversion("out")),
    ),
    "gained_another_default": (
        ("input, alpha=1", "x, alpha=2"),
        ("torch 参数更多", ("(input, alpha=1)", "(x)"), MORE, [INPUT, ALPHA]),
        ("参数默认值不一致", ("(input, alpha=1)", "(x, alpha=2)"), "两者功能一致，参数默认值不一致，具体如下：",
         [INPUT, ("alpha", "alpha", "系数，参数默认值不一致，PyTorch 默认为 `1`，Paddle 默认为 `2`，Paddle 需设置为与 PyTorch 一致。")]),
    ),
    "extra": (
        ("input", "x, mode='a'"),
        ("仅参数名不一致", ("(input)", "(x)"), NAMES, [INPUT]),
        ("paddle 参数更多", ("(input)", "(x, mode='a')"),
         PADDLE_MORE, [INPUT, ("-", "mode", "PyTorch 无此参数，Paddle 保持默认即可。")]),
    ),
    "no_table": (
        ("seed=0", ""),
        ("无参数", ("()", "()"), "两者功能一致，均无参数。", []),
        ("torch 参数更多", ("(seed=0)", "()"), MORE, [("seed", "-", "Paddle 无此参数，暂无转写方式。")]),
    ),
    "renamed": (
        ("source", "value"),
        ("参数完全一致", ("(value)", "(value)"), "两者参数完全一致。", [("value", "value", "值。参数完全一致。")]),
        ("仅参数名不一致", ("(source)", "(value)"), USUAL.replace("，具体如下：", "。"), [("source", "value", "值，仅参数名不一致。")]),
    ),
    "dropped": (
        ("input", "x"),
        ("paddle 参数更多", ("(input)", "(x, axis=-1)"), "其中 Paddle 参数更多，具体如下：",
         [INPUT, ("-", "axis", "轴，PyTorch 无此参数，Paddle 保持默认即可。")]),
        ("仅参数名不一致", ("(input)", "(x)"), USUAL, [INPUT]),
    ),
    "prose_names_it": (
        ("input, out=None", "x, out=None"),
        ("torch 参数更多", ("(input, out=None)", "(x)"), "Paddle 要另行处理 `out`。", [INPUT, OUT]),
        None,
    ),
    "prose_of_its_own": (
        ("input, out=None", "x, out=None"),
        ("torch 参数更多", ("(input, out=None)", "(x)"), "前者的选项更多。", [INPUT, OUT]),
        None,
    ),
    "note_asks_for_a_value": (
        ("input, mode='a'", "x, mode='b'"),
        ("paddle 参数更多", ("(input)", "(x, mode='b')"), "", [INPUT, ("-", "mode", "PyTorch 无此参数，Paddle 需设置为 'a'。")]),
        None,
    ),
}  # fmt: skip
CALLED = "两者功能一致，但调用方式不一致，具体如下："
_CALLS = "```python\n# PyTorch 写法\n{}\n\n# Paddle 写法\n{}\n```\n"
#: The same for pages in the folders of their categories. "@" takes input as an alias of x.
FILED = {
    "moved": PAGES["gained"],
    "completed": (
        ("input, p=2", "x, p=2, mode='a'"),
        ("仅参数名不一致", ("(input, p=2)", "(x, p=2, mode='a')"), NAMES, [("input", "x", "输入")]),
        ("paddle 参数更多", ("(input, p=2)", "(x, p=2, mode='a')"), PADDLE_MORE,
         [("input", "x", "输入。"), ("p", "p", "参数完全一致。"), ("-", "mode", "PyTorch 无此参数，Paddle 保持默认即可。")]),
    ),
    "needs_out": (
        ("input, *, out: 'Tensor | None' = None", "x"),
        ("仅参数名不一致", ("(input, *, out=None)", "(x)"), NAMES, [INPUT]),
        ("torch 参数更多", ("(input, *, out=None)", "(x)"), MORE, [INPUT, ("out", "-", "表示输出的 Tensor，Paddle 无此参数，需要转写。")],
         "#### out：指定输出\n" + _CALLS.format("torch.needs_out(input, out=y)", "paddle.assign(paddle.needs_out(input), y)")),
    ),
    "was_a_call": (
        ("size", "size, mode='a'"),
        ("仅 API 调用方式不一致", ("(size)", "(size, mode='a')"), CALLED, [], _CALLS.format("torch.was_a_call(1)", "paddle.was_a_call(1)")),
        ("paddle 参数更多", ("(size)", "(size, mode='a')"), PADDLE_MORE, [("size", "size", "参数完全一致。"), ("-", "mode", "PyTorch 无此参数，Paddle 保持默认即可。")]),
    ),
    "needs_words": (("input, weight=None", "x"), ("仅参数名不一致", ("(input)", "(x)"), NAMES, [INPUT]), None),
    "needs_a_conversion": (("input, device=None", "x"), ("仅参数名不一致", ("(input)", "(x)"), NAMES, [INPUT]), None),
    "other_order": (("input, p", "p, x"), ("仅参数名不一致", ("(input, p)", "(p, x)"), NAMES, [INPUT]), None),
    "same_now": (("input", "@x"), ("仅参数名不一致", ("(input)", "(x)"), NAMES, [INPUT]), None),
}  # fmt: skip


def filed_path(name, page):
    return f"docs/api_difference/{FOLDERS[page[0]]}/torch.{name}.md"


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    project = paddle_project(Project(tmp_path_factory.mktemp("fixes")))
    # The pages of both layouts stand side by side here, which the site's rules forbid.
    project.edit("docs/conf.py", "'misc'", "'misc', 'copyfrom.format'")
    for side, library in enumerate(("torch", "paddle")):
        functions = [PADDLE + "def assign(x, y): ...\n"]
        for name, (live, *_) in (PAGES | FILED).items():
            if live[side].startswith("@"):
                functions += ["@alias(input='x')\n"]
            parameters = live[side].lstrip("@")
            body = f"'>>> same_now(1.5)'; return {parameters}" if name == "same_now" else "..."
            functions.append(f"def {name}({parameters}): {body}\n")
        project.library("".join(functions), library)
    for name, (_, before, _) in FILED.items():
        project.write(filed_path(name, before), paddle_page(name, *before))
    project.edit("lib/torch/__init__.py", "def extra", "def elsewhere(input): ...\ndef extra")
    page = paddle_page("elsewhere", *FILED["same_now"][1]).replace(
        "paddle.elsewhere", "paddle.other"
    )
    project.write(
        "docs/api_difference/args_name_diff/torch.elsewhere.md", page.replace("other", "same_now")
    )
    for name, (_, before, _) in PAGES.items():
        project.write(f"docs/api_difference/torch.{name}.md", paddle_page(name, *before))
    project.edit("lib/torch/__init__.py", "def extra", "def cased(input): ...\ndef extra")
    project.edit("lib/paddle/__init__.py", "def extra", "def Cased(x): ...\ndef extra")
    page = paddle_page("cased", "仅参数名不一致", ("(input)", "(x)"), NAMES, [INPUT])
    project.write("docs/api_difference/torch.cased.md", page)
    project.patch = project.cli("fix", "docs").stdout
    project.done = project.cli("fix", "docs", "--write")
    return project


@pytest.mark.parametrize("name", PAGES)
def test_a_page_of_paddles_stays_true(fixed, name):
    _, before, after = PAGES[name]
    text = (fixed.root / f"docs/api_difference/torch.{name}.md").read_text(encoding="utf-8")
    assert text == paddle_page(name, *(after or before))
    assert bool(re.search(rf"torch\.{name}\.md:", fixed.done.stdout)) == (after is None)


@pytest.mark.parametrize("name", FILED)
def test_a_page_in_a_folder_gets_the_whole_change_or_none(fixed, name):
    _, before, after = FILED[name]
    [file] = fixed.root.glob(f"docs/api_difference/*/torch.{name}.md")
    assert file == fixed.root / filed_path(name, after or before)
    text = file.read_text(encoding="utf-8")
    assert text == paddle_page(name, *(after or before))
    if after:
        assert list(broken_rules(file.parent.name, text)) == []
        assert f"rename to {filed_path(name, after)}" in fixed.patch


def test_a_page_that_needs_no_table_shows_the_call_and_one_that_needs_nothing_is_to_go(fixed):
    file = fixed.root / "docs/api_difference/invok_only_diff/torch.elsewhere.md"
    text = file.read_text(encoding="utf-8")
    calls = _CALLS.format("result = torch.elsewhere(input)", "result = paddle.same_now(input)")
    assert text.endswith(f"{CALLED}\n\n### 转写示例\n{calls}")
    assert list(broken_rules(file.parent.name, text)) == []
    findings = fixed.build(builder="copyfrom").findings
    [to_go] = [finding for finding in findings if "Remove this page" in finding["message"]]
    assert to_go["ref"] == "torch.same_now -> paddle.same_now"


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("[ torch 参数更多", "[ 仅参数名不一致", "does not belong"),
        (MORE, NAMES, "summary"),
        ("需要转写。", "需要转写", "full stop"),
        ("，需要转写", "", "what to do"),
        (conversion("out"), "", "nothing stands under"),
        (conversion("out"), conversion("other"), "no conversion"),
        ("(input, *, out", "(input, dim, *, out", "in their order"),
    ],
)
def test_the_judge_of_the_format_finds_what_the_rule_book_forbids(old, new, says):
    page = paddle_page("f", *PAGES["gained"][1])
    assert list(broken_rules("torch_more_args", page)) == []
    assert says in " ".join(broken_rules("torch_more_args", page.replace(old, new)))


def test_a_name_in_the_wrong_case_is_fixed_throughout(fixed):
    text = (fixed.root / "docs/api_difference/torch.cased.md").read_text(encoding="utf-8")
    assert (text.count("paddle.Cased"), text.count("paddle.cased")) == (2, 0)


def test_the_baseline_loses_the_entry_of_a_conversion_that_a_fix_takes_out(project):
    live, before, after = PAGES["gained"]
    paddle_project(project)
    conf = project.root / "docs/conf.py"
    conf.write_text(conf.read_text() + "\ncopyfrom_baseline = 'baseline.txt'\n")
    for library, parameters in zip(("torch", "paddle"), live, strict=True):
        project.library(
            f"class device:\n    set_device = id\ndef gained({parameters}): ...", library
        )
    broken = paddle_page("gained", *before).replace("g(x, y)", "g(x, y")
    page = project.write("docs/api_difference/torch.gained.md", broken)
    assert sorted(project.build(builder="copyfrom").warnings) == ["mapping", "syntax"]
    project.accept()
    done = project.cli("fix", "docs", "--write")
    assert done.returncode == 0, done.stdout
    assert page.read_text(encoding="utf-8") == paddle_page("gained", *after)
    assert (project.root / "docs/baseline.txt").read_text() == "sphinx-copyfrom baseline 1\n"
