"""Paddle's page formats, on small pages and small libraries named as the real ones."""

import json

import pytest

from sphinx_copyfrom.paddle.notes import explains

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
    project.library("def f(input, dim=0): return input", "torch")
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


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: (
            text.replace("(input, dim=0)", "（input，dim=0）")
            .replace("[ 仅", "【仅")
            .replace("致 ]", "致】")
        ),
        lambda text: text.replace("| input   |", "|\tinput\t|").replace(
            "Paddle 写法", "paddle写法："
        ),
    ],
)
def test_a_page_is_read_and_keeps_its_text(project, saved):
    project.write(PATH, saved(PAGE).encode())
    build = project.build().passes()
    assert build.statuses("mappings") == build.statuses("conversions") == ["verified"]
    assert build.table("api_difference/torch.f")[0] == ["input", "x", "仅参数名不一致。"]
    [exported] = json.loads((build.reports / "mappings.json").read_bytes())
    assert (exported["mapping_type"], exported["dst_api_url"]) == (
        "仅参数名不一致",
        "https://example.org/paddle.f",
    )
    assert [each["arg_name"] for each in exported["src_signature"][0]["args"]] == ["input", "dim"]


@pytest.mark.parametrize(
    ("old", "new", "kind", "line", "says"),
    [
        ("[ 仅参数名不一致 ]", "[ 参数完全一致 ]", "mapping", 1, "but it is renamed"),
        ("[ 仅参数名不一致 ]", "[ API 完全一致 ]", "mapping", 1, "but it is renamed"),
        ("x, axis=0", "x, axes=0", "mapping", 1, "'axes' (in the page's signature)"),
        ("[ 仅参数名不一致 ]", "[ 差不多 ]", "syntax", 1, "not a category"),
        ("[ 仅参数名不一致 ]", "", "syntax", 1, "Expected the page to start"),
        ("dim=0)", "dim=0", "syntax", 5, "never closed"),
        pytest.param(
            "torch.f(input, dim=0)", "torch.f(input)\n" * 51, "syntax", 5, "limit of 50", id="limit"
        ),
        ("| 轴。 |", "| `a|b` |", "syntax", 20, "4 cells"),
        ("| x   ", "| x y ", "syntax", 19, "not a parameter's name"),
        ("# PyTorch 写法", "# Paddle 写法", "syntax", 26, "out of turn"),
        ("paddle.f(1)", "paddle.f(2)", "conversion", 25, "1 (int) against 2 (int)"),
    ],
)
def test_a_fault_is_one_finding_at_its_line(project, old, new, kind, line, says):
    project.edit(PATH, old, new)
    build = project.build()
    assert (build.finding["kind"], build.finding["line"]) == (kind, line)
    assert says in build.finding["message"]
    assert "转写示例" in build.text("api_difference/torch.f.html")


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
        ["1", "torch.f", "paddle.f", "仅参数名不一致", "详细对比（已运行：结果一致）"]
    ]
    assert build.table(number=2)[:3] == [
        [
            "1",
            "torch.g",
            "paddle.f",
            "仅参数名不一致",
            "torch.f 别名，详细对比（已运行：结果一致）",
        ],
        ["2", "torch.h", "", "功能缺失", "甲, 乙"],
        ["3", "torch.f", "", "映射关系开发中", ""],
    ]
    assert [(f["kind"], f["line"]) for f in build.findings] == [("mapping", 16), ("syntax", 17)]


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
