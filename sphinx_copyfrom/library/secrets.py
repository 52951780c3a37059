"""Recognise the environment's secrets in text that no run has given, such as a default value.

What a run gives is judged by where it came from, in ``library/confirmation.py``.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..model.findings import Finding

_NAMED_SO = re.compile(
    r"(?i)(?:AUTH|COOKIE|CREDENTIAL|KEY|PASS(?:PHRASE|WD|WORD)?|PAT|PWD|SECRET|TOKEN|WEBHOOK)S?(?:_|$)"
)
#: One long word, in which letters and digits take turns.
_LOOKS_SO = re.compile(r"(?=.*[^\W_]{16})(?=(?:.*?[A-Za-z]\d){2})[\w+/=-]{20,}")
_IN_A_URL = re.compile(r"://(?:[^\s/@:]*:)?([^\s/@]+)@")
#: A shorter value stands in an output by chance.
_SHORTEST = 6
#: A secret may be cut short, or escaped in places, so any stretch of this length is hidden.
_STRETCH = 12


class Secrets:
    def __init__(self, variables: Mapping[str, str]) -> None:
        self._stretches = {
            stretch: name
            for name, value in sorted(variables.items())
            for secret in _secrets_in(name, value)
            for stretch in _stretches_of(secret)
        }

    def __bool__(self) -> bool:
        return bool(self._stretches)

    def are_in(self, text: str) -> bool:
        return any(stretch in text for stretch in self._stretches)

    def hidden(self, text: str) -> str:
        """With its variable's name in the place of each."""
        found = sorted(
            (match.start(), match.start() + len(stretch), name)
            for stretch, name in self._stretches.items()
            if stretch in text
            for match in re.finditer(f"(?={re.escape(stretch)})", text)
        )
        pieces, done = list[str](), 0
        for start, end, name in found:
            if start > done or not pieces:
                pieces += text[done:start], f"<${name}>"
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def hidden_in(self, finding: Finding) -> Finding:
        """Return the finding with none in its text, and without a fix that would write one."""
        if not self:
            return finding
        problem = finding.problem
        message, log = self.hidden(problem.message), self.hidden(problem.log)
        actual = problem.actual and self.hidden(problem.actual)
        cause = self.hidden(problem.cause)
        writes_one = any(self.are_in(line) for edit in finding.edits for line in edit.new)
        return replace(
            finding,
            problem=replace(problem, message=message, log=log, actual=actual, cause=cause),
            edits=() if writes_one else finding.edits,
        )


def _secrets_in(name: str, value: str) -> Iterator[str]:
    found = _IN_A_URL.findall(value)
    is_a_place = os.path.isabs(value) and os.path.exists(value)
    if (_NAMED_SO.search(name) or _LOOKS_SO.fullmatch(value)) and not is_a_place:
        found += map(str.strip, value.splitlines())
    # A test database's password is often the project's name, which most results hold.
    public = f"{os.getcwd()} {sys.prefix} {tempfile.gettempdir()}"
    return (each for each in found if len(each) >= _SHORTEST and each not in public)


def _stretches_of(secret: str) -> set[str]:
    """They overlap, and together they cover it."""
    starts = range(0, len(secret) - _STRETCH, 1 if len(secret) < 64 else _STRETCH // 2)
    return {secret[-_STRETCH:], *(secret[start : start + _STRETCH] for start in starts)}
