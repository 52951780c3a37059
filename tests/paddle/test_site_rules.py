"""The rules of format that the scripts of PaddlePaddle's site enforce."""

import json

import pytest

from ..support.project import Project
from .test_paddle_formats import paddle_project

MAPPING = """\
## [ torch 参数更多 ]torch.NAME
### [torch.NAME](https://example.org/a)
```python
torch.NAME(input, dim=0, *, out=None)
```

### [paddle.NAME](https://example.org/b)
```python
paddle.NAME(x, axis=0)
```

PyTorch 相比 Paddle 支持更多其他参数，具体如下：

### 参数映射

| PyTorch | PaddlePaddle | 备注 |
| ------- | ------------ | ---- |
| input | x | 输入，仅参数名不一致。 |
| dim | axis | 轴，仅参数名不一致。 |
| out | - | 输出，Paddle 无此参数，需要转写。 |

### 转写示例
#### out：指定输出
```python
# PyTorch 写法
torch.NAME(1)

# Paddle 写法
paddle.NAME(1)
```
"""
API = """\
.. _cn_api_paddle_NAME:

NAME
----------

.. py:function:: paddle.NAME(x, axis=0)

参见 :ref:`cn_api_paddle_right`。

参数
::::
    - **x** (int) - 输入。
    - **axis** (int，可选) - 轴。
"""
_ROWS = "| input | x | 输入，仅参数名不一致。 |\n", "| dim | axis | 轴，仅参数名不一致。 |\n"
_ENTRIES = "    - **x** (int) - 输入。\n", "    - **axis** (int，可选) - 轴。\n"
#: The page, what is replaced in it, and the kind and the words of the one finding.
FAULTS = {
    "order": (MAPPING, "".join(_ROWS), "".join(reversed(_ROWS)), "format", "order"),
    "stop": (MAPPING, "轴，仅参数名不一致。", "轴，仅参数名不一致", "format", "。"),
    "promise": (MAPPING, MAPPING[MAPPING.index("### 转写示例") :], "", "format", "需要转写"),
    "default": (MAPPING, "axis=0", "axis=9", "signature", "axis=9"),
    "label": (API, "_cn_api_paddle_NAME", "_cn_api_paddle_other", "format", "cn_api_paddle_label"),
    "link": (API, "paddle_right", "paddle_gone", "format", "cn_api_paddle_gone"),
    "entries": (API, "".join(_ENTRIES), "".join(reversed(_ENTRIES)), "format", "order"),
}


def write(project, name, text, folder=""):
    is_api = text.startswith("..")
    path = f"api/paddle/{folder}{name}_cn.rst" if is_api else f"api_difference/{folder or 'torch_more_args/'}torch.{name}.md"  # fmt: skip
    project.write(f"docs/{path}", text.replace("NAME", name))


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    project = paddle_project(Project(tmp_path_factory.mktemp("rules")))
    names = ("right", "misplaced", "misfiled", *FAULTS)
    for library, parameters in (("torch", "input, dim=0, *, out=None"), ("paddle", "x, axis=0")):
        project.library("".join(f"def {name}({parameters}): return 1\n" for name in names), library)
    for text in (MAPPING, API):
        write(project, "right", text)
    write(project, "misfiled", MAPPING, "./")
    write(project, "misplaced", API.replace("paddle_NAME", "paddle_nn_NAME"), "nn/")
    for name, (text, old, new, *_) in FAULTS.items():
        write(project, name, text.replace(old, new))
    return project.build(builder="copyfrom").findings


def on(findings, name):
    return [finding for finding in findings if name in finding["page"]]


def test_right_pages_break_no_rule(findings):
    assert on(findings, "right") == []


@pytest.mark.parametrize("name", FAULTS)
def test_a_broken_rule_is_one_finding(findings, name):
    *_, kind, says = FAULTS[name]
    [finding] = on(findings, name)
    assert (finding["kind"], says in finding["message"]) == (kind, True), finding["message"]


@pytest.mark.parametrize("name", ["misfiled", "misplaced"])
def test_a_page_in_the_wrong_folder_is_told_where_to_go(findings, name):
    assert ["Move it to" in f["message"] for f in on(findings, name) if f["kind"] == "format"] == [True]  # fmt: skip


def test_the_draft_of_an_api_page_passes_once_it_is_translated(project):
    paddle_project(project).library(
        '''
        class device:
            set_device = id

        def add_(x, *, out=None):
            """Add one.

            Args:
                x (int): The number.
                out (list, optional): Where it goes. Default: None.

            Examples:
                >>> import paddle
                >>> paddle.add_(1)
                2
            """
            return x + 1
        ''',
        "paddle",
    )
    text = project.cli("draft", "paddle.add_", "-c", "docs").stdout
    assert "关键字参数" in text and "- **out** (list，可选) - TRANSLATE-ME:" in text
    page = project.write("docs/api/paddle/add__cn.rst", text)
    assert set(project.build().warnings) == {"untranslated"}
    page.write_text(text.replace("TRANSLATE-ME:", "译文"), encoding="utf-8")
    assert project.build().passes().statuses() == ["passed"]


def test_commands_know_the_kind_that_only_this_site_has(project):
    paddle_project(project).library("def one(x, axis=0): return 1\n", "paddle")
    unlabelled = API.partition("\n\n")[2].replace("NAME", "one").replace("_right", "_one")
    project.write("docs/api/paddle/one_cn.rst", unlabelled)
    log = json.loads(project.cli("check", "docs", "--output-format", "sarif").stdout)
    rules = {rule["id"]: rule for rule in log["runs"][0]["tool"]["driver"]["rules"]}
    assert "site's format" in rules["format"]["shortDescription"]["text"]
    assert "+.. _cn_api_paddle_one:" in project.cli("fix", "docs", "--only", "format").stdout
