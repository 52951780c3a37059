"""Give a page the objects that its ``::: name`` directives show, and their docstrings."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...core.names import is_dotted_name
from ...library.description import Description, Detail
from ...library.libraries import Libraries
from ...model.document import ApiEntry, Directive, Document, Markup, Mention
from ...model.findings import Finding, MalformedError, Problem
from ...model.kinds import SYNTAX
from ..markdown.reader import API_DIRECTIVE
from ..modules import with_docstrings
from .config import load_yaml

#: The option of mkautodoc, which lists the members on its own line.
_AUTODOC_OPTION = re.compile(r"^\s*:(docstring|members):(.*)", re.MULTILINE)


@dataclass(frozen=True)
class _Shown:
    """What one directive shows."""

    directive: Directive
    #: The members that it lists, or None if it shows all the public ones.
    members: tuple[str, ...] | None

    @property
    def names(self) -> list[str]:
        name = self.directive.argument
        return [name, *(f"{name}.{member}" for member in self.members or ())]


def with_api_entries(
    documents: Sequence[Document],
    libraries: Libraries,
    checked_elsewhere: Collection[tuple[str, int]],
) -> list[Document]:
    """Return the documents with the objects that they show.

    A docstring whose file and line are in ``checked_elsewhere`` is left to its module.
    """
    parsed = [list(_directives(document)) for document in documents]
    shown = [each for of_page in parsed for each in of_page if isinstance(each, _Shown)]
    names = [name for each in shown if not each.directive.context.skip for name in each.names]
    if names:
        libraries.progress.note("importing modules")
    found = libraries.describe(names, Detail.API_ENTRY)
    completed = []
    for document, of_page in zip(documents, parsed, strict=True):
        for each in of_page:
            if isinstance(each, Finding):
                document = replace(document, requests=(*document.requests, each))
            else:
                document = _with_entry(document, each, found, libraries, checked_elsewhere)
        completed.append(document)
    return completed


def _directives(document: Document) -> Iterator[_Shown | Finding]:
    for directive in (each for each in document.directives if each.name == API_DIRECTIVE):
        try:
            if shown := _read_options(directive):
                yield shown
        except MalformedError as error:
            place = replace(directive.place, line=directive.place.line + 1 + error.line)
            message = f"The options of {directive.argument} are not YAML: {error}.\nCorrect them."
            yield Finding(place, directive.argument, Problem(SYNTAX, message, "options"))
            yield _Shown(directive, ())


def _read_options(directive: Directive) -> _Shown | None:
    """Return None for a directive whose handler is for another language."""
    members: object
    if options := dict(_AUTODOC_OPTION.findall(directive.body)):
        members = (options["members"].split() or None) if "members" in options else []
    else:
        values = load_yaml(directive.body) if directive.body.strip() else {}
        values = values if isinstance(values, dict) else {}
        if values.get("handler", "python") != "python" or not is_dotted_name(directive.argument):
            return None
        chosen = values.get("options") or values.get("selection")
        members = chosen.get("members") if isinstance(chosen, dict) else None
    if isinstance(members, list):
        names = (member for member in members if isinstance(member, str) and is_dotted_name(member))
        return _Shown(directive, tuple(names))
    return _Shown(directive, () if str(members).lower() in ("false", "no", "off") else None)


def _with_entry(
    document: Document,
    shown: _Shown,
    found: Mapping[str, Description],
    libraries: Libraries,
    checked_elsewhere: Collection[tuple[str, int]],
) -> Document:
    directive, (name, *members) = shown.directive, shown.names
    mentions = [Mention(directive.place, name, Markup.API_ENTRY, context=directive.context)]
    if name in found and found[name].exists:  # A missing owner is the one finding.
        mentions += (_member(directive, member) for member in members)
    document = replace(document, mentions=(*document.mentions, *mentions))
    if directive.context.skip:
        return document
    objects = [*found[name].listed[: None if shown.members is None else 1]]
    objects += (listed for member in members for listed in found[member].listed)
    folder = Path(libraries.of(name).place).parent if objects else Path()
    read = with_docstrings(document, objects, folder, directive.place, checked_elsewhere)
    return replace(read, entries=(*document.entries, *(ApiEntry(each.name) for each in objects)))


def _member(directive: Directive, name: str) -> Mention:
    """Return the mention of a member, at the line of the options that lists it."""
    word = re.compile(rf"(?<![\w.]){re.escape(name[len(directive.argument) + 1 :])}(?![\w:.])")
    listed = word.search(directive.body, max(0, directive.body.find("members")))
    below = directive.body.count("\n", 0, listed.start()) + 1 if listed else 0
    place = replace(directive.place, line=directive.place.line + below, column=0)
    return Mention(place, name, Markup.API_ENTRY, context=directive.context)
