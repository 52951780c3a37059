"""The built-in checks.

Every run imports them all, and most sites use one or two. So each check imports the code that
judges only when a page has asked for it.
"""

from __future__ import annotations

from typing import Any

from ..engine.check import Check
from .code import CodeCheck
from .commands import CommandCheck
from .docstrings import DocstringCheck
from .examples import ExampleCheck
from .examples.markers import MarkerCheck
from .imports import ImportCheck
from .includes import IncludeCheck
from .names import NameCheck
from .pages import MarkCheck, MissingPageCheck, ReviewCheck
from .signatures import SignatureCheck
from .versions import VersionCheck


def built_in() -> list[Check[Any, Any]]:
    return [
        MarkerCheck(),
        ExampleCheck(),
        CodeCheck(),
        SignatureCheck(),
        ReviewCheck(),
        MissingPageCheck(),
        MarkCheck(),
        DocstringCheck(),
        NameCheck(),
        VersionCheck(),
        CommandCheck(),
        IncludeCheck(),
        ImportCheck(),
    ]
