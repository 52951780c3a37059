"""Recognise the environment's secrets in text that is no run's output, such as a default value.

The output of a run is judged by the inputs that it depends on, in ``library/confirmation.py``.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..model.findings import Finding

_SECRET_NAME = re.compile(
    r"(?i)(?:AUTH|COOKIE|CREDENTIAL|KEY|PASS(?:PHRASE|WD|WORD)?|PAT|PWD|SECRET|TOKEN|WEBHOOK)S?(?:_|$)"
)
#: One long word, in which letters and digits take turns.
_SECRET_VALUE = re.compile(r"(?=.*[^\W_]{16})(?=(?:.*?[A-Za-z]\d){2})[\w+/=-]{20,}")
_URL_CREDENTIAL = re.compile(r"://(?:[^\s/@:]*:)?([^\s/@]+)@")
#: A shorter value could stand in an output by chance.
_SHORTEST = 6
#: A secret may be cut short, or escaped in places, so any fragment of this length is hidden.
_FRAGMENT_LENGTH = 12


class Secrets:
    """The values of environment variables that look like secrets. It is false if there are none."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._fragments = {
            fragment: name
            for name, value in sorted(variables.items())
            for secret in _secrets_in(name, value)
            for fragment in _fragments_of(secret)
        }

    def __bool__(self) -> bool:
        return bool(self._fragments)

    def are_in(self, text: str) -> bool:
        """Return whether the text holds a fragment of a secret."""
        return any(fragment in text for fragment in self._fragments)

    def hidden(self, text: str) -> str:
        """Return the text with each secret replaced by the name of its variable."""
        found = sorted(
            (match.start(), match.start() + len(fragment), name)
            for fragment, name in self._fragments.items()
            if fragment in text
            for match in re.finditer(f"(?={re.escape(fragment)})", text)
        )
        pieces, done = list[str](), 0
        for start, end, name in found:
            if start > done or not pieces:
                pieces += text[done:start], f"<${name}>"
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def redact_finding(self, finding: Finding) -> Finding:
        """Return the finding with secrets hidden, and without a fix that would write a secret."""
        if not self:
            return finding
        problem = finding.problem
        message, log = self.hidden(problem.message), self.hidden(problem.log)
        actual = None if problem.actual is None else self.hidden(problem.actual)
        cause = self.hidden(problem.cause)
        writes_secret = any(self.are_in(line) for edit in finding.edits for line in edit.new)
        return replace(
            finding,
            problem=replace(problem, message=message, log=log, actual=actual, cause=cause),
            edits=() if writes_secret else finding.edits,
        )


def _secrets_in(name: str, value: str) -> Iterator[str]:
    """Return the parts of a variable's value that look like secrets."""
    found = _URL_CREDENTIAL.findall(value)
    is_path = os.path.isabs(value) and os.path.exists(value)
    if (_SECRET_NAME.search(name) or _SECRET_VALUE.fullmatch(value)) and not is_path:
        found += map(str.strip, value.splitlines())
    # A test database's password is often the project's name, which most results hold.
    public = f"{os.getcwd()} {sys.prefix} {tempfile.gettempdir()}"
    return (secret for secret in found if len(secret) >= _SHORTEST and secret not in public)


def _fragments_of(secret: str) -> set[str]:
    """Return overlapping fragments that together cover the secret."""
    starts = range(
        0, len(secret) - _FRAGMENT_LENGTH, 1 if len(secret) < 64 else _FRAGMENT_LENGTH // 2
    )
    return {
        secret[-_FRAGMENT_LENGTH:],
        *(secret[start : start + _FRAGMENT_LENGTH] for start in starts),
    }
