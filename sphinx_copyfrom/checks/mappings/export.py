"""``mappings.json``, which code converters read."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

from ...core.findings import MalformedError, Place
from ...signatures.text import split_call, split_parameters
from .model import MappingRequest, MappingResult, Side, TableRow


def mappings(
    results: Mapping[MappingRequest, MappingResult], file_of: Callable[[Place], str]
) -> list[dict[str, Any]]:
    return [
        {"source_file": file_of(request.place), **_mapping(request, result)}
        for request, result in results.items()
        if request.is_first
    ]


def _mapping(request: MappingRequest, result: MappingResult) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "src_api": request.source.name,
        "mapping_type": request.label or (result.category and result.category.value),
    }
    keeps_own_text = request.own_text is not None
    for key, side, live in (
        ("src", request.source, result.matched.shown[0]),
        ("dst", request.target, result.matched.shown[1]),
    ):
        if side:
            entry[f"{key}_api"], entry[f"{key}_api_url"] = side.name, side.url
            entry[f"{key}_signature"] = _signatures(side, None if keeps_own_text else live)
    rows = request.own_text.cells if request.own_text else [_cells(row) for row in result.rows]
    if rows and request.target:
        keys = ("src_arg", "dst_arg", "note")
        entry["args_mapping"] = [dict(zip(keys, row, strict=True)) for row in rows]
    return entry


def _cells(row: TableRow) -> tuple[str, ...]:
    nothing = "returns" if row.returns else "?" if row.is_open else "-"
    sides = (", ".join(name for name, _ in side) or nothing for side in (row.source, row.target))
    return (*sides, row.note)


def _signatures(side: Side, live: str | None) -> list[dict[str, Any]]:
    signatures = []
    for text in side.written if live is None else [side.name + live]:
        with contextlib.suppress(MalformedError):  # The page's reader has reported it.
            name, inside, _ = split_call(text)
            signature: dict[str, Any] = {"api_name": name}
            if inside is not None:
                signature["args"] = [
                    {"arg_name": parameter, "arg_type": annotation, "arg_default": default}
                    for parameter, annotation, default, _ in split_parameters(inside)
                ]
            signatures.append(signature)
    return signatures
