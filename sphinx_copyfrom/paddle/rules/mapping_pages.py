"""The rules of the site's validator for a mapping page: its outline, rows and conversions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...core.names import is_dotted_name, top_level
from ...model.findings import MalformedError, Place, did_you_mean
from ...porting.model.mapping import Category, Row, parsed
from .. import conversions, formats, notes
from ..markdown import Markdown, cells
from .model import BrokenRule, Correction

_API = re.compile(r"\[([^\]]*)\]")
_TABLE, _EXAMPLES = "参数映射", "转写示例"
_OWN_HEADING = re.compile(rf"### (?:\[|{_TABLE}|{_EXAMPLES})")
#: The level of a heading above one conversion.
_PART_LEVEL = 4
_ADVICE = (notes.NEEDS_CONVERSION, notes.NO_CONVERSION, "可直接删除")
#: A table may leave out these parameters of PyTorch.
_MAY_BE_LEFT_OUT = {"out", "device", "dtype", "**kwargs", "self"}
#: The site does not hold the pages on this library to the rules of their folders.
_EXEMPT = "transformers."
_SHOW_ONLY_CODE = (Category.IDENTICAL, Category.COMPOSITE)
#: The pages of these categories may have conversions that no note asks for.
_FREE_CONVERSIONS = (Category.TARGET_EXTRA, Category.DEFAULTS_DIFFER)


@dataclass
class _Section:
    """The part of a page that compares one signature of the source. Its fields hold lines."""

    #: The headings that name an API, with that name.
    apis: dict[int, str] = field(default_factory=dict)
    table_heading: int = 0
    table: int = 0
    examples: int = 0
    #: The headings and the fences below 转写示例.
    parts: dict[int, str] = field(default_factory=dict)
    fences: list[int] = field(default_factory=list)
    #: The headings for which the site's outline has no place.
    strays: list[int] = field(default_factory=list)


def broken_rules(top: Place, page: Markdown, folder: str) -> list[BrokenRule]:
    """Return the rules that a mapping page breaks. Fewer hold outside a category's folder."""
    is_exempt = top.page.rpartition("/")[2].startswith(_EXEMPT)
    category = None if is_exempt else formats.category_of_folder(folder)
    return list(_Validator(top, page, category).all())


def _sections(page: Markdown) -> list[_Section]:
    sections: list[_Section] = []
    headings = {heading.line: heading for heading in page.headings[1:]}
    for line in sorted({*headings, *page.fences, *page.tables}):
        text = headings[line].text.strip(" ：:") if line in headings else ""
        if api := _API.match(text):
            name = formats.api_name(api[1])
            if not sections or name == next(iter(sections[0].apis.values())):
                sections.append(_Section())
            sections[-1].apis[line] = name
            continue
        if not sections:
            continue
        section = sections[-1]
        if line in page.tables:
            if not section.table and formats.is_parameter_table(page.line(line)):
                section.table = line
        elif line in page.fences:
            section.fences += [line] if section.examples else []
        elif text == _TABLE and not section.table_heading:
            section.table_heading = line
        elif text == _EXAMPLES and not section.examples:
            section.examples = line
        elif section.examples and headings[line].level >= _PART_LEVEL:
            section.parts[line] = text.replace("\\_", "_")
        else:
            section.strays.append(line)
    return sections


