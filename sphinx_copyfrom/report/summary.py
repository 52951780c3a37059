"""``summary.md``: a comment for a pull request."""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import quote

from ..core.findings import shorten
from ..core.text import markdown_block, markdown_code
from .data import Report, totals_line

#: GitHub takes 65,536 characters. Counting bytes is the safe reading, and leaves room for the rest.
_ROOM_BYTES = 63_000
_WHY = {"added": "added", "source": "edited", "library": "changed through the library"}


def summary(report: Report) -> str:
    parts = ["## Documentation check", totals_line(report)]
    if report.preview_url:
        site = _url(report.preview_url)
        parts.append(f"[Preview]({site}) · [Full report]({site}_copyfrom/index.html)")
    room = _ROOM_BYTES - _size(parts)
    changed, new = report.json["changed_pages"], report.new_findings

    links = []
    for entry in changed:
        page = markdown_code(entry["page"])
        link = f"[{page}]({_url(entry['url'])})" if report.preview_url else page
        links.append(f"- {link}: {_WHY[entry['why']]}")
    # Where both lists are too long, they share the room.
    links = _fitting(links, len(links), room * 2 // 3 if new else room)
    if new:
        blocks = (
            markdown_code(f"{finding['file']}:{finding['line']}")
            + f" **{finding['kind']}**\n{markdown_block(shorten(finding['message'], 2000))}"
            for finding in new
        )
        parts += [
            f"### New findings ({len(new)})",
            *_fitting(blocks, len(new), room - _size(links)),
        ]
    if report.changes is not None:
        parts += [f"### Changed pages ({len(changed)})", "\n".join(links) or "None."]
    elif report.preview_url:
        parts.append("There is no base report, so changed pages are not listed.")
    return "\n\n".join(parts) + "\n"


def _url(address: str) -> str:
    return quote(address, safe=":/#?&=%@+~")


def _size(parts: Iterable[str]) -> int:
    return sum(len(part.encode()) + 2 for part in parts)


def _fitting(parts: Iterable[str], count: int, room: int) -> list[str]:
    kept: list[str] = []
    for part in parts:
        room -= _size([part])
        if room < 0:
            return [*kept, f"\n… and {count - len(kept)} more in the full report."]
        kept.append(part)
    return kept
