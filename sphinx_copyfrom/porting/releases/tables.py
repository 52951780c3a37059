"""Check the ordinary tables of an upgrade guide that have an old and a new column of names."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...core.names import in_release, is_dotted_name, top_level, without_label
from ...engine.check import Check, Context, Entry
from ...library.description import Detail, ObjectKind
from ...model.document import Document
from ...model.findings import Place, Status
from ...model.history import pattern_for
from ...model.settings import Settings
from ...model.tables import Table, TableCell

_OLD = re.compile(r"(?i)\b(?:old|removed|deprecated|before|previous\w*|former\w*|legacy)\b|旧|原")
_NEW = re.compile(r"(?i)\b(?:new|replace\w*|instead|after|now|migration|alternative)\b|新|替")
_VERSION = re.compile(r"\d+(?:\.\d+)*")
_ADVICE = {
    True: "This column is for the new release. Correct the name.",
    False: "This column is for the old release. Correct the name.",
}


@dataclass(frozen=True, slots=True)
class TableName:
    """A dotted name in the old or the new column of a table."""

    place: Place
    name: str
    is_new: bool


class UpgradeTables(Check[TableName, Entry | None]):
    """The check that new names exist, and that old names did if an old release is configured."""

    request_types = (TableName,)
    order = 460
    section = "upgrade_names"
    nouns = ("name in an upgrade table", "names in upgrade tables")

    def is_on(self, settings: Settings) -> bool:
        return settings.check_names

    def collect(self, document: Document, settings: Settings) -> Iterator[TableName]:
        if not pattern_for(document.name, settings.history):
            return
        for table in document.tables:
            columns = None if table.skip else _old_and_new_column(table)
            for row in table.rows[1:] if columns else ():
                old, new = (row[column] for column in columns or ())
                yield from (TableName(old.place, name, False) for name in _names_in(old)[:1])
                # A sentence in the new column may well repeat the old name.
                new_names = (name for name in _names_in(new) if not _repeats(name, old))
                yield from (TableName(new.place, name, True) for name in new_names)

    def judge(
        self, requests: Sequence[TableName], context: Context
    ) -> Mapping[TableName, Entry | None]:
        settings = context.settings
        packages = {*settings.libraries, *map(top_level, context.site.documented)} - {"*"}
        packages |= set(map(without_label, settings.releases))
        wanted = {request: _candidates(request, packages, settings) for request in requests}
        found = context.libraries.describe(
            {name for names in wanted.values() for name in names}, Detail.EXISTENCE
        )
        results: dict[TableName, Entry | None] = dict.fromkeys(requests)
        for request, names in wanted.items():
            if not names:
                continue
            best = next((found[name] for name in names if found[name].exists), found[names[0]])
            place, ref = request.place, best.name
            if reason := context.skips.why(place, without_label(ref)):
                status = Status.SKIPPED
            elif context.reporter.require(place, ref, best, advice=_ADVICE[request.is_new]):
                status = Status.VERIFIED
            elif best.kind is ObjectKind.MISSING:
                status, reason = Status.FAILED, "it does not exist"
            else:
                status, reason = Status.UNVERIFIED, best.why_unchecked
            results[request] = Entry(place, ref, status, reason, {"ref": ref})
        return results

    def entry(self, request: TableName, result: Entry | None) -> Entry | None:
        return result


def _old_and_new_column(table: Table) -> tuple[int, int] | None:
    """Return the two columns, going by the words or the version numbers in their headings."""
    headings = [cell.text for cell in table.rows[0]] if table.rows else []
    old = [n for n, text in enumerate(headings) if _OLD.search(text) and not _NEW.search(text)]
    new = [n for n, text in enumerate(headings) if _NEW.search(text) and not _OLD.search(text)]
    if len(old) == len(new) == 1:
        return old[0], new[0]
    versions = sorted(
        ([*map(int, found[0].split("."))], column)
        for column, text in enumerate(headings)
        if (found := _VERSION.search(text))
    )
    if len(versions) == 2 and versions[0][0] != versions[1][0]:
        return versions[0][1], versions[1][1]
    return None


def _names_in(cell: TableCell) -> list[str]:
    names = (text.strip().partition("(")[0] for text in cell.code or (cell.text,))
    return [name for name in names if "." in name and is_dotted_name(name)]


def _repeats(name: str, old: TableCell) -> bool:
    written = {text.strip().partition("(")[0] for text in (old.text, *old.code)}
    return bool({name, name.partition(".")[2]} & written)


def _candidates(request: TableName, packages: Collection[str], settings: Settings) -> list[str]:
    """Return the full names of which one has to exist, or none if the name cannot be checked."""
    first = top_level(request.name)
    meant = [first] if first in packages else [p for p in packages if _abbreviates(first, p)]
    if len(meant) != 1:
        return []
    old_keys = [key for key in settings.releases if without_label(key) == meant[0]]
    return [in_release(key, request.name) for key in (meant if request.is_new else old_keys)]


def _abbreviates(short: str, package: str) -> bool:
    """Return whether a name is two letters of a package, as ``np`` is of ``numpy``."""
    return len(short) == 2 and short[0] == package[0] and short[1] in package[1:]
