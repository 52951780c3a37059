"""``map``: a first draft of an ``api-mapping``, or of an upgrade guide."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..core.names import is_api_name, label_of, without_label
from ..engine.step import judge
from ..library.description import Detail, ObjectKind
from ..library.libraries import Libraries
from ..model.findings import NOWHERE
from ..model.settings import Settings
from ..plugins import all_checks
from ..report.terminal import print_findings
from ..signatures.renames import spelt_like
from ..sites.site import UsageError
from .mappings.notes import GUESS
from .mappings.rows import spelt
from .model.mapping import MappingRequest, Row
from .model.result import MappingResult
from .releases.draft import guide_lines


def draft(source: str, target: str, settings: Settings) -> int:
    """Print a draft of the mapping from ``source`` to ``target``, and return the exit status."""
    for name in (source, target):
        if not is_api_name(name):
            raise UsageError(f"'{name}' is not a dotted name.")
    with Libraries(settings) as libraries:
        if label_of(source) and without_label(source) == target and _is_module(target, libraries):
            print("\n".join(guide_lines(source, libraries)))
            return 0
        guessed = guess_mapping(source, target, libraries)
    if guessed is None:
        return 1
    request, result = guessed
    print("..")
    for name, shown in zip((source, target), result.matched.shown, strict=True):
        print(f"   {name}{'  (no signature is known)' if shown is None else shown}")
    print(f"\n.. api-mapping:: {source} {target}")
    if result.category:
        print(f"   :category: {result.category}")
    if request.rows:
        print()
    for row in request.rows:
        left, right = (spelt(names) for names in (row.source, row.target))
        print(f"   - {left} -> {right}" + (f": {row.note}" if row.note else ""))
    return 0


def _is_module(name: str, libraries: Libraries) -> bool:
    return libraries.describe([name], Detail.EXISTENCE)[name].kind is ObjectKind.MODULE


def guess_mapping(
    source: str, target: str, libraries: Libraries
) -> tuple[MappingRequest, MappingResult] | None:
    """Return a mapping with guessed rows and its result, or print why there can be none."""
    request = MappingRequest(NOWHERE, source, target)
    results = judge([request], all_checks(), libraries)
    if results.findings:
        print_findings(results.findings)
        return None
    request = replace(request, rows=guess_rows(results.of[request]))
    return request, judge([request], all_checks(), libraries).of[request]


def _positional(bare: MappingResult) -> Iterator[list[str]]:
    """Yield each side's positional parameters, without those that the table leaves out."""
    for signature, cells in (
        (bare.matched.pairing.source, [row.source for row in bare.rows]),
        (bare.matched.pairing.target, [row.target for row in bare.rows]),
    ):
        in_table = {name for cell in cells for name, _ in cell}
        parameters = signature.parameters if signature else ()
        yield [
            parameter.name
            for parameter in parameters
            if parameter.is_positional and parameter.name in in_table
        ]


def guess_rows(bare: MappingResult) -> tuple[Row, ...]:
    """Return rows for the parameters that do not pair by name.

    Renames are guessed from the spelling, and then from the position.
    """
    if not bare.matched.is_known:
        return ()
    left = [row.source[0][0] for row in bare.rows if not row.target]
    right = [row.target[0][0] for row in bare.rows if not row.source]
    renames: dict[str, str] = {}
    for name in left:
        if near := spelt_like(
            name, (candidate for candidate in right if candidate not in renames.values())
        ):
            renames[name] = near[0]
    for a, b in zip(*_positional(bare), strict=False):
        if a in left and b in right and a not in renames and b not in renames.values():
            renames[a] = b
    # Beside a partial signature, "none" would claim more than is known.
    absent = {row.source[0][0] for row in bare.rows if not row.target and not row.is_open}
    rows = [
        Row(0, (name,), (renames[name],), GUESS) if name in renames else Row(0, (name,), ())
        for name in left
        if name in renames or (name in absent and not name.startswith("**"))
    ]
    return tuple(rows)
