"""A judge of mapping pages, written from the site's pytorch_api_mapping_format_cn.md.

It shares no code with the package, so that it can judge what ``fix`` writes.
"""

import ast
import itertools
import re

FOLDERS = {
    "仅 API 调用方式不一致": "invok_only_diff",
    "仅参数名不一致": "args_name_diff",
    "paddle 参数更多": "paddle_more_args",
    "参数默认值不一致": "args_default_value_diff",
    "torch 参数更多": "torch_more_args",
    "输入参数用法不一致": "input_args_usage_diff",
    "输入参数类型不一致": "input_args_type_diff",
    "返回参数类型不一致": "output_args_type_diff",
    "组合替代实现": "composite_implement",
}
#: What the sentence under the signatures says for each category that signatures can show.
SUMMARIES = {
    "仅 API 调用方式不一致": "不一致|一致",
    "仅参数名不一致": "参数名",
    "paddle 参数更多": r"(?i)paddle(?![a-z])(?:(?!torch)[^，。]|[比⽐] ?\w*torch)*更多",
    "参数默认值不一致": "默认值",
    "torch 参数更多": r"(?i)torch(?:vision)?(?:(?!paddle)[^，。]|[比⽐] ?paddle)*更多",
}
WITHOUT_A_TABLE = ("仅 API 调用方式不一致", "组合替代实现")
WITHOUT_CONVERSIONS = ("仅参数名不一致", "paddle 参数更多", "参数默认值不一致")


def broken_rules(folder, text):
    """Each rule that the page breaks, in words."""
    prose = re.sub(r"(?s)```.*?```", "CODE", text)
    category = re.match(r"#+ \[ (.*?) \]", text)[1]
    if FOLDERS.get(category) != folder:
        yield f"{category} does not belong in {folder}"
    blocks = [line for line in prose.split("\n") if line.strip()]
    for line, below in itertools.pairwise([*blocks, "#"]):
        level, next_level = (len(each) - len(each.lstrip("#")) for each in (line, below))
        if level > 2 and 0 < next_level <= level:
            yield f"nothing stands under {line}"
    summary = prose.partition("### 参数映射")[0].partition("### 转写示例")[0].rpartition("CODE")[2]
    if not re.search(SUMMARIES.get(category, r"\S"), summary):
        yield "the summary does not tell the category"
    conversions = text.partition("### 转写示例")[2]
    if category in WITHOUT_A_TABLE:
        if not re.search(r"(?is)torch 写法.*paddle 写法", conversions):
            yield "it needs a conversion"
        return
    if category in WITHOUT_CONVERSIONS and conversions:
        yield "it needs no conversion"
    table = [
        line for line in prose.partition("### 参数映射")[2].split("\n") if line.startswith("|")
    ]
    rows = [[_plain(cell) for cell in line.strip().strip("|").split("|")] for line in table[2:]]
    listed = [name.strip("* ") for row in rows for name in re.split("[,，、]", row[0])]
    own = _parameters(re.search(r"(?s)```.*?\n(.*?)```", text)[1])
    if not rows or [name for name in dict.fromkeys(listed) if name in own] != own:
        yield "the table does not list PyTorch's parameters in their order"
    for source, target, note in rows:
        yield from _of_row(category, source, target, note.replace(" ", ""), conversions)


def _of_row(category, source, target, note, conversions):
    if not note.endswith("。"):
        yield f"the note on {source} has no full stop"
    if category == "仅参数名不一致" and source != target and "仅参数名不一致" not in note:
        yield f"the note on {source} does not say 仅参数名不一致"
    if category == "paddle 参数更多" and source == "-" and not re.search("无此参数.+。", note):
        yield f"the note on {target} does not say what to pass"
    lacks = "Paddle无此参数.*(需要转写|暂无转写方式|直接删除)"
    if category == "torch 参数更多" and target == "-" and not re.search(lacks, note):
        yield f"the note on {source} does not say what to do"
    if category in WITHOUT_CONVERSIONS and target == "-":
        yield f"{source} makes it torch 参数更多"
    names = re.findall(r"[A-Za-z_]\w*", f"{source} {target}", re.ASCII) or [""]
    if "需要转写" in note and not (conversions and any(name in conversions for name in names)):
        yield f"{source} has no conversion"


def _plain(cell):
    return re.sub(r"</?font[^>]*>|[`\\]", "", cell).strip()


def _parameters(signature):
    inside = (
        re.sub(r"\bfrom\b", "from_", signature[signature.find("(") :]) if "(" in signature else "()"
    )
    try:
        taken = ast.parse(f"def f{inside.strip()}: ...").body[0].args
    except SyntaxError:
        return []
    everyone = (*taken.posonlyargs, *taken.args, taken.vararg, *taken.kwonlyargs)
    return [each.arg.replace("from_", "from") for each in everyone if each and each.arg != "self"]
