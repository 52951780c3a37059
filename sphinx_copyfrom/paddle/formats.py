"""The words, signatures and table rows of the site's mapping pages."""

from __future__ import annotations

import re

from ..core import limits
from ..core.findings import MalformedError, shorten
from ..core.names import plain
from ..porting.model.labels import category_label
from ..porting.model.mapping import Category, Row
from ..signatures.text import ascii_punctuation, parse_parameters, split_call
from .notes import explains

_LABELS = {
    category_label(each, "zh", "torch", "paddle").replace(" ", ""): (each, False)
    for each in Category
} | {
    # These say no more about parameters than that they do not differ.
    "api完全一致": (Category.IDENTICAL, True),
    "仅api调用方式不一致": (Category.IDENTICAL, True),
    "api别名": (None, False),
    "涉及上下文修改": (Category.COMPOSITE, False),
    "对应api不在主框架": (Category.MISSING, False),
}
_NOTHING = re.compile(r"[-–—]*|无")
_NAME = re.compile(r"\*{0,2}[A-Za-z_][A-Za-z_0-9]*")
_CHINESE = re.compile("[\u4e00-\u9fff]")


def api_name(text: str) -> str:
    return plain(text).replace("\\", "").strip("` ")


def category(label: str) -> tuple[Category | None, bool]:
    """The category, and whether it is only an upper bound."""
    key = "".join(plain(label).lower().split())
    if key not in _LABELS and re.fullmatch(r"[a-z_]+参数更多", key):
        key = "torch参数更多"  # Any source library.
    if key not in _LABELS:
        known = ", ".join(category_label(each, "zh", "torch", "paddle") for each in Category)
        raise MalformedError(f"'{shorten(label, 60)}' is not a category.\nExpected one of {known}.")
    return _LABELS[key]


def signatures(fence: str) -> tuple[tuple[str, ...], list[str]]:
    """Each signature in a fence, and what is wrong with any of them."""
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


def cells(line: str) -> list[str]:
    parts = re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
    return [part.strip() for part in (parts if parts[-1].strip() else parts[:-1])]


def is_parameter_table(header: str) -> bool:
    names = cells(header)
    return len(names) == 3 and names[1].lower().startswith("paddle")


def row(texts: list[str], line: int) -> list[Row]:
    """The row, or nothing for one that is about neither a parameter nor the result."""
    if len(texts) != 3:
        raise MalformedError(
            f"The row has {len(texts)} cells, and Markdown will pad or cut it to 3.\n"
            "Expected | source | target | note |. Write a | inside a cell as \\|."
        )
    sides = [re.sub(r"<[^<>]*>|[`\\]", "", plain(text)).strip() for text in texts[:2]]
    source, target = (_names(side) for side in sides)
    # Such as 返回值, or a phrase for the tensor that a method is called on.
    in_words = any(_CHINESE.search(side) and not _NOTHING.fullmatch(side) for side in sides)
    if not (source or target or in_words):
        return []
    return [Row(line, source, target, texts[2], in_words, explains=explains(texts[2]))]


def _names(side: str) -> tuple[str, ...]:
    if _NOTHING.fullmatch(side) or _CHINESE.search(side):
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
