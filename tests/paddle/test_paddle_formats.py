"""Paddle's page formats, on small pages and small libraries named as the real ones."""

import json
import re

import pytest

from sphinx_copyfrom.paddle.notes import explains

from ..support.project import Project

PAGE = """\
## [ 仅参数名不一致 ]torch.f

### [torch.f](https://example.org/torch.f)

```python
torch.f(input, dim=0)
```

### [paddle.f](https://example.org/paddle.f)

```python
paddle.f(x, axis=0, name=None)
```

### 参数映射

| PyTorch | PaddlePaddle | 备注 |
| ------- | ------------ | ---- |
| input   | x            | 仅参数名不一致。 |
| <font color='red'> `dim` </font> | axis | 轴。 |
| 返回值  | 返回值       | 相同。 |

### 转写示例

```python
# PyTorch 写法
torch.f(1)

# Paddle 写法
paddle.f(1)
```
"""
HEAD = "\n\n| 序号 | a | b | c | d |\n| - | - | - | - | - |\n"
PATH = "docs/api_difference/torch.f.md"


def paddle_project(project):
    quiet = "suppress_warnings = ['myst.header', 'toc.not_included', 'misc']"
    project.myst(["sphinx_copyfrom.paddle"], quiet).page("", "index.md")
    return project


@pytest.fixture
def project(project):
    paddle_project(project)
    project.library("def f(input, dim=0): return input\nh = f", "torch")
    project.library(
        "class device:\n    set_device = print\ndef f(x, axis=0, name=None):\n"
        "    '''>>> # doctest: +REQUIRES(env:CPU)\n    >>> print('place=Place(cpu) 0.000001')\n"
        "    place=CUDAPlace(0) 0.\n    '''\n    return x",
        "paddle",
    )
    project.write(PATH, PAGE)
    return project


def test_the_defaults_apply_and_the_projects_own_settings_win(project):
    project.page("COPY-FROM: paddle.f\n\n.. py:function:: paddle.f(x, axis=0)", "api.rst")
    build = project.build("-Dcopyfrom_capabilities=GPU").passes()
    assert build.statuses() + build.statuses("signatures") == ["passed", "verified"]
    assert "passed" in project.cli("show", "paddle.f", "--run", "-c", "docs").stdout
    project.myst(
        ["sphinx_copyfrom.paddle"], libraries={"paddle": {"atol": 0}}, check_signatures=False
    )
    build = project.build()
    assert (build.warnings, build.statuses("signatures")) == (["example-output"], [])


