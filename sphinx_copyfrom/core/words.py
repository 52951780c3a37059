"""Words that we put into pages, which follow Sphinx's ``language``."""

from __future__ import annotations

import re
from typing import NamedTuple

CHINESE = re.compile("[\u4e00-\u9fff]")


class Phrase(NamedTuple):
    english: str
    chinese: str

    def said_in(self, language: str | None) -> str:
        return self.chinese if (language or "").lower().startswith("zh") else self.english
