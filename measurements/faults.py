"""The single faults that can be planted in a docstring, an API page or a mapping page."""

import re
from dataclasses import dataclass

_NUMBER = re.compile(r"(?:\d+\.\d*|\.?\d+)(?:[eE][-+]?\d+)?")
_CATEGORIES = (
    "无参数",
    "参数完全一致",
    "仅参数名不一致",
    "paddle 参数更多",
    "参数默认值不一致",
    "torch 参数更多",
)
#: The widest that either corpus is checked with.
_RTOL = _ATOL = 1e-5
POSITIONAL_ONLY = "the name of a positional-only parameter"


@dataclass(frozen=True)
class Fault:
    kind: str
    start: int
    old: str
    new: str
    line: str
    #: The rule of the manual by which it is no fault, if there is one.
    excuse: str = ""

    def planted_in(self, text):
        return text[: self.start] + self.new + text[self.start + len(self.old) :]


def _expected_lines(doc):
    """``(offset, line, why its details are free)`` of what follows each prompt and is no code."""
    after_prompt, code = False, ""
    for match in re.finditer(r"(?m)^.*$", doc):
        text = match[0].strip()
        code = text if text.startswith(">>>") else code + text * text.startswith("... ")
        if after_prompt and text and not text.startswith((">>>", "...", "#", "<BLANKLINE>")):
            free = "a traceback's stack" * text.startswith('File "')
            free = free or "+IGNORE_EXCEPTION_DETAIL" * ("+IGNORE_EXCEPTION_DETAIL" in code)
            yield match.start(), match[0], free
        after_prompt = bool(text) and (after_prompt or text.startswith(">>>"))


def in_output(doc):
    found = []
    for offset, line, free in _expected_lines(doc):
        if error := re.match(r"\s*(\w+Error|StopIteration)\b", line):
            others = [name for name in ("KeyError", "TypeError", "OSError") if name != error[1]]
            found += [
                Fault("exception", offset + error.start(1), error[1], n, line) for n in others
            ]
        for string in re.finditer(r"""(['"])([^'"]*?[A-Za-z][^'"]*)\1""", line):
            letter = re.search("[A-Za-z]", string[2])
            at = offset + string.start(2) + letter.start()
            for new in (letter[0].swapcase(), letter[0] + " "):
                found.append(Fault("string", at, letter[0], new, line, free))
        for number in _NUMBER.finditer(line):
            for digit in re.finditer(r"\d", number[0]):
                new = (
                    number[0][: digit.start()]
                    + str((int(digit[0]) + 1) % 10)
                    + number[0][digit.end() :]
                )
                excuse = free or _tolerated(line[: number.start()], number[0], new)
                found.append(Fault("digit", offset + number.start(), number[0], new, line, excuse))
    return found


def _tolerated(before, old, new):
    if re.search(r"\b0x?[0-9a-f]*$", before) or before.endswith(" at "):
        return "an address"
    if re.search(r"Place\([\w:]*$", before):
        return "normalize"
    if old.isdigit():
        return ""
    # The old number may itself be off by the tolerance, on the other side.
    is_near = abs(float(new) - float(old)) <= 2 * (_ATOL + _RTOL * abs(float(old)))
    return "floats" if is_near else ""


def in_signature(page):
    signature = re.search(r"(?m)^\.\. py:\w+:: *[\w.]+(\(.*)$", page)
    if signature is None or signature.start() != page.find(".. py:"):
        return []
    found, start, line = [], signature.start(1), signature[0]
    for name in re.finditer(r"[(,] *([a-z]\w*)(?= *[,=)])", signature[1]):
        is_positional = re.search(r", */", signature[1][name.end() :])
        excuse = POSITIONAL_ONLY if is_positional else ""
        found.append(
            Fault("parameter", start + name.start(1), name[1], f"{name[1]}_x", line, excuse)
        )
    for value in re.finditer(
        r"""= *(True|False|None|-?[\d.]+|'\w+'|"\w+")(?= *[,)])""", signature[1]
    ):
        new = {"True": "False", "False": "True", "None": "0"}.get(value[1])
        new = new or (
            value[1][:-1] + "x" + value[1][-1]
            if value[1][0] in "'\""
            else "7" + value[1].lstrip("-")
        )
        found.append(Fault("default", start + value.start(1), value[1], new, line))
    return found


def in_mapping(page):
    title = re.match(r"\s*#+ *\[ *(.*?) *\]", page)
    if title is None or len(re.findall(r"(?m)^#+ *\[", page)) != 3:  # Pages of one pair only.
        return []
    found = []
    if title[1] in _CATEGORIES:
        others = (label for label in _CATEGORIES if label != title[1])
        for new in others:
            is_true = (title[1], new) == ("无参数", "参数完全一致")
            excuse = "two APIs without parameters have identical ones" if is_true else ""
            found.append(Fault("category", title.start(1), title[1], new, title[0], excuse))
    for row in re.finditer(r"(?m)^\| *([a-z]\w*|-) *\| *([a-z]\w*|-) *\|.*", page):
        for side in (1, 2):
            if row[side] not in ("-", "self"):
                found.append(
                    Fault("parameter", row.start(side), row[side], f"{row[side]}_x", row[0])
                )
    return found
