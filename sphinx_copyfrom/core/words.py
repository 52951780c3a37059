"""Words that we put into pages, which follow Sphinx's ``language``."""

from __future__ import annotations

import re
from typing import NamedTuple

CHINESE = re.compile("[\u4e00-\u9fff]")


class Phrase(NamedTuple):
    """Words that we put into pages, in each language that we support."""

    english: str
    chinese: str

    def said_in(self, language: str | None) -> str:
        """Return the phrase for a value of Sphinx's ``language`` setting."""
        return self.chinese if (language or "").lower().startswith("zh") else self.english
