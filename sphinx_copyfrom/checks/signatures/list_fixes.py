"""Bring a parameter list in line: rename, remove and add entries, and leave the rest alone."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ...model.edits import Edit, TextFile
from ...signatures.docstring_entries import DocstringEntry
from ...signatures.expressions import constant, is_constant, normalized
from ...signatures.model import Passing
from .entries import EntryWriter, ListEntry
from .headings import KEYWORD_PARAMETERS, PARAMETERS, heading_above, section_end, title_above
from .lists import ListChanges

#: A statement of the default that ends its sentence, so that no words explain the old value.
_DEFAULT = re.compile(
    r"(?:默认值?(?:为|是|：|:)|\b[Dd]efaults?(?: value)?(?: is| to|:)) *`*"
    r"(?P<value>[^`，。 ][^`，。]{0,80}?)`* *[。.]?$"
)
#: A statement of the default anywhere in a Chinese entry.
_STATED = re.compile(r"默认值?(?:为|是|：|:)? *`*(?P<value>[^`，。；,;）\s]+)")
#: The columns that the longer of the two titles takes.
_WIDEST = 2 * len(KEYWORD_PARAMETERS)
_MARKED = re.compile(r"(?<![:}`*])(``|`|\*)(\w+)\1(?![_`*])")


class ListFix:
    """Collects the changes to the lines of one list, and turns them into one edit."""

    def __init__(self, file: TextFile, entries: Sequence[ListEntry], is_markdown: bool) -> None:
        self._file, self._entries = file, entries
        self._writer = EntryWriter(file.lines, entries, is_markdown)
        #: By the index of a line: the lines that replace it, and the lines that go before it.
        self._changed: dict[int, list[str]] = {}
        self._inserted: dict[int, list[str]] = defaultdict(list)
        #: Sentences on what the edit leaves for a person. ``edits`` fills this list.
        self.remarks: list[str] = []
        #: The parameters whose entries would still state their old default after the edit.
        self.outdated: list[str] = []

    def edits(self, changes: ListChanges, described: Mapping[str, DocstringEntry]) -> list[Edit]:
        """Return the edit that makes the changes, with new entries taken from ``described``."""
        # A stray entry may be the only description that a parameter has.
        is_described = all(parameter.name in described for parameter in changes.added)
        removed = {*changes.removed, *(changes.strays if is_described else ())}
        kept = [entry for entry in self._entries if not removed.issuperset(entry.item.names)]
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
        self._add(changes, described, kept, self._reorder(changes, kept))
        self._remove_empty_sections(kept)
        return self._as_edits()

    def _remove_empty_sections(self, kept: Sequence[ListEntry]) -> None:
        """Remove each heading below which only removed entries stood."""
        lines = self._file.lines
        for entry in (entry for entry in self._entries if entry not in kept):
            heading = heading_above(lines, entry.span.start)
            end = section_end(lines, heading.stop)
            left = (self._changed.get(n, [lines[n]]) for n in range(heading.stop, end))
            has_new = any(self._inserted.get(n) for n in range(heading.stop, end + 1))
            if heading and not has_new and not "".join(map("".join, left)).strip():
                self._changed.update((index, []) for index in range(heading.start, end))

    def _as_edits(self) -> list[Edit]:
        """Return one edit from the first changed line to the last, or none if none changed."""
        touched = [*self._changed, *self._inserted]
        if not touched:
            return []
        first, lines = min(touched), self._file.lines
        stop = max([first, *(index + 1 for index in self._changed), *self._inserted])
        new = []
        for index in range(first, stop + 1):
            new += self._inserted.get(index, [])
            if index < stop:
                new += self._changed.get(index, [lines[index]])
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
        """Rename parameters in an entry's text, where markup shows that a parameter is meant."""

        def rename(match: re.Match[str]) -> str:
            mark, name = match[1], match[2]
            return f"{mark}{renamed.get(name, name)}{mark}"

        if not renamed:
            return
        for index in entry.span:
            line = _MARKED.sub(rename, self._line(index))
            if line != self._line(index):
                self._changed[index] = [line]

    def _line(self, index: int) -> str:
        return self._changed.get(index, [self._file.lines[index]])[0]

    def _restate(self, entry: ListEntry, name: str, old: str, new: str) -> None:
        """Replace the default that an entry states, or leave a remark if that is not safe."""
        lines, last = self._file.lines, entry.span[-1]
        stated = _DEFAULT.search(lines[last].rstrip())
        unquoted = old.strip("\"'")
        mention = rf"(?<![\w.]){re.escape(unquoted)}(?!\w)"
        mentions = sum(len(re.findall(mention, lines[index])) for index in entry.span)
        is_alone = len(entry.item.names) == 1 and mentions <= 1
        if stated and is_alone and _is_same(stated["value"], old) and new != "...":
            start, end = stated.span("value")
            if stated["value"].startswith('"') and '"' not in new:
                new = new.replace("'", '"')
            gap = " " if lines[last][start - 1].isalpha() else ""
            self._changed[last] = [lines[last][:start] + gap + new + lines[last][end:]]
        elif any(_is_same(m["value"], old) for n in entry.span for m in _STATED.finditer(lines[n])):
            self.outdated.append(name)
        elif mentions:
            self.remarks.append(f"See whether the entry of '{name}' holds for the new default.")

    def _add(
        self,
        changes: ListChanges,
        described: Mapping[str, DocstringEntry],
        kept: Sequence[ListEntry],
        moved: Mapping[ListEntry, ListEntry],
    ) -> None:
        """Insert an entry for each added parameter, after the entry that precedes it in order."""
        by_name = {
            changes.renamed.get(name, name): moved.get(entry, entry)
            for entry in kept
            for name in entry.item.names
        }
        gap = [""] if self._writer.is_spaced else []
        for parameter in changes.added:
            name = parameter.name
            earlier = changes.order[: changes.order.index(name)] if name in changes.order else ()
            before = next((by_name[other] for other in reversed(earlier) if other in by_name), None)
            beside = before or (kept or self._entries)[0]
            is_apart = (
                parameter.passing is Passing.KEYWORD_ONLY and self._title(beside) == PARAMETERS
            )
            lines = []
            if name in described and name in changes.order:
                lines = self._writer.write(parameter, described[name], beside)
            if not lines:
                self.remarks.append(f"Describe '{name}' in the list: the docstring does not.")
            elif is_apart and kept:
                self._add_keyword_only(lines, kept)
            elif before:
                self._inserted[before.end] += gap + lines
            elif kept:
                self._inserted[beside.span.start] += lines + gap
            else:
                # Every old entry is removed, so keep the blank line above the list after all.
                self._changed.pop(beside.span.start - 1, None)
                inserted = self._inserted[beside.span.start]
                inserted += gap + lines if inserted else lines

    def _reorder(
        self, changes: ListChanges, kept: Sequence[ListEntry]
    ) -> dict[ListEntry, ListEntry]:
        """Put the entries under 参数 in the signature's order. Return each one's new place."""
        names = {entry: changes.renamed.get(n := entry.item.names[0], n) for entry in kept}
        places = [e for e in kept if names[e] in changes.order and self._title(e) == PARAMETERS]
        in_order = sorted(places, key=lambda entry: changes.order.index(names[entry]))
        moved = {new: old for new, old in zip(in_order, places, strict=True) if new is not old}
        texts = {entry: [self._line(index) for index in entry.span] for entry in moved}
        for entry, place in moved.items():
            self._changed.update((index, []) for index in place.span)
            self._changed[place.span.start] = texts[entry]
        return moved

    def _title(self, entry: ListEntry) -> str:
        return title_above(self._file.lines, entry.span.start)

    def _add_keyword_only(self, new: list[str], kept: Sequence[ListEntry]) -> None:
        """Add an entry to the section of keyword-only parameters, and make that if need be."""
        lines, last = self._file.lines, self._entries[-1]
        if first := next((e for e in self._entries if self._title(e) == KEYWORD_PARAMETERS), None):
            self._inserted[first.span.start] += new
            return
        end = section_end(lines, last.end)
        while not lines[end - 1].strip():
            end -= 1
        if not any(KEYWORD_PARAMETERS in line for line in self._inserted[end]):
            title, *underline = (lines[n] for n in heading_above(lines, kept[0].span.start))
            underline = [line.rstrip().ljust(_WIDEST, line.strip()[0]) for line in underline]
            self._inserted[end] += ["", title.replace(PARAMETERS, KEYWORD_PARAMETERS), *underline]
        self._inserted[end] += new


def _is_same(stated: str, default: str) -> bool:
    if is_constant(stated) and is_constant(default):
        return constant(stated) == constant(default)
    return normalized(stated) == normalized(default) or stated == constant(default)
