"""Correct the case of a name in code, wherever that is all that is wrong with it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ...library.description import Description
from ...model.edits import Edit, Replacement, TextFiles, replace_spans
from ...model.findings import Place
from .model import CodeRequest, Use


class Respelling:
    """The corrections of a site. An imported name changes in the later blocks of its page too."""

    def __init__(
        self,
        uses: Mapping[CodeRequest, Sequence[Use]],
        found: Mapping[str, Description],
        files: TextFiles,
    ) -> None:
        #: By page and absent name. None stands for a use that cannot be corrected.
        self._replacements: dict[tuple[str, str], list[Replacement | None]] = defaultdict(list)
        for request, of_block in uses.items():
            for use in of_block:
                missing = found.get(use.name)
                if missing and missing.respelt:
                    self._note(request.place, use, missing, found[missing.respelt_name].exists)
        certain = (group for group in self._replacements.values() if all(group))
        self._edits = replace_spans((each for group in certain for each in group if each), files)

    def _note(self, block: Place, use: Use, missing: Description, then_exists: bool) -> None:
        old = missing.absent_part
        replacements = self._replacements[block.page, f"{missing.longest}.{old}"]
        from_end = use.name.count(".") - missing.longest.count(".")
        is_written = from_end <= len(use.words)
        if not then_exists or (use.is_import and not is_written) or use.release:
            replacements.append(None)
        elif is_written:
            word = use.words[-from_end]
            column = word.end - len(old)
            replacements.append(Replacement(block.path, word.line, column, old, missing.respelt))

    def edits(self, request: CodeRequest, absent: str) -> list[Edit]:
        """Return the edits for a missing name on a page, or none unless all can be made."""
        replacements = self._replacements.get((request.place.page, absent), [])
        if not all(each in self._edits for each in replacements):
            return []
        return sorted({self._edits[each] for each in replacements if each})
