"""Format diagnostics for programs: as ruff's JSON list, and as a SARIF 2.1.0 log."""

from __future__ import annotations

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .. import __version__
from ..core.codec import digest
from ..core.text import LINE_END
from ..core.trees import repository_of
from ..engine.baseline import entries_of
from ..model.edits import Edit, TextFile
from ..model.kinds import Kind
from . import fixable
from .diagnostics import Diagnostic
from .excerpts import Position

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_ROOT = "SRCROOT"


@dataclass(frozen=True)
class _Replacement:
    """An edit as a span of characters and its new text, which is how both formats give one."""

    start: Position
    end: Position
    text: str

    @classmethod
    def of(cls, edit: Edit, file: TextFile) -> _Replacement:
        found = LINE_END.search(file.text)
        ending = found[0] if found else "\n"
        if edit.end <= len(file.lines) or file.text.endswith(("\n", "\r")):
            text = "".join(line + ending for line in edit.new)
            return cls(Position(edit.line, 1), Position(edit.end, 1), text)
        # The edit reaches the end of a file that has no final line end, and must not add one.
        end = Position(max(len(file.lines), 1), len(file.lines[-1]) + 1 if file.lines else 1)
        if edit.line == 1:
            return cls(Position(1, 1), end, ending.join(edit.new))
        start = Position(edit.line - 1, len(file.lines[edit.line - 2]) + 1)
        return cls(start, end, "".join(ending + line for line in edit.new))


def _replacements(diagnostic: Diagnostic) -> Iterator[tuple[Edit, _Replacement]]:
    """Yield the edits of a fix that change text, in their order in each file."""
    for edit in sorted(diagnostic.finding.edits):
        if not edit.to and (file := diagnostic.site.files.get(edit.path)):
            yield edit, _Replacement.of(edit, file)


def _fix_message(diagnostic: Diagnostic) -> str:
    return fixable.CAN_FIX + fixable.caveat([diagnostic.finding])


def as_json(diagnostics: Iterable[Diagnostic]) -> str:
    """Return a list with an object for each finding, under the keys that ruff uses."""
    return json.dumps(list(map(_json_finding, diagnostics)), indent=2)


def _json_finding(diagnostic: Diagnostic) -> dict[str, Any]:
    return {
        "code": diagnostic.kind,
        "filename": diagnostic.path,
        **_json_span(diagnostic.start, diagnostic.end),
        "message": diagnostic.headline,
        "notes": diagnostic.notes,
        "help": "\n".join(diagnostic.advice),
        "fix": _json_fix(diagnostic) if diagnostic.is_fixable else None,
    }


def _json_span(start: Position, end: Position) -> dict[str, Any]:
    return {
        "location": {"row": start.line, "column": start.column},
        "end_location": {"row": end.line, "column": end.column},
    }


def _json_fix(diagnostic: Diagnostic) -> dict[str, Any]:
    finding, path_of = diagnostic.finding, diagnostic.site.path_of
    return {
        "applicability": "unsafe" if fixable.fix_records_output(finding) else "safe",
        "message": _fix_message(diagnostic),
        "edits": [
            {"filename": path_of(edit.path), "content": new.text, **_json_span(new.start, new.end)}
            for edit, new in _replacements(diagnostic)
        ],
        "moves": [
            {"filename": path_of(edit.path), "to": path_of(edit.to)}
            for edit in finding.edits
            if edit.to
        ],
    }


def as_sarif(diagnostics: Sequence[Diagnostic], kinds: Iterable[Kind], errors: list[str]) -> str:
    """Return a SARIF log. ``errors`` say why some sites could not be checked."""
    root = repository_of(Path.cwd()) or Path.cwd()
    used = {diagnostic.kind for diagnostic in diagnostics}
    seen: Counter[str] = Counter()
    results = []
    for diagnostic in diagnostics:
        # As in a baseline, a finding keeps its identity when its line moves.
        identity = digest(next(iter(entries_of(diagnostic.finding))))[:16]
        seen[identity] += 1
        fingerprints = {"baselineEntry/v1": f"{identity}:{seen[identity]}"}
        results.append({**_sarif_result(diagnostic, root), "partialFingerprints": fingerprints})
    notifications = [{"level": "error", "message": _sarif_text(error)} for error in errors]
    driver = {
        "name": "sphinx-copyfrom",
        "version": __version__,
        "rules": [_sarif_rule(kind) for kind in kinds if kind in used],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [
            {"executionSuccessful": not errors, "toolExecutionNotifications": notifications}
        ],
        "originalUriBaseIds": {_ROOT: {"uri": root.as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_rule(kind: Kind) -> dict[str, Any]:
    explain = f"`sphinx-copyfrom explain {kind}` shows an example."
    return {
        "id": str(kind),
        "shortDescription": _sarif_text(kind.cause or kind),
        "fullDescription": _sarif_text(kind.cause or kind),
        "help": _sarif_text(f"{kind.cure} {explain}".strip()),
    }


def _sarif_result(diagnostic: Diagnostic, root: Path) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": diagnostic.kind,
        "level": "error",
        "message": _sarif_text(diagnostic.message),
    }
    if path := diagnostic.finding.place.path:
        region = _sarif_region(diagnostic.start, diagnostic.end)
        location = {"artifactLocation": _sarif_file(path, root), "region": region}
        result["locations"] = [{"physicalLocation": location}]
    # SARIF has no way to move a file, and a part of a fix is none.
    if diagnostic.is_fixable and not any(edit.to for edit in diagnostic.finding.edits):
        by_file = defaultdict(list)
        for edit, new in _replacements(diagnostic):
            region = _sarif_region(new.start, new.end)
            by_file[edit.path].append(
                {"deletedRegion": region, "insertedContent": {"text": new.text}}
            )
        changes = [
            {"artifactLocation": _sarif_file(path, root), "replacements": replacements}
            for path, replacements in by_file.items()
        ]
        description = _sarif_text(_fix_message(diagnostic))
        result["fixes"] = [{"description": description, "artifactChanges": changes}]
    return result


def _sarif_text(text: str) -> dict[str, str]:
    """Return a message in which no part is taken for a placeholder or for a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _sarif_file(path: str, root: Path) -> dict[str, str]:
    file = Path(os.path.abspath(path))
    if not file.is_relative_to(root):
        return {"uri": file.as_uri()}
    return {"uri": quote(os.fsencode(file.relative_to(root).as_posix())), "uriBaseId": _ROOT}


def _sarif_region(start: Position, end: Position) -> dict[str, int]:
    return {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }
