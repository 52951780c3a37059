"""Read what a row's note claims, whatever its line breaks and emphasis."""

from __future__ import annotations

import re

from ...core.names import plain

#: What ``sphinx-copyfrom map`` writes on a row that nobody has confirmed.
GUESS = "A guess; check it."

_MARKUP = re.compile(
    r"</?[A-Za-z][^<>]*>|:[\w:]+:(?=`)|\{[\w:]+\}(?=`)|[*`\\]|(?<!\w)_++|_++(?!\w)"
)
_GAP_IN_CHINESE = re.compile("(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_ONLY_THE_NAME = re.compile(r"(?<!not )only the names? differs?|(?<!不)仅参数名不一致")
_RESERVATION = re.compile(r"\b(?:but|except|however|though|although|unless|apart)\b|但|除")


def as_text(note: str) -> str:
    """Return the note in lower case, on one line, with ASCII punctuation and no markup."""
    words = _MARKUP.sub("", plain(note).replace("<br>", " ")).lower().split()
    return _GAP_IN_CHINESE.sub("", " ".join(words))


def says_only_the_name(note: str) -> bool:
    """Return whether a note says, with no reservation, that only the name differs."""
    text = as_text(note)
    claim = _ONLY_THE_NAME.search(text)
    return claim is not None and not _RESERVATION.search(text, claim.end())


def says_same_default(note: str) -> bool:
    return as_text(note).rstrip(" .。").endswith("(same default)")


def could_explain(note: str) -> bool:
    """Return whether a note may tell a reader that the two APIs do different things."""
    return as_text(note) not in ("", GUESS.lower()) and not says_only_the_name(note)
