"""Give an index's aliases their outcomes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from ...core.names import top_level
from ...engine.check import Context
from ...library.description import Detail, ObjectKind
from ...library.libraries import Libraries
from ...worker.protocol.releases import CompareObjects, SameObjects
from ..model.outcome import labelled
from ..model.result import Outcome
from .model import IndexItem, Listed


def list_aliases(
    aliases: Collection[IndexItem], originals: Mapping[str, Listed], context: Context
) -> dict[IndexItem, Listed]:
    """Return the row of each alias whose original has a mapping, and report missing aliases."""
    found = context.libraries.describe([alias.name for alias in aliases], Detail.EXISTENCE)
    mapped = [alias for alias in aliases if alias.alias_of in originals]
    same = _same_objects([alias for alias in mapped if found[alias.name].exists], context.libraries)
    for alias in aliases:
        advice = f"The index gives it as an alias of {alias.alias_of}."
        context.reporter.require(
            alias.place, alias.name, found[alias.name], optional=alias.optional, advice=advice
        )
    rows = {}
    for alias in mapped:
        original, description = originals[alias.alias_of], found[alias.name]
        if alias in same:
            outcome = original.outcome
        elif description.exists:
            outcome = labelled(Outcome.NAMES, "other-object", original=alias.alias_of)
        elif description.kind is ObjectKind.MISSING:
            outcome = labelled(Outcome.CONTRADICTED, "no-such-name", name=alias.name)
        else:
            outcome = labelled(Outcome.UNVERIFIED, "unchecked")
        rows[alias] = replace(original, outcome=outcome)
    return rows


def _same_objects(aliases: list[IndexItem], libraries: Libraries) -> set[IndexItem]:
    """Return the aliases that are the very object of their originals."""
    by_library: dict[str, list[IndexItem]] = defaultdict(list)
    for alias in aliases:
        if top_level(alias.name) == top_level(alias.alias_of):
            by_library[top_level(alias.name)].append(alias)
    same = set()
    for name, items in by_library.items():
        task = CompareObjects(pairs=tuple((alias.name, alias.alias_of) for alias in items))
        answer = libraries.of(name).answer(task, SameObjects)
        same |= {items[index] for index in (answer.indices if answer else ())}
    return same
