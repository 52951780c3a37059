"""Correct the case of a name in code, wherever that is all that is wrong with it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ...library.description import Description
from ...model.edits import Edit, TextFiles
from .model import CodeRequest, Use


class Respelling:
    def __init__(
        self,
        uses: Mapping[CodeRequest, Sequence[Use]],
        found: Mapping[str, Description],
        files: TextFiles,
    ) -> None:
        self._files = files
        #: By page and absent name, the lines to change. An imported name changes in later blocks.
        self._lines: dict[tuple[str, str], set[tuple[str, int]]] = defaultdict(set)
        self._doubtful: set[tuple[str, str]] = set()
        #: A line gets all its corrections at once, so that two findings make equal edits.
        self._words: dict[tuple[str, int], dict[int, tuple[str, str]]] = defaultdict(dict)
        for request, own in uses.items():
            for use in own:
                missing = found.get(use.name)
                if missing and missing.respelt:
                    self._note(request, use, missing, found[missing.respelt_name].exists)

    def _note(self, request: CodeRequest, use: Use, missing: Description, is_all: bool) -> None:
        key = (request.place.page, f"{missing.longest}.{missing.absent_part}")
        from_end = use.name.count(".") - missing.longest.count(".")
        is_written = from_end <= len(use.words)
        if not (is_all and request.is_exact) or (use.is_import and not is_written) or use.release:
            self._doubtful.add(key)
        elif is_written:
            word = use.words[-from_end]
            line = (request.place.path, word.line)
            self._lines[key].add(line)
            self._words[line][word.after] = (missing.absent_part, missing.respelt)

    def edits(self, request: CodeRequest, absent: str) -> list[Edit]:
        key, edits = (request.place.page, absent), []
        for path, number in () if key in self._doubtful else sorted(self._lines.get(key, ())):
            file = self._files.get(path)
            if not file or number > len(file.lines):
                return []
            line = file.lines[number - 1]
            for after, (old, new) in self._words[path, number].items():
                end = len(line.rstrip()) - after
                if not line[:end].endswith(old) or len(old) != len(new):
                    return []
                line = line[: end - len(old)] + new + line[end:]
            edits.append(file.edit(number, 1, [line]))
        return edits
