"""Build ``mappings.json``, which code converters read."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ...model.findings import MalformedError, Place
from ...signatures.text import split_call, split_parameters
from ..model.mapping import MappingRequest
from ..model.result import MappingResult, TableRow


def mappings(
    results: Mapping[MappingRequest, MappingResult], file_of: Callable[[Place], str]
) -> list[dict[str, Any]]:
    """Return the entries of ``mappings.json``."""
    return [
        {"source_file": file_of(request.place), **_mapping(request, result)}
        for request, result in results.items()
        if request.is_first
    ]


def _mapping(request: MappingRequest, result: MappingResult) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "src_api": request.source,
        "mapping_type": request.label or (result.category.value if result.category else None),
    }
    sides = zip(("src", "dst"), request.sides, result.matched.shown, strict=False)
    for number, (key, side, live) in enumerate(sides):
        is_live = request.handwritten is None and live is not None
        texts = [f"{side}{live}"] if is_live else request.written(number)
        entry[f"{key}_api"], entry[f"{key}_api_url"] = side, request.url(number)
        entry[f"{key}_signature"] = _signatures(texts)
    if request.further:
        entry["further_apis"] = list(request.further)
    rows = (
        request.handwritten.cells if request.handwritten else [_cells(row) for row in result.rows]
    )
    if rows and request.target:
        keys = ("src_arg", "dst_arg", "note", "expression")
        entry["args_mapping"] = [dict(zip(keys, row, strict=False)) for row in rows]
    return entry


def _cells(row: TableRow) -> tuple[str, ...]:
    sides = (
        ", ".join(name for name, _ in side) or row.blank("-") for side in (row.source, row.target)
    )
    return (*sides, row.note, row.expression) if row.expression else (*sides, row.note)


def _signatures(texts: Iterable[str]) -> list[dict[str, Any]]:
    signatures = []
    for text in texts:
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
