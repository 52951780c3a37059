"""Under ``--watch``, the verdict on an edited docstring ahead of the whole site's.

Reading a long API page again takes far longer than running one docstring's examples. So a small
stand-in site that shows only the edited docstrings is checked first, under the site's ``conf.py``.
"""

from __future__ import annotations

import ast
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..core import files
from ..core.kinds import BASELINE
from .project import print_findings
from .site import CheckedSite, Site, check_site

#: More than these at once is a change of branch, and nobody waits for one of them.
_MOST_EDITED = 20
_ROOT = "copyfrom-edited"
#: By qualified name, the autodoc directive that shows an object, and its docstring.
_Docstrings = dict[str, tuple[str, str]]


class EditedDocstrings:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._sources: dict[str, bytes] = {}

    def remember(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path.endswith(".py") and path not in self._sources:
                self._sources[path] = _read(path)

    def check_first(self, changed: Iterable[str], last: CheckedSite, fresh: bool) -> None:
        edited = [each for path in changed for each in self._edited(path)]
        pages = _pages(edited, last) if len(edited) <= _MOST_EDITED else {}
        if not pages:
            return
        folder = self._site.home / "stand-in/pages"
        shutil.rmtree(folder, ignore_errors=True)
        # They have the real pages' names, so that the baseline and copyfrom_skip apply.
        for page, blocks in {_ROOT: [], **pages}.items():
            files.write(folder / f"{page}.rst", "\n\n".join(dict.fromkeys(blocks)) + "\n")
        overrides = {
            **self._site.overrides,
            "root_doc": _ROOT,
            "master_doc": _ROOT,  # The older name wins where conf.py sets it.
            "source_suffix": ".rst",
            "copyfrom_compare_to": "",
            "copyfrom_report_dir": str(folder.with_name("report")),
        }
        stand_in = replace(self._site, stand_in=folder, overrides=overrides)
        _print(check_site(stand_in, quiet=True, fresh=fresh))

    def _edited(self, path: str) -> Iterator[tuple[str, str, str]]:
        """The file, the qualified name and the directive of each docstring that has changed."""
        if path in self._sources:
            before, self._sources[path] = _docstrings(self._sources[path]), _read(path)
            for name, shown in _docstrings(self._sources[path]).items():
                if before.get(name) != shown:
                    yield path, name, shown[0]


def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError:
        return b""


def _docstrings(source: bytes) -> _Docstrings:
    try:
        waiting: list[tuple[str, ast.Module | ast.ClassDef]] = [("", ast.parse(source))]
    except (SyntaxError, ValueError):
        return {}
    found = {}
    for prefix, owner in waiting:
        for node in owner.body:
            if isinstance(node, ast.ClassDef):
                waiting.append((f"{prefix}{node.name}.", node))
                found[prefix + node.name] = ("autoclass", ast.get_docstring(node) or "")
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                directive = "automethod" if prefix else "autofunction"
                found[prefix + node.name] = (directive, ast.get_docstring(node) or "")
    return found


def _pages(edited: list[tuple[str, str, str]], last: CheckedSite) -> dict[str, list[str]]:
    # Under sphinx.ext.doctest a docstring shares names with its page, so it cannot run alone.
    runs_alone = "sphinx.ext.doctest" not in last.extensions
    pages = defaultdict(list)
    for path, qualname, directive in edited:
        for entry in last.entries:
            name, origin = entry.ref.partition(":")[0], entry.keys.get("origin")
            if not name.endswith(f".{qualname}"):
                continue
            if origin == "marker" and entry.place.last == 0 and entry.status != "skipped":
                pages[entry.place.page].append(f"COPY-FROM: {entry.ref}")
            elif origin == "docstring" and runs_alone and entry.place.path == path:
                pages[entry.place.page].append(f".. {directive}:: {name}")
    return pages


def _print(checked: CheckedSite) -> None:
    refs = {entry.ref for entry in checked.entries}
    print_findings(f for f in checked.new_findings if f.ref in refs and f.kind != BASELINE)
    for ref, status in dict.fromkeys((entry.ref, entry.status) for entry in checked.entries):
        print(f"copyfrom: first look at {ref}: {status}.", flush=True)
