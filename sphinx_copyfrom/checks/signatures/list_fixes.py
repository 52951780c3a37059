"""Bring a parameter list in line: rename, remove and add entries, and leave the rest alone."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ...model.edits import Edit, TextFile
from ...signatures.descriptions import DocstringEntry
from ...signatures.expressions import constant, is_constant, normalized
from .entries import EntryWriter, ListEntry
from .lists import ListChanges

#: A statement of the default that ends its sentence, so that no words explain the old value.
_DEFAULT = re.compile(
    r"(?:默认值?(?:为|是|：|:)|\b[Dd]efaults?(?: value)?(?: is| to|:)) *`*"
    r"(?P<value>[^`，。 ][^`，。]{0,80}?)`* *[。.]?$"
)
_MARKED = re.compile(r"(?<![:}`*])(``|`|\*)(\w+)\1(?![_`*])")


class ListFix:
    def __init__(self, file: TextFile, entries: Sequence[ListEntry], is_markdown: bool) -> None:
        self._file, self._entries = file, entries
        self._writer = EntryWriter(file.lines, entries, is_markdown)
        #: By the index of a line: what stands in its place, and what goes in before it.
        self._changed: dict[int, list[str]] = {}
        self._inserted: dict[int, list[str]] = defaultdict(list)
        #: What is left for a person.
        self.remarks: list[str] = []

    def edits(self, changes: ListChanges, described: Mapping[str, DocstringEntry]) -> list[Edit]:
        # A stray entry may be the only description that a parameter has.
        is_described = all(each.name in described for each in changes.added)
        removed = {*changes.removed, *(changes.strays if is_described else ())}
        kept = [each for each in self._entries if not removed.issuperset(each.item.names)]
        for entry in self._entries:
            if entry not in kept:
                self._remove(entry)
                continue
            for name in entry.item.names:
                if name in changes.renamed:
                    self._rename(entry, name, changes.renamed[name])
                elif name in changes.defaults:
                    self._restate(entry, name, *changes.defaults[name])
                elif name in removed:
                    self.remarks.append(f"Take '{name}' out of the entry that it shares.")
            self._rename_mentions(entry, changes.renamed)
        self._add(changes, described, kept)
        touched = [*self._changed, *self._inserted]
        if not touched:
            return []
        first, lines = min(touched), self._file.lines
        stop = max([first, *(index + 1 for index in self._changed), *self._inserted])
        new = []
        for index in range(first, stop + 1):
            new += self._inserted.get(index, [])
            new += self._changed.get(index, [lines[index]]) if index < stop else []
        return [self._file.edit(first + 1, stop - first, new)]

    def _remove(self, entry: ListEntry) -> None:
        self._changed.update((index, []) for index in (*entry.span, *entry.type_span))
        lines, start = self._file.lines, entry.span.start
        is_blank_after = not "".join(lines[entry.end : entry.end + 1]).strip()
        if start and not lines[start - 1].strip() and is_blank_after and len(self._entries) > 1:
            self._changed[start - 1] = []

    def _rename(self, entry: ListEntry, old: str, new: str) -> None:
        word = rf"(?<!\w){re.escape(old)}(?!\w)"
        # In a field the name comes last, after a type that may be spelt like it.
        pattern = word if entry.item.start else rf"{word}(?=[*\\]*[:,])"
        for span in filter(None, (entry.span, entry.type_span)):
            self._changed[span.start] = [re.sub(pattern, new, self._line(span.start), count=1)]

    def _rename_mentions(self, entry: ListEntry, renamed: Mapping[str, str]) -> None:
        """Only a name that is marked up is certain to mean the parameter."""
        for index in entry.span if renamed else ():
            line = _MARKED.sub(lambda m: m[1] + renamed.get(m[2], m[2]) + m[1], self._line(index))
            if line != self._line(index):
                self._changed[index] = [line]

    def _line(self, index: int) -> str:
        return self._changed.get(index, [self._file.lines[index]])[0]

    def _restate(self, entry: ListEntry, name: str, old: str, new: str) -> None:
        lines, last = self._file.lines, entry.span[-1]
        stated = _DEFAULT.search(lines[last].rstrip())
        mention = rf"(?<![\w.]){re.escape(old.strip(chr(34) + chr(39)))}(?!\w)"
        mentions = sum(len(re.findall(mention, lines[index])) for index in entry.span)
        is_alone = len(entry.item.names) == 1 and mentions <= 1
        if stated and is_alone and _is_same(stated["value"], old) and new != "...":
            start, end = stated.span("value")
            if stated["value"].startswith('"') and '"' not in new:
                new = new.replace("'", '"')
            gap = " " * lines[last][start - 1].isalpha()
            self._changed[last] = [lines[last][:start] + gap + new + lines[last][end:]]
        elif mentions:
            self.remarks.append(f"See whether the entry of '{name}' holds for the new default.")

    def _add(
        self,
        changes: ListChanges,
        described: Mapping[str, DocstringEntry],
        kept: Sequence[ListEntry],
    ) -> None:
        by_name = {changes.renamed.get(n, n): each for each in kept for n in each.item.names}
        gap = [""] * self._writer.is_spaced
        for parameter in changes.added:
            name = parameter.name
            earlier = changes.order[: changes.order.index(name)] if name in changes.order else ()
            before = next((by_name[n] for n in reversed(earlier) if n in by_name), None)
            beside = before or (kept or self._entries)[0]
            is_told = name in described and name in changes.order
            lines = self._writer.write(parameter, described[name], beside) if is_told else []
            if not lines:
                self.remarks.append(f"Describe '{name}' in the list: the docstring does not.")
            elif before:
                self._inserted[before.end] += gap + lines
            elif kept:
                self._inserted[beside.span.start] += lines + gap
            else:
                self._changed.pop(beside.span.start - 1, None)
                self._inserted[beside.span.start] += (
                    gap * (beside.span.start in self._inserted) + lines
                )


def _is_same(stated: str, default: str) -> bool:
    if is_constant(stated) and is_constant(default):
        return constant(stated) == constant(default)
    return normalized(stated) == normalized(default) or stated == constant(default)