SAVED = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "full_width": lambda text: (
        text.replace("(input, dim=0)", "（input，dim=0）").replace("[ 仅", "【仅").replace("致 ]", "致】")
    ),
    "tabs": lambda text: text.replace("| input   |", "|\tinput\t|").replace("Paddle 写法", "paddle写法："),
    "bare_sides": lambda text: text.replace("PyTorch 写法", "pytorch").replace("Paddle 写法", "paddle"),
    "commented": lambda text: text + "\n<!--\n### [paddle.gone](url)\n-->\n",
}  # fmt: skip
#: What is replaced by what, and the finding's kind, line and words.
FAULTS = {
    "identical": ("[ 仅参数名不一致 ]", "[ 参数完全一致 ]", "mapping", 1, "but it is renamed"),
    "same": ("[ 仅参数名不一致 ]", "[ API 完全一致 ]", "mapping", 1, "but it is renamed"),
    "signature": ("x, axis=0", "x, axes=0", "mapping", 1, "'axes' (in the page's signature)"),
    "category": ("[ 仅参数名不一致 ]", "[ 差不多 ]", "syntax", 1, "not a category"),
    "title": ("[ 仅参数名不一致 ]", "", "syntax", 1, "Expected the page to start"),
    "unclosed": ("dim=0)", "dim=0", "syntax", 5, "never closed"),
    "many": ("torch.f(input, dim=0)", "torch.f(input)\n" * 51, "syntax", 5, "limit of 50"),
    "cells": ("| 轴。 |", "| `a|b` |", "syntax", 20, "4 cells"),
    "cell": ("| x   ", "| x y ", "syntax", 19, "not a parameter's name"),
    "no_table": ("| ------- | ------------ | ---- |", "", "syntax", 15, "No table"),
    "turn": ("# PyTorch 写法", "# Paddle 写法", "syntax", 26, "out of turn"),
    "differs": ("paddle.f(1)", "paddle.f(2)", "conversion", 25, "1 (int) against 2 (int)"),
}
PARSERS = {"myst": ["myst_parser"], "recommonmark": ["recommonmark", "sphinx_markdown_tables"]}
TORCH = """
def f(input, dim=0): return input
def aliased(input, dim=0):
    ">>> aliased(3)"
    return input
renamed = aliased
def norm(x, mode=None):
    ">>> norm(2)"
    return x
explained = norm
def corners(x, mode=None):
    ">>> corners(2, mode=True)"
    return x + bool(mode)
def window(n):
    ">>> window(3)"
    return [1] * n
namesake = window
def lacking(): ...
def loss(input, reduce=True): ...
MODE = 1
"""
PADDLE = """
import functools
class device:
    set_device = print
def alias(**names):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            given = {names.get(name, name): value for name, value in kwargs.items()}
            if len(given) < len(kwargs):
                raise ValueError("both a name and its alias")
            return function(*args, **given)
        return wrapper
    return decorate
def f(x, axis=0, name=None): return x
@alias(input="x", dim="axis")
def aliased(x, axis=0, keep=False):
    ">>> paddle.aliased(3)"
    return x
@alias(input="x", dim="axis")
def other(x, axis=0): return x
def swallows(x, **rest):
    ">>> paddle.swallows(3)"
    return x
def norm(x, mode="backward"): return x
def corners(x, mode=True): return x + mode
explained = corners
def Window(length): return [1] * length
def namesake(n): return [2] * n
def loss(input, reduction="mean"): ...
class Layer:
    def __init__(self, size): ...
    @alias(input="x")
    def forward(self, x): ...
    def resize(self, to): ...
"""
ALIASES = """
.. py:function:: paddle.aliased(x, axis=0, keep=False)

.. note::
    别名支持: 参数名 ``input`` 可替代 ``x`` 和 ``dim`` 可替代 ``axis``。

- **x** (Tensor) - 输入。别名 ``input``。
- **axis** (int) - 轴。
  别名： ``dims``
- **keep** (bool) - 保留。别名：``dim``。

``other`` 是 ``aliased`` 的别名。

.. py:function:: paddle.swallows(x, **rest)

- **x** - 输入。别名 ``input``。

.. py:class:: paddle.Layer(size)

- **x** - 输入。别名 ``input``。

resize(to)
----------

- **to** - 大小。别名 ``size``。
"""
MISSING = ("lacking", "gone", "window", "namesake")


def filed(label, source, target, rows, conversion=""):
    sides = "".join(f"### [{n.partition('(')[0]}](https://example.org)\n```python\n{n}\n```\n\n" for n in (source, target) if n)  # fmt: skip
    lines = "".join(f"| {row} |\n" for row in rows)
    table = f"### 参数映射\n\n| PyTorch | Paddle | 备注 |\n| - | - | - |\n{lines}\n" if rows else ""
    code = "### 转写示例\n```python\n# PyTorch 写法\n{}\n# Paddle 写法\n{}\n```\n"
    ending = code.format(*conversion) if conversion else ""
    return f"## [ {label} ]{source.partition('(')[0]}\n{sides}{table}{ending}"


CALLED, NAMES = "仅 API 调用方式不一致", "仅参数名不一致"
#: By folder and name: the page, what its finding says, and how its outcome starts.
TODAY = {
    "invok_only_diff/torch.aliased": (filed(CALLED, "torch.aliased(input, dim=0)", "paddle.other(x, axis=0)", []), "", "已验证（已运行：结果一致）"),
    "args_name_diff/torch.renamed": (filed(NAMES, "torch.renamed(input, dim=0)", "paddle.aliased(x, axis=0)", ["input | x | 。", "dim | axis | 。"]), "it is target-extra", "与库不符"),
    "invok_only_diff/torch.MODE": (filed(CALLED, "torch.MODE", "", [], ("torch.MODE", "1")), "", "已验证"),
    "args_name_diff/torch.norm": (filed(CALLED, "torch.norm(x)", "paddle.norm(x)", []), "move the page to invok_only_diff", "未验证（已运行：结果一致，但签名存疑）"),
    "invok_only_diff/torch.corners": (filed(CALLED, "torch.corners(x)", "paddle.corners(x)", []), "with mode left out", "与库不符（数值不同"),
    "args_default_value_diff/torch.explained": (filed("参数默认值不一致", "torch.explained(x)", "paddle.explained(x)", ["mode | mode | 参数默认值不一致。"]), "", "差异如所述（数值不同：2 (int) 对 3 (int)）"),
    "torch_more_args/torch.loss": (filed("torch 参数更多", "torch.loss(input)", "paddle.loss(input)", ["reduce | - | 。"], ("torch.loss(reduce=True)", "paddle.loss(reduction='sum')")), "", "签名相符"),
    "composite_implement/absent.f": (filed("组合替代实现", "absent.f()", "", []), "", "未验证（未检查）"),
}  # fmt: skip


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("formats")).myst()
    names = [f"torch.{name}" for name in (*SAVED, *FAULTS)]
    project.library(TORCH + "".join(f"{name[6:]} = f\n" for name in names), "torch")
    project.library(PADDLE, "paddle")
    texts = [saved(PAGE) for saved in SAVED.values()]
    texts += [PAGE.replace(old, new) for old, new, *_ in FAULTS.values()]
    for name, text in zip(names, texts, strict=True):
        project.write(f"docs/api_difference/{name}.md", re.sub(r"torch\.f\b", name, text).encode())
    for name, (text, *_) in TODAY.items():
        project.write(f"docs/api_difference/{name}.md", text)
    project.page("A page in the wrong format.", "api_difference/torch.rest.rst")
    project.page(ALIASES, "api.rst")
    rows = "".join(
        f"| 1 | [torch.{name}](https://example.org) | - | 功能缺失 | 无 |\n" for name in MISSING
    )
    project.page(f"{HEAD}{rows}{HEAD}| REFERENCE-MAPPING-TABLE(`torch.differs`) |", "index.md")
    built = {}
    for parser, extensions in PARSERS.items():
        project.conf(["sphinx_copyfrom.paddle", *extensions], cache_dir="../cache")
        built[parser] = project.build(doctrees=parser, out=f"out/{parser}")
    return built


