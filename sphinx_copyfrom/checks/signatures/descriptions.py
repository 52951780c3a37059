"""What the settings, or else the docstrings, say of the parameters that a fix adds to a list."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...library.description import Detail, ObjectKind
from ...library.libraries import Libraries
from ...signatures.descriptions import Descriptions, DocstringEntry
from .comparison import SignatureComparison


def of(
    comparisons: Sequence[SignatureComparison], libraries: Libraries
) -> dict[str, dict[str, DocstringEntry]]:
    """By the object's name and then the parameter's. A class's may be in its ``__init__``."""
    sources = {
        each.name: [f"{each.name}.__init__"] * (each.live.description.kind is ObjectKind.CLASS)
        + [each.name]
        for each in comparisons
    }
    names = [name for own in sources.values() for name in own]
    texts = {name: libraries.of(name).recall(str, f"docstring text:{name}") for name in names}
    unknown = [name for name in names if texts[name] is None]
    for name, found in libraries.describe(unknown, Detail.DOCSTRING).items():
        texts[name] = found.text
        libraries.of(name).remember(f"docstring text:{name}", found.text)
    described = {
        name: {e.name: e for n in own for e in Descriptions(texts[n] or "").entries if e.text}
        for name, own in sources.items()
    }
    for each in comparisons:
        usual, own = dict(libraries.of(each.name).settings.descriptions), described[each.name]
        for parameter in each.list_changes.added:
            name = parameter.name
            if name in own and name in usual and not parameter.is_required:
                text = usual[name].replace("{}", str(parameter.shown_default))
                own[name] = replace(own[name], text=text)
    return described
