"""The words, signatures and table rows of the site's mapping pages."""

from __future__ import annotations

import re

from ..core import limits
from ..core.names import plain
from ..core.text import CHINESE
from ..model.findings import MalformedError, shorten
from ..porting.model.labels import category_label
from ..porting.model.mapping import Category, Row
from ..signatures.text import ascii_punctuation, parse_parameters, split_call
from .markdown import cells
from .notes import explains, tells_of_defaults

_LABELS = {
    category_label(category, "zh", "torch", "paddle").replace(" ", ""): (category, False)
    for category in Category
} | {
    # These labels say only that the parameters do not differ.
    "api完全一致": (Category.IDENTICAL, True),
    "仅api调用方式不一致": (Category.IDENTICAL, True),
    "api别名": (None, False),
    "涉及上下文修改": (Category.COMPOSITE, False),
    "对应api不在主框架": (Category.MISSING, False),
}
SAME, CALLED_OTHERWISE = "API 完全一致", "仅 API 调用方式不一致"
ALIAS, MISSING = "API 别名", "功能缺失"
TITLE = re.compile(r"#{1,3}\s*[\[【［]([^\]】］]*)[\]】］]\s*([^\s(].*)")
#: The folder of all mapping pages.
ROOT = "api_difference"
#: On today's site each category that has pages has a folder.
FOLDERS = {
    Category.IDENTICAL: "invok_only_diff",
    Category.RENAMED: "args_name_diff",
    Category.TARGET_EXTRA: "paddle_more_args",
    Category.DEFAULTS_DIFFER: "args_default_value_diff",
    Category.SOURCE_EXTRA: "torch_more_args",
    Category.USAGE_DIFFERS: "input_args_usage_diff",
    Category.TYPES_DIFFER: "input_args_type_diff",
    Category.RETURNS_DIFFER: "output_args_type_diff",
    Category.COMPOSITE: "composite_implement",
}
_NOTHING = re.compile(r"[-–—]*|无")
_NAME = re.compile(r"\*{0,2}[A-Za-z_][A-Za-z_0-9]*")


def api_name(text: str) -> str:
    """Return the API name in a heading or a cell, without markup."""
    return plain(text).replace("\\", "").strip("` ")


def category(label: str) -> tuple[Category | None, bool]:
    """Return a label's category, and whether the category is only an upper bound."""
    key = folded(label)
    if key not in _LABELS:
        known = ", ".join(
            category_label(category, "zh", "torch", "paddle") for category in Category
        )
        raise MalformedError(f"'{shorten(label, 60)}' is not a category.\nExpected one of {known}.")
    return _LABELS[key]


def category_of_folder(folder: str) -> Category | None:
    """Return the category whose pages lie in a folder, or None if there is none."""
    return next((category for category, name in FOLDERS.items() if name == folder), None)


def folder_of_label(label: str) -> str:
    """Return the folder for the pages with a label, or an empty string if it has no pages."""
    return next((f for f in FOLDERS.values() if folded(label_of_folder(f)) == folded(label)), "")


def label_of_folder(folder: str, library: str = "torch") -> str:
    """Return the label of a folder's category, or an empty string if it has none."""
    held = category_of_folder(folder)
    if held is Category.IDENTICAL:
        return CALLED_OTHERWISE
    return category_label(held, "zh", library, "paddle") if held else ""


def folded(label: str) -> str:
    """Return a canonical spelling of a label, the same for every source library."""
    key = "".join(plain(label).lower().split())
    return re.sub(r"^(?!paddle)[a-z_]+(?=参数更多$)", "torch", key)


def signatures(fence: str) -> tuple[tuple[str, ...], list[str]]:
    """Return the signatures in a fence, and the errors met in reading them."""
    found: list[str] = []
    faults = []
    rest = re.sub(r"(?m)^[ \t]*+#.*", "", fence).strip()
    try:
        while rest:
            if len(found) == limits.FENCE_SIGNATURES:
                limit = f"the limit of {limits.FENCE_SIGNATURES} signatures"
                raise MalformedError(f"its fence holds more than {limit}")
            line, _, below = rest.partition("\n")
            if "(" not in ascii_punctuation(line):
                found.append(line.partition("=")[0].strip())
                rest = below.strip()
                continue
            name, inside, after = split_call(rest)
            found.append(f"{re.sub(r'^(?:class|def) ', '', name)}({inside})")
            rest = after.partition("\n")[2].strip()
            parse_parameters(inside or "")
    except MalformedError as error:
        faults.append(str(error))
    return tuple(found), faults


def columns(library: str) -> tuple[str, str, str]:
    """Return the header of the table of parameters, on a page about an API of this library."""
    return "PyTorch" if library == "torch" else library, "PaddlePaddle", "备注"


def is_parameter_table(header: str) -> bool:
    """Return whether a table's header has three columns, of which the second is Paddle's."""
    names = cells(header)
    return len(names) == 3 and names[1].lower().startswith("paddle")


def row(texts: list[str], line: int) -> list[Row]:
    """Parse a row's cells, giving no row unless they are about a parameter or the result."""
    if len(texts) != 3:
        raise MalformedError(
            f"The row has {len(texts)} cells, and Markdown will pad or cut it to 3.\n"
            "Expected | source | target | note |. Write a | inside a cell as \\|."
        )
    sides = [re.sub(r"<[^<>]*>|[`\\]", "", plain(text)).strip() for text in texts[:2]]
    source, target = (_names(side) for side in sides)
    # A side may be prose, such as 返回值 or a phrase for the tensor that a method is called on.
    in_words = any(CHINESE.search(side) and not _NOTHING.fullmatch(side) for side in sides)
    if not (source or target or in_words):
        return []
    note = texts[2]
    return [Row(line, source, target, note, in_words, "", explains(note), tells_of_defaults(note))]


def _names(side: str) -> tuple[str, ...]:
    if _NOTHING.fullmatch(side) or CHINESE.search(side):
        return ()
    names = []
    for part in re.split("[,、]", side):
        name = part.partition("=")[0].replace(" ", "")
        names.append(name[2:-2] if name.endswith("**") else name)  # In bold.
        if not _NAME.fullmatch(names[-1]) or " " in part.partition("=")[0].strip("* "):
            raise MalformedError(
                f"'{shorten(side, 60)}' is not a parameter's name.\n"
                "Expected a name, names with commas between them, 返回值, or - for none."
            )
    return tuple(names)