@pytest.fixture(params=PARSERS)
def build(request, builds):
    return builds[request.param]


def found(build, page):
    """Less the rules of format, which these short pages break and test_site_rules.py tests."""
    return [f for f in build.findings if f["page"] == page and f["kind"] != "format"]


def outcome(build, page):
    return build.html(f"api_difference/{page}").select_one(".copyfrom-checked").get_text()


def test_both_parsers_give_the_same_findings_at_the_same_lines(builds):
    assert builds["myst"].findings == builds["recommonmark"].findings != []


@pytest.mark.parametrize("name", SAVED)
def test_a_page_is_read_and_keeps_its_text(build, name):
    page = f"api_difference/torch.{name}"
    entries = [*build.report["mappings"], *build.report["conversions"]]
    assert [entry["status"] for entry in entries if entry["page"] == page] == ["verified"] * 2
    assert outcome(build, f"torch.{name}") == "已验证（已运行：结果一致）"
    assert name == "windows" or build.table(page)[0] == ["input", "x", "仅参数名不一致。"]
    exports = json.loads((build.reports / "mappings.json").read_bytes())
    [exported] = [entry for entry in exports if entry["src_api"] == f"torch.{name}"]
    assert exported["mapping_type"] == "仅参数名不一致"
    assert exported["dst_api_url"] == "https://example.org/paddle.f"
    assert [argument["arg_name"] for argument in exported["src_signature"][0]["args"]] == [
        "input",
        "dim",
    ]


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_one_finding_at_its_line(build, name):
    *_, kind, line, says = FAULTS[name]
    [finding] = found(build, f"api_difference/torch.{name}")
    assert (finding["kind"], finding["line"]) == (kind, line)
    assert says in finding["message"]
    assert "转写示例" in build.text(f"api_difference/torch.{name}.html")


def test_a_page_that_is_not_markdown_is_a_finding(build):
    [finding] = found(build, "api_difference/torch.rest")
    assert "Expected the page to start" in finding["message"]


@pytest.mark.parametrize("name", TODAY)
def test_todays_pages_and_what_they_tell_their_readers(build, name):
    _, says, expected_outcome = TODAY[name]
    messages = [finding["message"] for finding in found(build, f"api_difference/{name}")]
    assert len(messages) == bool(says) and says in "".join(messages), messages
    assert outcome(build, name).startswith(expected_outcome)


def test_a_mapping_that_failed_never_reads_as_one_that_agrees(build):
    assert outcome(build, "torch.signature") == "与库不符"
    assert build.table(number=1)[0][4] == "与库不符（已运行：结果不一致），详细对比"


def test_each_alias_is_tried(build):
    assert [(entry["ref"], entry["status"]) for entry in build.report["aliases"]] == [
        ("paddle.aliased(input=)", "verified"),
        ("paddle.aliased(dim=)", "verified"),
        ("paddle.aliased(dims=)", "failed"),
        ("paddle.aliased(dim=)", "failed"),
        ("paddle.swallows(input=)", "failed"),
        ("paddle.Layer.forward(input=)", "verified"),
        ("paddle.Layer.resize(size=)", "failed"),
    ]
    lines = [finding["line"] for finding in found(build, "api") if "alias" in finding["message"]]
    assert lines == [11, 12, 18, 27]


