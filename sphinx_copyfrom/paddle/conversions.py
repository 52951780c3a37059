"""Read the conversions in a fence of a mapping page."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..core import limits
from ..core.names import is_dotted_name, top_level
from ..model.findings import MalformedError, Place
from ..porting.model.conversion import ConversionRequest

_SIDE = re.compile(
    r"[#＃].*?(?<![A-Za-z_])([A-Za-z_]++) *+(?:中的)?写法"
    r"|[#＃]+ *(?i:((?:py)?torch|paddle(?:paddle)?)) *[:：]?$"
)
#: A sentence that introduces the next pair in the same fence.
_CAPTION = re.compile(r"[^#'\"]*[\u4e00-\u9fff] ?[:：]")
#: These pages cannot set options, so a conversion's requirements are inferred from its code.
_NEEDS = {
    "env:GPU": re.compile(r"cuda|gpu|pin_memory(?! ?= ?False)", re.IGNORECASE),
    "env:XPU": re.compile(r"xpu", re.IGNORECASE),
    "env:DISTRIBUTED": re.compile(r"\.distributed\b"),
}
#: A decorator with nothing to decorate is run as an expression.
_LONE_DECORATOR = re.compile(r"(?m)^@(?=.*\s*\Z)")
_UNINITIALISED = re.compile(r"\b(?:new_)?empty(?:_like|_strided)?\(")


def is_conversion(fence: str) -> bool:
    """Return whether a fence has a comment that starts one side of a conversion."""
    return any(_SIDE.match(line.strip()) for line in fence.split("\n"))


def read(fence: str, place: Place, source: str, target: str) -> Iterator[ConversionRequest]:
    """Yield the conversions in a fence.

    Raises ``MalformedError``, whose line is counted from the opening of the fence.
    """
    if len(fence) > limits.CONVERSION_CHARACTERS:
        limit = f"the limit of {limits.CONVERSION_CHARACTERS:,} characters"
        raise MalformedError(f"The code is longer than {limit}.\nShorten it.")
    given: list[str] = []
    sides: list[tuple[int, list[str]]] = []
    for number, line in enumerate(fence.split("\n"), 1):
        if side := _SIDE.match(line.strip()):
            if (side[1] or side[2]).lower().startswith("paddle") != bool(len(sides) % 2):
                expected = "Paddle" if len(sides) % 2 else "PyTorch"
                raise MalformedError(
                    f"'{line.strip()}' is out of turn.\nExpected '# {expected} 写法' here.", number
                )
            sides.append((number, []))
        elif not _CAPTION.fullmatch(line.strip()):
            (sides[-1][1] if sides else given).append(line)
    if len(sides) % 2:
        raise MalformedError(
            "This side has no other.\nExpected '# Paddle 写法' below.", sides[-1][0]
        )

    # A target may be of another library, such as numpy, and the code is still Paddle's.
    is_paddles = is_dotted_name(target) and target.startswith("paddle")
    libraries = top_level(source), top_level(target) if is_paddles else "paddle"
    for index in range(0, len(sides), 2):
        before, left, right = (
            "\n".join(lines).strip("\n") for lines in (given, sides[index][1], sides[index + 1][1])
        )
        left, right = (_LONE_DECORATOR.sub("", side) for side in (left, right))
        code = re.sub(r"#.*", "", "\n".join((before, left, right)))
        yield ConversionRequest(
            Place(place.page, place.path, place.line + (sides[index][0] if index else 0)),
            libraries,
            (left, right),
            before,
            compare="shape" if _UNINITIALISED.search(code) else "value",
            requires=tuple(need for need, sign in _NEEDS.items() if sign.search(code)),
            may_elide=True,
        )
