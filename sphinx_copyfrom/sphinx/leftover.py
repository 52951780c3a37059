"""Find ``COPY-FROM:`` text that has reached the built HTML outside code."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sphinx.builders import Builder
from sphinx.environment import BuildEnvironment

from ..model.findings import Finding, Place, Problem, quote, shorten
from ..model.kinds import LEFTOVER
from ..readers.markers import MARKER

_QUICK = re.compile(rb"copy-from|\xef\xbc\xa3\xef\xbc\xaf")  # The second is full-width "CO".
_CODE = ["pre", "code", "kbd", "samp", "script", "style", "textarea"]
#: Elements that repeat other pages' titles, and our own boxes.
_NOT_THE_PAGE = "nav, .toctree-wrapper > ul, .copyfrom-finding, .headerlink"
#: In prose, "copy-from:" is a marker only if a dotted name follows.
_WITH_NAME = re.compile(rf"{MARKER.pattern}\s*\w+\.\w|(?-i:COPY-FROM)\s*[:：]", re.IGNORECASE)


def scan(builder: Builder, docnames: Iterable[str]) -> dict[str, list[str]]:
    """Return the leftover markers of the pages that were just written."""
    html: Any = builder
    root = builder.config.root_doc
    found: dict[str, list[str]] = defaultdict(list)
    for docname in {root} & set(docnames) if builder.name == "singlehtml" else docnames:
        file = Path(html.get_outfilename(docname))
        if file.suffix in (".html", ".xhtml", ".htm") and file.is_file():
            content = file.read_bytes()
            for page, text in _in_html(content, docname) if _QUICK.search(content.lower()) else ():
                found[page].append(text)
    return found


def _in_html(content: bytes, docname: str) -> Iterator[tuple[str, str]]:
    """Yield the page and the text of each marker outside code."""
    import warnings

    from bs4 import BeautifulSoup, Comment

    with warnings.catch_warnings(action="ignore"):  # Beautiful Soup warns of the XHTML of an epub.
        soup = BeautifulSoup(content, "html.parser")
    main = soup.select_one("[role=main], main, article") or soup.body or soup
    for part in [*main.find_all(_CODE), *main.select(_NOT_THE_PAGE)]:
        part.replace_with("…")
    for string in main.find_all(string=MARKER):
        if not isinstance(string, Comment):
            start = string.find_previous("span", id=re.compile("^document-"))
            page = str(start["id"]).removeprefix("document-") if start else docname
            for match in _WITH_NAME.finditer(string):
                yield page, shorten(" ".join(string[match.start() :].split("\n")[0].split()[:2]))


def findings(env: BuildEnvironment, leftovers: Mapping[str, list[str]]) -> Iterator[Finding]:
    """Yield a finding for each leftover marker, at its likeliest line in the source."""
    for page, texts in sorted(leftovers.items()):
        if page not in env.found_docs:
            continue
        path = env.doc2path(page)
        lines = path.read_text(env.config.source_encoding, errors="replace").split("\n")
        candidates = [n for n, line in enumerate(lines, 1) if MARKER.search(line)]
        for text in texts:
            ref = MARKER.sub("", text).strip()
            # A line that is only a marker has been filled, so a line with more comes first.
            holders = [number for number in candidates if ref.rstrip(".。") in lines[number - 1]]
            number = min(holders, key=lambda n: bool(MARKER.match(lines[n - 1].strip())), default=1)
            candidates = [other for other in candidates if other != number]
            message = (
                f"A marker was published as text:\n{quote(text)}\n"
                "Give it a line of its own. If the page only speaks of it, quote it as code."
            )
            yield Finding(Place(page, str(path), number), ref, Problem(LEFTOVER, message))
