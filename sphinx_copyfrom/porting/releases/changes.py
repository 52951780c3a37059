"""Find the public names of an old release that are gone, or whose calls may no longer bind."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ...core.names import in_release, top_level, without_label
from ...library.description import Description, Detail, ObjectKind
from ...library.libraries import Libraries
from ...signatures.live import Live
from ...signatures.model import Passing, Signature
from ...worker.protocol.releases import ListPublicApi, PublicApi

_CALLABLE = (ObjectKind.FUNCTION, ObjectKind.METHOD, ObjectKind.CLASS)


@dataclass(frozen=True, slots=True)
class Change:
    """A public name of the old release that code may no longer be able to use."""

    #: The name with the label of its release.
    name: str
    #: Why a call may no longer bind, or "" if the name is gone.
    reason: str = ""
    #: For a name that is gone: another name of the same object that the new release still has.
    successor: str = ""


def changes_since(owner: str, libraries: Libraries) -> list[Change]:
    """Return the changes under a labelled name, such as ``numpy@1``, up to today's release."""
    groups, key = _public_api(owner, libraries), top_level(owner)
    new = libraries.describe([name for group in groups for name in group], Detail.EXISTENCE)
    gone = {name for name, found in new.items() if found.kind is ObjectKind.MISSING}
    changes, kept = list[Change](), list[str]()
    for group in groups:
        successor = next((name for name in group if new[name].exists), "")
        kept += [successor] if successor and new[successor].kind in _CALLABLE else []
        # The members of a module or a class that is gone need no line of their own.
        alone = (name for name in group if name in gone and name.rpartition(".")[0] not in gone)
        changes += (Change(in_release(key, name), successor=successor) for name in alone)
    found = libraries.describe([*kept, *(in_release(key, n) for n in kept)], Detail.SIGNATURE)
    for name in kept:
        if reason := _why_unbound(found[in_release(key, name)], found[name]):
            changes.append(Change(in_release(key, name), reason))
    return sorted(changes, key=lambda change: (change.name.count("."), change.name.lower()))


def _public_api(owner: str, libraries: Libraries) -> tuple[tuple[str, ...], ...]:
    api = libraries.of(owner).answer(ListPublicApi(owner=without_label(owner)), PublicApi)
    return api.names if api else ()


def _why_unbound(old: Description, new: Description) -> str:
    """Return why a call that binds in the old release may bind to no signature of the new one."""
    before, after = Live.of(old).exact, Live.of(new).exact
    if len(before) != 1 or not after or old.kind not in _CALLABLE:
        return ""
    reasons = [next(_breaks(before[0], signature), "") for signature in after]
    return reasons[0] if all(reasons) else ""


def _breaks(old: Signature, new: Signature) -> Iterator[str]:
    """Yield each way in which the new signature refuses a call that the old one takes."""
    takes_any_number = any(parameter.passing is Passing.STAR for parameter in new.parameters)
    for parameter in old.parameters:
        name, now = parameter.name, new.by_name.get(parameter.name)
        if parameter.passing in (Passing.EITHER, Passing.KEYWORD_ONLY):
            if not now and not new.takes_any_keyword:
                yield f"'{name}' is gone"
            elif now and now.passing is Passing.POSITION_ONLY:
                yield f"'{name}' is no longer a keyword"
        if now and now.is_required and not parameter.is_required:
            yield f"'{name}' is now required"
    for index, parameter in enumerate(old.positional):
        there = new.positional[index].name if index < len(new.positional) else ""
        has_moved = there != parameter.name and parameter.name in new.by_name
        if (there and has_moved) or not (there or takes_any_number):
            yield f"'{parameter.name}' is no longer at its position"
    if old.takes_any_keyword and old.is_live and not new.takes_any_keyword:
        yield "it no longer takes further keywords"
    for index, parameter in enumerate(new.parameters):
        is_filled = parameter.is_positional and index < len(old.positional)
        if parameter.is_required and parameter.name not in old.by_name and not is_filled:
            yield f"'{parameter.name}' is new and required"