class _Validator:
    def __init__(self, top: Place, page: Markdown, category: Category | None) -> None:
        self._top, self._page = top, page
        #: The category of the page's folder, or None if the folder has none.
        self._category = category
        self._name = top.page.rpartition("/")[2]
        self._sections = _sections(page)

    def all(self) -> Iterator[BrokenRule]:
        if self._category:
            yield from self._title()
            yield from self._swallowed_headings()
        for section in self._sections:
            yield from self._signature_names(section)
            if self._category:
                yield from self._outline(section)
                yield from self._repeats(section)
            if (rows := self._rows(section)) is None:
                continue
            if self._category:
                yield from self._names_in_rows(section, rows)
                yield from self._notes(rows)
                yield from self._conversions(section, rows)
            elif not self._has_a_conversion():
                yield from self._promises(rows, [])

    def _broken(self, line: int, detail: str, message: str, *new: str) -> BrokenRule:
        """Return a broken rule. ``new`` corrects as many lines as it has."""
        old = tuple(self._page.lines[line - 1 : line - 1 + len(new)])
        correction = Correction(line, old, new) if new else None
        return BrokenRule(replace(self._top, line=line), self._name, message, detail, correction)

    def _spelt(self, line: int, expected: str, detail: str) -> Iterator[BrokenRule]:
        """Yield a broken rule unless a line is spelt as the site's scripts expect it."""
        if self._page.line(line).replace("\\_", "_") != expected.replace("\\_", "_"):
            message = f"The site's scripts cannot read this line.\nWrite it as '{expected}'."
            yield self._broken(line, f"spelling:{detail}", message, expected)

    def _title(self) -> Iterator[BrokenRule]:
        line = self._page.headings[0].line
        title = formats.TITLE.fullmatch(self._page.line(line))
        assert title and self._category
        label = formats.label_of_folder(formats.FOLDERS[self._category])
        if (name := formats.api_name(title[2])) != self._name:
            message = (
                f"The title is about {name}, but the file is named after {self._name}.\n"
                f"Rename the file to {name}.md, or correct the title."
            )
            yield self._broken(line, "file-name", message)
        elif formats.folded(title[1]) == formats.folded(label):  # The reader reports the rest.
            spelt = title[2] if title[2].replace("\\_", "_") == name else name
            yield from self._spelt(line, f"## [ {label} ]{spelt}", "title")
        if any(self._page.line(number) for number in range(1, line)):
            yield self._broken(1, "title", "Text stands above the title.\nStart with the title.")

    def _swallowed_headings(self) -> Iterator[BrokenRule]:
        for line in sorted(self._page.in_code):
            if _OWN_HEADING.match(self._page.line(line)):
                message = "This heading is inside a fence.\nClose the fence above it."
                yield self._broken(line, "fence", message)

    def _below(self, line: int) -> int:
        """Return the next line that is not blank."""
        later = range(line + 1, len(self._page.lines) + 1)
        return next((number for number in later if self._page.line(number)), later.stop)

    def _signatures(self, heading: int) -> tuple[str, ...]:
        """Return the signatures in the fence directly below the heading of an API."""
        fence = self._below(heading)
        if fence not in self._page.fences or conversions.is_conversion(self._page.code(fence)):
            return ()
        found, faults = formats.signatures(self._page.code(fence))
        return () if faults else found

    def _signature_names(self, section: _Section) -> Iterator[BrokenRule]:
        for heading, name in section.apis.items():
            for number, signature in enumerate(self._signatures(heading)):
                shown = signature.partition("(")[0].strip()
                # A later signature may be of a second API that the conversions use.
                if shown != name and not (number and is_dotted_name(shown)):
                    message = (
                        f"The heading is about {name}, but this signature is of {shown}.\n"
                        "Use the same name in both."
                    )
                    yield self._broken(self._below(heading) + 1, f"signature:{name}", message)

    def _repeats(self, section: _Section) -> Iterator[BrokenRule]:
        """Yield the fences that show a signature twice, or a parameter twice in one signature."""
        for heading, name in section.apis.items():
            texts = self._signatures(heading)
            lists = ([p.name for p in parsed(text)[1].parameters] for text in texts)
            for twice in (x for items in (texts, *lists) for x in items if items.count(x) > 1):
                message = f"This fence shows {twice} twice.\nRemove one."
                yield self._broken(self._below(heading), f"repeat:{name}", message)
                break

    def _outline(self, section: _Section) -> Iterator[BrokenRule]:
        """Yield the faults in the headings and fences, and in their order."""
        page = self._page
        before = page.headings[0].line if len(self._sections) == 1 else 0
        for heading, name in section.apis.items():
            if before and self._below(before) != heading:
                message = f"This text is out of place.\nMove it below the signature of {name}."
                yield self._broken(self._below(before), f"outline:{name}", message)
            link = re.fullmatch(r"#+\s*\[\s*(.*?)\s*\]\s*[(（](.*)[)）]", page.line(heading))
            if link:
                yield from self._spelt(heading, f"### [{link[1]}]({link[2]})", name)
            else:
                message = f"The heading has no link.\nWrite it as '### [{name}](url)'."
                yield self._broken(heading, f"link:{name}", message)
            if (fence := self._below(heading)) in page.fences:
                yield from self._spelt(fence, "```python", f"fence of {name}")
            else:
                message = f"No signature stands directly below {name}.\nAdd it, in a python fence."
                yield self._broken(heading, f"outline:signature of {name}", message)
            before = page.fences.get(fence, 0) if heading == min(section.apis) else 0
        for line, text in ((section.table_heading, _TABLE), (section.examples, _EXAMPLES)):
            yield from self._spelt(line, f"### {text}", text) if line else ()
        # Sections of prose may follow the last part of the outline.
        last = max(section.table_heading, section.examples, *section.fences)
        for line in (line for line in section.strays if line < last):
            message = (
                "The site's outline has no place for this heading.\n"
                f"Remove it, or make it a '####' heading below '### {_EXAMPLES}'."
            )
            yield self._broken(line, f"outline:{page.line(line).strip('# ')}", message)
        yield from self._table_outline(section)

    def _table_outline(self, section: _Section) -> Iterator[BrokenRule]:
        is_composed = self._category is Category.COMPOSITE and len(section.apis) == 1
        if self._category is Category.IDENTICAL:
            if line := section.table_heading or section.table:
                message = f"A page of {formats.CALLED_OTHERWISE} has no table.\nRemove this one."
                yield self._broken(line, "outline:table", message)
        elif not (section.table_heading or is_composed):
            message = f"The page needs a table of parameters.\nAdd one, below '### {_TABLE}'."
            yield self._broken(section.table or max(section.apis), "outline:table", message)
        elif section.table and section.table_heading:
            if self._below(section.table_heading) != section.table:
                message = "This text is out of place.\nMove it above the heading, or into a note."
                yield self._broken(self._below(section.table_heading), "outline:table", message)
            columns = formats.columns(top_level(self._name))
            if tuple(cells(self._page.line(section.table))) != columns:
                yield from self._spelt(section.table, f"| {' | '.join(columns)} |", "columns")
            for line in range(section.table + 2, self._page.tables[section.table] + 1):
                if not self._page.line(line).strip("|-: "):
                    yield self._broken(line, "empty-row", "This row is empty.\nRemove it.")
            after = self._below(self._page.tables[section.table])
            if section.examples and after not in (section.examples, *section.strays):
                message = f"Only '### {_EXAMPLES}' may follow the table.\nMove this below it."
                yield self._broken(after, f"outline:{_EXAMPLES}", message)

    def _rows(self, section: _Section) -> list[Row] | None:
        """Return the rows of a section's table, or None if the reader reports one of them."""
        last = self._page.tables.get(section.table, 0)
        try:
            lines = range(section.table + 2, last + 1)
            return [row for n in lines for row in formats.row(cells(self._page.line(n)), n)]
        except MalformedError:
            return None

    def _names_in_rows(self, section: _Section, rows: list[Row]) -> Iterator[BrokenRule]:
        """Yield the ways in which the rows depart from the page's own signatures."""
        shown = [self._signatures(heading) for heading in section.apis]
        if not section.table or not all(shown):
            return
        written = [
            [p.starred_name for text in texts for p in parsed(text)[1].parameters]
            for texts in (shown[0], [text for texts in shown[1:] for text in texts])
        ]
        is_whole = True
        for row in rows:
            for names, known, api in zip(
                (row.source, row.target), written, section.apis.values(), strict=False
            ):
                for name in (name for name in names if name not in (*known, "self")):
                    is_whole = False
                    message = (
                        f"The page's signature of {api} has no '{name}'."
                        f"{did_you_mean(name, known)}\nCorrect the row or the signature."
                    )
                    yield self._broken(row.line, f"row:{name}", message)
        listed = {name for row in rows for name in row.source}
        absent = [name for name in written[0] if name not in listed | _MAY_BE_LEFT_OUT]
        if absent and is_whole:
            message = f"The table lacks {', '.join(absent)}.\nGive each parameter a row."
            yield self._broken(section.table, f"rows:{','.join(absent)}", message)
        yield from self._order([row for row in rows if row.source], written[0])

    def _order(self, rows: list[Row], order: list[str]) -> Iterator[BrokenRule]:
        rows = [row for row in rows if row.source[0] in order]
        first_lines = {row.source: row.line for row in reversed(rows)}
        for row in (row for row in rows if row.line != first_lines[row.source]):
            message = f"{_subject(row)} has a row at line {first_lines[row.source]}.\nKeep one row."
            yield self._broken(row.line, f"row-twice:{_subject(row)}", message)
        in_order = sorted(rows, key=lambda row: order.index(row.source[0]))
        moved = {old.line: new.line for old, new in zip(rows, in_order, strict=True) if old != new}
        if moved:
            names = ", ".join(row.source[0] for row in in_order)
            message = f"The rows are out of the signature's order.\nList them as {names}."
            span = range(min(moved), max(moved) + 1)
            new = (self._page.lines[moved.get(line, line) - 1] for line in span)
            yield self._broken(span.start, "row-order", message, *new)

    def _notes(self, rows: list[Row]) -> Iterator[BrokenRule]:
        for row in rows:
            name = _subject(row)
            if row.note and not row.note.endswith("。"):
                head, _, tail = self._page.lines[row.line - 1].rpartition(row.note)
                new = head + notes.with_full_stop(row.note) + tail
                message = f"The note on {name} does not end in a full stop.\nEnd it with 。"
                yield self._broken(row.line, f"full-stop:{name}", message, new)
            is_lacking = self._category is Category.SOURCE_EXTRA and row.source and not row.target
            if is_lacking and not row.returns and not any(word in row.note for word in _ADVICE):
                message = (
                    f"Paddle lacks {name}, and the note does not say what to do.\n"
                    f"Add one of {', '.join(_ADVICE)}."
                )
                yield self._broken(row.line, f"advice:{name}", message)

    def _conversions(self, section: _Section, rows: list[Row]) -> Iterator[BrokenRule]:
        if self._category is Category.RENAMED and section.examples:
            message = (
                f"A page of {notes.ONLY_THE_NAME} has no {_EXAMPLES}.\n"
                "Remove the section, or choose the category that calls for it."
            )
            yield self._broken(section.examples, "conversion", message)
            return
        if self._category in _SHOW_ONLY_CODE and not section.fences:
            message = f"The page shows no conversion.\nAdd one, below '### {_EXAMPLES}'."
            yield self._broken(section.examples or max(section.apis), "conversion", message)
        elif self._category is Category.IDENTICAL:
            if self._below(section.examples) != section.fences[0]:
                message = "The conversion must stand directly below the heading.\nMove this text."
                yield self._broken(self._below(section.examples), "outline:conversion", message)
            yield from self._spelt(section.fences[0], "```python", "fence of the conversion")
            if self._page.line(self._page.fences[section.fences[0]]) != "```":
                message = "This fence is never closed.\nEnd it with a line of ```."
                yield self._broken(section.fences[0], "fence", message)
            return
        yield from self._promises(rows, self._headings_with_code(section))
        is_asked = any(notes.NEEDS_CONVERSION in row.note for row in rows)
        if section.parts and not is_asked and self._category not in _FREE_CONVERSIONS:
            message = (
                f"This heading is for a row that says {notes.NEEDS_CONVERSION}, but none does.\n"
                "Add those words to the row's note, or remove the heading."
            )
            yield self._broken(min(section.parts), "unasked", message)

    def _headings_with_code(self, section: _Section) -> list[str]:
        """Return the headings below 转写示例 that have a fence."""
        ends = [*section.parts, len(self._page.lines) + 1][1:]
        return [
            text
            for (line, text), end in zip(section.parts.items(), ends, strict=True)
            if any(line < fence < end for fence in section.fences)
        ]

    def _has_a_conversion(self) -> bool:
        return any(section.fences for section in self._sections) or any(
            conversions.is_conversion(self._page.code(fence)) for fence in self._page.fences
        )

    def _promises(self, rows: list[Row], shown: list[str]) -> Iterator[BrokenRule]:
        """Yield the rows that say 需要转写, and that none of the ``shown`` headings names."""
        for row in rows:
            name = _subject(row)
            subjects = [n.lstrip("*") for n in row.source or row.target] or [name]
            is_kept = any(subject in text for subject in subjects for text in shown)
            if notes.NEEDS_CONVERSION in row.note and not is_kept:
                message = (
                    f"The note on {name} says {notes.NEEDS_CONVERSION}, but no conversion shows "
                    f"how.\nAdd one under '#### {name}：…' in {_EXAMPLES}, or say "
                    f"{notes.NO_CONVERSION}."
                )
                yield self._broken(row.line, f"promise:{name}", message)


def _subject(row: Row) -> str:
    return ", ".join(row.source) or ("返回值" if row.returns else ", ".join(row.target))
