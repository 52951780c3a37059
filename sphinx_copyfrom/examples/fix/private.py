"""What an output tells of the machine and the day on which it was printed."""

from __future__ import annotations

import contextlib
import getpass
import os
import re
import socket
from collections.abc import Iterator
from datetime import date, timedelta

from ..session import Correction

#: A shorter value, such as ``1`` or ``C``, stands in an output by chance.
_SHORTEST_WORD = 4
#: A value of this length is no chance even inside a word, or in another letter case.
_SHORTEST_PART = 8
_SWITCHES = {"true", "false", "none"}
_CUT_BY_AN_ELLIPSIS = re.compile(r"\w{3,}(?=\.\.\.)|(?<=\.\.\.)\w{3,}")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"


def is_private(correction: Correction, source: str) -> bool:
    """Whether it would add such a thing to ``source``, the text of its file."""
    new = "\n".join(line for line in correction.new if line not in correction.old)
    written = "\n".join([correction.after, *correction.old])
    values = [*_names(), *_variables(source)]
    cuts = [cut for cut in _CUT_BY_AN_ELLIPSIS.findall(new) if cut not in written]
    if any(value.startswith(cut) or value.endswith(cut) for value in values for cut in cuts):
        return True
    folded = new.lower()
    patterns = [*(_pattern(value) for value in values if value.lower() in folded), *_dates()]
    return any(re.search(each, new) and not re.search(each, written) for each in patterns)


def _pattern(value: str) -> str:
    text = re.escape(value)
    return f"(?i){text}" if len(value) >= _SHORTEST_PART else rf"(?<![^\W_]){text}(?![^\W_])"


def _names() -> Iterator[str]:
    with contextlib.suppress(OSError, KeyError):  # A container's user may have no name.
        yield getpass.getuser()
    yield from filter(None, {socket.gethostname(), socket.gethostname().partition(".")[0]})


def _variables(source: str) -> Iterator[str]:
    for name, value in os.environ.items():
        for line in filter(None, map(str.strip, value.splitlines())):
            is_telling = len(line) >= _SHORTEST_WORD and line.lower() not in _SWITCHES
            if is_telling or f'"{name}"' in source or f"'{name}'" in source:
                yield from {line, repr(line)[1:-1]}


def _dates() -> Iterator[str]:
    """The example may use another time zone, and its run may be recalled from an earlier day."""
    for day in (date.today() + timedelta(days) for days in (-1, 0, 1)):
        y, m, d = f"(?:{day.year // 100})?{day:%y}", f"0?{day.month}", f"0?{day.day}"
        month = rf"\b{_MONTHS.split()[day.month - 1]}[a-z]*"
        orders = (r"\D{1,2}".join(parts) for parts in ((y, m, d), (d, m, y), (m, d, y)))
        forms = [*orders, f"{day:%Y%m%d}", rf"{month}\W+{d}", rf"{d}[a-z]{{0,2}}\W+{month}"]
        yield rf"(?i)(?<!\d)(?:{'|'.join(forms)})(?!\d)"
        yield rf"(?<![\d.]){day.year}(?!\.?\d)"
