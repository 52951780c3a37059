"""Collect the requests of a run's modules, and keep those of unchanged modules for the next run."""

from __future__ import annotations

import contextlib
import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..core import files as disk
from ..core.codec import digest
from ..engine.pages import Page, collect
from ..engine.registry import Registry
from ..library.libraries import Libraries
from ..library.pytest_project import runner_of
from ..model.settings import CHECKS, Settings
from ..readers.modules import Module, list_docstrings
from .site import Site


@dataclass(frozen=True)
class ReadModule:
    """A module's page, with the digests that tell whether the page can be reused."""

    page: Page
    #: The file and the first line of each of its docstrings.
    docstrings: tuple[tuple[str, int], ...]
    #: Digests of its source, and of all else that its page was made from.
    source: str
    inputs: str
    is_worth_importing: bool


def read_modules(
    files: Mapping[str, Path],
    site: Site,
    libraries: Libraries,
    checks: Registry,
    settings: Settings,
) -> list[ReadModule]:
    """Return the modules, which are given by their names as pages."""
    if not files:
        return []
    store = site.work / "state" / f"modules-{digest(libraries.settings.cache_dir)[:8]}.pickle"
    conditions = digest(
        checks.digest(),
        [getattr(settings, name) for name in (*CHECKS, "history")],
        repr(runner_of(settings.runner, settings.confdir)),
    )
    stored = _load(store, conditions)
    modules = {name: Module(name, file, site.root) for name, file in files.items()}
    sources = {name: digest(str(module.file), module.text) for name, module in modules.items()}
    known = {
        name: old for name in modules if (old := stored.get(name)) and old.source == sources[name]
    }
    is_worth_importing = {}
    for name, module in modules.items():
        is_worth_importing[name] = (known.get(name) or module.source).is_worth_importing
        if is_worth_importing[name] and name not in known:
            library = libraries.of(module.location.top)  # Its import goes on while we parse.
            if settings.check_examples and settings.run and ">>>" in module.text:
                library.expect_examples_of(module.location.name)
    listings = list_docstrings(
        [module for name, module in modules.items() if is_worth_importing[name]], libraries
    )
    read = {}
    for name, module in modules.items():
        listing, is_named = listings.get(name), module.file not in site.found
        folder = module.folder_in_use(libraries) if listing else None
        inputs = digest(listing, str(folder), is_named)
        if name in known and known[name].inputs == inputs:
            read[name] = known[name]
            continue
        document = module.document(listing, libraries, is_named)
        places = tuple(
            (docstring.place.path, docstring.place.line) for docstring in document.docstrings
        )
        read[name] = ReadModule(
            collect(document, checks, settings),
            places,
            sources[name],
            inputs,
            is_worth_importing[name],
        )
    if any(module is not stored.get(name) for name, module in read.items()):
        with contextlib.suppress(OSError):  # Then the next run only reads them again.
            disk.write(store, pickle.dumps(conditions) + pickle.dumps(stored | read))
    return list(read.values())


def _load(store: Path, conditions: str) -> dict[str, ReadModule]:
    """Return the modules that were read under these conditions. A damaged file has none."""
    with contextlib.suppress(Exception), store.open("rb") as file:
        if pickle.load(file) == conditions:
            return dict(pickle.load(file))
    return {}
