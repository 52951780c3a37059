"""What a docstring says of each parameter, in Google's, NumPy's or Sphinx's style."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...library.description import Detail, ObjectKind
from ...library.libraries import Libraries
from .comparison import SignatureComparison
from .model import FIELDS

_FIELD = re.compile(
    rf"^( *):({'|'.join(FIELDS)}|type|kwtype) ([^:\n]+):(.*(?:\n(?:\1 .*| *$))*)", re.MULTILINE
)


@dataclass(frozen=True)
class Described:
    name: str
    type: str
    #: In reST, and perhaps several paragraphs.
    text: str


@dataclass(frozen=True)
class _Docstring:
    parameters: tuple[Described, ...]


def of(
    comparisons: Sequence[SignatureComparison], libraries: Libraries
) -> dict[str, dict[str, Described]]:
    """By the object's name and then the parameter's. A class's may be in its ``__init__``."""
    found: dict[str, _Docstring] = {}
    sources: dict[str, list[str]] = {}
    for each in comparisons:
        if known := libraries.of(each.name).recall(_Docstring, f"parameters:{each.name}"):
            found[each.name] = known
        else:
            is_class = each.live.description.kind is ObjectKind.CLASS
            sources[each.name] = [f"{each.name}.__init__"] * is_class + [each.name]
    told = libraries.describe([n for names in sources.values() for n in names], Detail.DOCSTRING)
    for name, names in sources.items():
        found[name] = _Docstring(tuple(each for n in names for each in _read(told[n].text)))
        libraries.of(name).remember(f"parameters:{name}", found[name])
    return {name: {each.name: each for each in doc.parameters} for name, doc in found.items()}


def _read(docstring: str) -> Iterator[Described]:
    from sphinx.ext.napoleon import Config
    from sphinx.ext.napoleon.docstring import GoogleDocstring, NumpyDocstring

    config: Any = Config(napoleon_use_param=True, napoleon_use_keyword=True)
    fields = str(GoogleDocstring(str(NumpyDocstring(docstring, config)), config))
    types: dict[str, str] = {}
    texts: dict[str, str] = {}
    for _, label, head, body in _FIELD.findall(fields):
        inline_type, _, name = head.strip().rpartition(" ")
        first, _, rest = body.partition("\n")
        name, text = name.strip("*\\"), f"{first.strip()}\n{textwrap.dedent(rest)}".strip()
        if label in FIELDS:
            texts[name] = text
            types.setdefault(name, inline_type)
        else:
            types[name] = " ".join(text.split())
    return (Described(name, types[name], text) for name, text in texts.items() if text)
