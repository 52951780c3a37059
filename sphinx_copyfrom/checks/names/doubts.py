"""Why a text may be right although no library of the site has the name that it mentions."""

from __future__ import annotations

import difflib
import functools
import re
from pathlib import Path

from ...worker.protocol.names import ALIKE, NameAnswer
from .model import Markup, Mention

#: What follows a library's name in that of a file or a host.
_SUFFIXES = {
    *("cfg", "com", "conf", "css", "csv", "db", "dev", "dll", "exe", "html", "ini", "io", "ipynb"),
    *("js", "json", "lock", "log", "md", "net", "org", "pdf", "png", "pth", "py", "pyc", "pyd"),
    *("pyi", "rst", "sh", "so", "svg", "toml", "txt", "xml", "yaml", "yml", "zip"),
}
_NOT_STANDARD = ("site-packages", "test")
_FOREIGN = "it may be another library's"


def doubt_about(mention: Mention, answer: NameAnswer) -> str:
    if not answer.is_absent:
        return answer.doubt
    if mention.excuse:
        return mention.excuse
    first, *rest = mention.name.split(".")
    part = answer.absent[0]
    # A near name, or the same one in another module, shows that the library was meant.
    ends = [each.rpartition(".")[2].lower() for each in answer.near]
    is_slip = bool(difflib.get_close_matches(part.lower(), ends, cutoff=ALIKE))
    if not answer.longest and first.startswith("__") and first.endswith("__"):
        return "it may be one of Python's special names"
    if not answer.longest:
        return mention.unplaced or _FOREIGN * _may_be_foreign(mention, answer, is_slip)
    if mention.markup is Markup.LITERAL and part.islower():
        is_other = rest[-1] in _SUFFIXES or (answer.longest == first and not is_slip)
        return "it may be the name of a file, a host or a key" * is_other
    # "django.db.models" may stand in a library that has a module "django" of its own.
    return _FOREIGN * (answer.name != mention.name and first.islower() and not is_slip)


def _may_be_foreign(mention: Mention, answer: NameAnswer, is_slip: bool) -> bool:
    """For a name of which not even the first part was found."""
    first, dot, _ = mention.name.partition(".")
    if dot:  # A plug-in is named after its host.
        return not is_slip or any(each in first for each in answer.near if each.islower())
    # A plain word under See Also may be a program or a topic.
    is_word = mention.markup is Markup.SEE_ALSO and first.isalpha() and first.islower()
    is_standard = first.endswith("Error") and first in _standard_errors()
    return not is_slip and (is_word or is_standard or mention.markup is Markup.ROLE)


@functools.cache
def _standard_errors() -> set[str]:
    """Such as ``URLError``. The modules are read, since some do work when they are imported."""
    home = Path(difflib.__file__).parent
    files = (*home.glob("*.py"), *home.glob("*/*.py"))
    texts = (each.read_bytes() for each in files if each.parent.name not in _NOT_STANDARD)
    return {name.decode() for text in texts for name in re.findall(rb"\nclass (\w+Error)\b", text)}
