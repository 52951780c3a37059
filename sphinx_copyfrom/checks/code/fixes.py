"""Correct the case of a name in code, wherever that is all that is wrong with it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ...library.description import Description
from ...model.edits import Edit, Replacement, TextFiles, replace_spans
from ...model.findings import Place
from .lookup import Lookup
from .model import Use


class Respelling:
    """The corrections of a site. An imported name changes in the later blocks of its page too."""

    def __init__(self, uses: Iterable[tuple[Place, Use, Lookup]], files: TextFiles) -> None:
        #: By page and absent name. None stands for a use that cannot be corrected.
        self._replacements: dict[tuple[str, str], list[Replacement | None]] = defaultdict(list)
        for block, use, answer in uses:
            is_elsewhere = answer.is_inferred and answer.is_missing_earlier
            if answer.missing and answer.missing.respelt and not is_elsewhere:
                self._note(block, use, answer.missing, answer.is_misspelt)
        certain = (group for group in self._replacements.values() if all(group))
        self._edits = replace_spans((each for group in certain for each in group if each), files)

    def _note(self, block: Place, use: Use, missing: Description, then_exists: bool) -> None:
        old = missing.absent_part
        replacements = self._replacements[block.page, f"{missing.longest}.{old}"]
        from_end = missing.name.count(".") - missing.longest.count(".")
        is_written = from_end <= len(use.words)
        if not then_exists or (from_end <= use.written and not is_written) or use.release:
            replacements.append(None)
        elif is_written:
            word = use.words[-from_end]
            column = word.end - len(old)
            replacements.append(Replacement(block.path, word.line, column, old, missing.respelt))

    def edits(self, page: str, absent: str) -> list[Edit]:
        """Return the edits for a missing name on a page, or none unless all can be made."""
        replacements = self._replacements.get((page, absent), [])
        if not all(each in self._edits for each in replacements):
            return []
        return sorted({self._edits[each] for each in replacements if each})