def test_rows_that_say_that_paddle_lacks_an_api(build):
    statuses = ["verified", "failed", "failed", "unverified"]
    assert build.statuses("missing_apis") == statuses
    assert [(finding["kind"], finding["line"]) for finding in found(build, "index")] == [
        ("missing-object", 7),
        ("mapping", 8),
    ]
    outcomes = [row[4].partition("（")[0] for row in build.table()]
    assert outcomes == ["无", "与库不符", "与库不符", "未验证"]
    assert "paddle.namesake" in build.stdout


def test_devices_and_third_party_libraries_are_optional(project):
    project.edit(PATH, "torch.f(1)", "torch.f(1).cuda()")
    project.write("docs/api_difference_third_party/x/extra.f.md", PAGE.replace("torch.", "extra."))
    build = project.build().passes()
    assert build.statuses("conversions") == ["skipped", "skipped"]
    assert build.statuses("mappings") == ["verified", "unverified"]


def test_the_index_expands(project):
    rows = [
        "REFERENCE-MAPPING-TABLE(`torch.`)",
        "REFERENCE-MAPPING-TABLE(`torch.`, max_depth=1)",
        "ALIAS-REFERENCE-ITEM(`torch.g`, `torch.f`) |\n"
        "| NOT-IMPLEMENTED-ITEM(`torch.h`, https://example.org, 甲, 乙) |\n"
        "| IN-DEVELOPMENT-PATTERN(`torch.f`, https://example.org) |\n"
        "| ALIAS-REFERENCE-ITEM(`torch.i`)",
    ]
    project.page("".join(f"{HEAD}| {row} |" for row in rows), "index.md")
    build = project.build()
    assert build.table(number=0) == [[""] * 5]
    assert build.table(number=1) == [
        ["1", "torch.f", "paddle.f", "仅参数名不一致", "已验证（已运行：结果一致），详细对比"]
    ]
    assert build.table(number=2)[:3] == [
        [
            "1",
            "torch.g",
            "paddle.f",
            "仅参数名不一致",
            "与库不符（torch.g 不存在），torch.f 别名，详细对比",
        ],
        ["2", "torch.h", "", "功能缺失", "甲, 乙"],
        ["3", "torch.f", "", "映射关系开发中", ""],
    ]
    assert [(f["kind"], f["line"]) for f in build.findings] == [
        ("format", 4),  # The first table would be published empty.
        ("missing-object", 14),
        ("mapping", 16),
        ("syntax", 17),
    ]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("取中位数的方式， PyTorch 无此参数， Paddle 需设置为 'min'。", True),
        ("是否广播，pytorch 无此参数，应设为 False。", True),
        ("除数，PyTorch 可为标量，Paddle 只能为 Tensor。", True),
        ("是否排除填充，两者功能**相反**。", True),
        ("输出，Paddle 无此参数，需要转写。", True),
        ("维度，当维度为 0 时，Paddle 与 PyTorch 功能一致。", True),
        ("偏移量, 仅参数名不一致。", False),
        ("格式，PyTorch 无此参数，Paddle 保持默认即可。", False),
        ("把元素分到不同的组；如果设置为 True，则需要保持维度。", False),
        ("类型为 paddle.Tensor，两者参数完全一致。", False),
        ("轴，参数默认值不一致，PyTorch 默认为 `1`，Paddle 默认为 `2`。", False),
    ],
)
def test_only_a_note_that_asks_or_tells_explains_a_difference(note, expected):
    assert explains(note) is expected


def test_a_default_that_only_paddle_has_is_no_difference(project):
    project.edit("lib/paddle/__init__.py", "def f(x,", "def f(x=1,")
    assert project.build().passes().statuses("mappings") == ["verified"]


@pytest.mark.parametrize(("prose", "findings"), [("", ["mapping"]), ("需设置`step`为 0。", [])])
def test_prose_that_asks_for_a_value_explains_a_difference(project, prose, findings):
    project.library("def f(input, dim=0):\n    '>>> f(1)'\n    return input", "torch")
    project.edit("lib/paddle/__init__.py", "name=None):", "name=None, step=1):")
    project.edit("lib/paddle/__init__.py", "return x", "return x + step")
    page = PAGE.partition("| 返回值")[0].replace("### 参数映射", f"{prose}\n\n### 参数映射")
    project.write(
        PATH, page.replace("[ 仅参数名不一致", "[ paddle 参数更多") + "| - | step | 步长。 |\n"
    )
    build = project.build()
    assert (build.warnings, build.report["mappings"][0]["behavior"]) == (findings, "differs")
