"""Why a text may be right although no library of the site has the name that it mentions."""

from __future__ import annotations

import difflib
import functools
import re
from pathlib import Path

from ...core.trees import PACKAGES_FOLDERS
from ...model import guesses
from ...model.document import Markup
from ...model.guesses import Excuse
from ...worker.protocol.names import TYPO_SIMILARITY, NameAnswer
from .model import NameRequest

_NOT_STANDARD = (*PACKAGES_FOLDERS, "test")
_FOREIGN = "it may be another library's"


def doubt_about(mention: NameRequest, answer: NameAnswer) -> Excuse | None:
    """Return why a name that was not found is no finding, or None if it is one or was found."""
    if not answer.is_absent:
        return Excuse(answer.doubt) if answer.doubt else None
    if mention.excuse or mention.markup is Markup.API_ENTRY:
        return mention.excuse
    first, *rest = mention.name.split(".")
    part = answer.absent[0]
    # A near name, or the same one in another module, shows that the library was meant.
    ends = [name.rpartition(".")[2].lower() for name in answer.near]
    is_slip = bool(difflib.get_close_matches(part.lower(), ends, cutoff=TYPO_SIMILARITY))
    if not answer.longest and guesses.SPECIAL_NAME.pattern.fullmatch(first):
        return guesses.SPECIAL_NAME.excuse("it may be one of Python's special names")
    if not answer.longest:
        return mention.unplaced or _foreign(mention, answer, is_slip)
    if mention.markup is Markup.LITERAL and part.islower():
        is_a_suffix = guesses.FILE_OR_HOST.pattern.fullmatch(rest[-1])
        if is_a_suffix or (answer.longest == first and not is_slip):
            return guesses.FILE_OR_HOST.excuse("it may be the name of a file, a host or a key")
        return None
    # "django.db.models" may stand in a library that has a module "django" of its own.
    if answer.name != mention.name and first.islower() and not is_slip:
        return guesses.OTHER_LIBRARY.excuse(_FOREIGN)
    return None


def _foreign(mention: NameRequest, answer: NameAnswer, is_slip: bool) -> Excuse | None:
    """Return the excuse for a name of which not even the first part was found."""
    first, dot, _ = mention.name.partition(".")
    # A plug-in is named after its host.
    if dot and (not is_slip or any(near in first for near in answer.near if near.islower())):
        return guesses.OTHER_LIBRARY.excuse(_FOREIGN)
    if dot or is_slip:
        return None
    # A plain word under See Also may be a program or a topic.
    is_word = mention.markup is Markup.SEE_ALSO and first.isalpha() and first.islower()
    if is_word or mention.markup is Markup.ROLE:
        return guesses.OTHER_LIBRARY.excuse(_FOREIGN)
    if first.endswith("Error") and first in _standard_errors():
        return guesses.STANDARD_EXCEPTION.excuse(_FOREIGN)
    return None


@functools.cache
def _standard_errors() -> set[str]:
    """Such as ``URLError``. The modules are read, since some do work when they are imported."""
    home = Path(difflib.__file__).parent
    files = (*home.glob("*.py"), *home.glob("*/*.py"))
    texts = (each.read_bytes() for each in files if each.parent.name not in _NOT_STANDARD)
    return {name.decode() for text in texts for name in re.findall(rb"\nclass (\w+Error)\b", text)}
