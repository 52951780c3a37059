"""Have the project's pytest collect one file, with its settings, plugins and ``conftest.py``."""

from __future__ import annotations

import contextlib
import functools
import importlib
import io
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from .. import errors
from ..dependencies.tracing import in_test_runner
from ..protocol.jobs import Job, Raised
from ..protocol.run import PytestFile, Run, RunnerFailed
from ..scratch import Events
from .doctest_items import DoctestHarness, Doctests
from .harness import Harness, why_skipped
from .sybil_items import SybilHarness

#: With these options pytest writes nothing in the project, and leaves the capturing to the worker.
_OPTIONS = ("-o", "addopts=", "-q", "--no-header", "--capture=no", "--assert=plain")


def harness_for(task: Run, names: dict[str, Any], job: Job, events: Events) -> Harness:
    """Return the harness for what pytest collects from the task's file.

    If the set-up fails, emit ``RunnerFailed`` and return a plain harness.
    """
    assert task.pytest
    try:
        with in_test_runner():
            collected = collect(replace(task.pytest, left_out=()))
        if collected is None:
            return Harness(task, names, "the project's pytest ignores its file")
        regions, doctests = collected
        if regions:
            return SybilHarness(task, names, regions, job, events)
        if doctests.items:
            return DoctestHarness(task, names, doctests, job, events)
    except BaseException as error:
        raised = _summary(error)
        if skip := why_skipped(raised):
            return Harness(task, names, skip)
        events.emit(RunnerFailed(raised))
    return Harness(task, names)


def _is_doctest(item: Any, file: PytestFile) -> bool:
    """Return whether the item is a doctest that the project's own run of pytest would collect.

    Pytest collects any text file that is named on its command line, whatever ``--doctest-glob``
    says.
    """
    patterns = getattr(item.config.option, "doctestglob", ())
    is_wanted = not file.page or any(map(item.path.match, patterns))
    return type(item).__name__ == "DoctestItem" and is_wanted


def _summary(error: BaseException) -> Raised:
    if name := getattr(error, "argname", ""):
        return Raised(f"fixture '{name}' not found\n")
    # Pytest wraps what a conftest.py raises.
    return errors.summary(getattr(error, "cause", None) or error)


class _CollectionPlugin:
    """A pytest plugin that limits collection to one file, and keeps the errors of collecting."""

    def __init__(self) -> None:
        self.raised: list[BaseException] = []
        self.wanted_paths: set[Path] = set()

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Ignore all but the file and its parents, or pytest would examine every sibling."""
        return None if collection_path in self.wanted_paths else True

    def pytest_exception_interact(self, call: Any) -> None:
        self.raised.append(call.excinfo.value)

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            reason = report.longrepr[-1].removeprefix("Skipped: ")
            self.raised.append(sys.modules["pytest"].skip.Exception(reason))


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Discard what plugins and ``conftest.py`` print, which is not an example's output."""
    with contextlib.redirect_stdout(io.StringIO()):
        yield


def _module_of(file: PytestFile) -> ModuleType:
    """Import the file's module, or its package if it is compiled and so no file for pytest."""
    module = importlib.import_module(file.module)
    is_compiled = not str(module.__file__).endswith(".py") and "." in file.module
    return sys.modules[file.module.rpartition(".")[0]] if is_compiled else module


def _path_of(file: PytestFile) -> Path:
    return Path(file.root, file.page or str(_module_of(file).__file__))


# This and `collect` are also called before the fork, once for all the jobs that need the same.
@functools.cache
@_quietly()
def start(file: PytestFile) -> tuple[Any, _CollectionPlugin]:
    """Configure pytest and start a session. Return the session and the collection plugin."""
    pytest = importlib.import_module("pytest")
    root = Path(file.root)
    plugin = _CollectionPlugin()
    arguments = [*_OPTIONS, "-o", f"cache_dir={Path.cwd() / '.pytest'}", f"--rootdir={root}"]
    arguments += ["-c", str(root / file.settings) if file.settings else os.devnull]
    arguments += [f"--confcutdir={root}", *(a.replace("{root}", file.root) for a in file.arguments)]
    # `pytest.main` would undo the configuration before it returned, and no public API does only the
    # first half.
    prepare = importlib.import_module("_pytest.config")._prepareconfig
    config = prepare([*arguments, str(_path_of(file))], [plugin])
    config._do_configure()
    importlib.import_module("doctest")  # Import it once here, or each file's collection would.
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    _restore_thread_pools()
    return session, plugin


def _restore_thread_pools() -> None:
    """Restore the limit on thread pools, which a ``conftest.py`` may have raised.

    With a thread on every core, examples that run in parallel would spin waiting for each other.
    """
    if pools := sys.modules.get("threadpoolctl"):
        with contextlib.suppress(Exception):
            pools.threadpool_limits(int(os.environ["OMP_NUM_THREADS"]))


@functools.cache
@_quietly()
def collect(file: PytestFile) -> tuple[list[Any], Doctests] | None:
    """Return the file's Sybil items and doctest items, or None if pytest ignores the file."""
    (session, plugin) = start(file.collection_root)
    path = _path_of(file)
    items = []
    plugin.wanted_paths = {
        place for variant in (path, path.resolve()) for place in (variant, *variant.parents)
    }
    # Pytest complains of a file that no plugin takes.
    with _with_a_doctest(file), contextlib.suppress(sys.modules["pytest"].UsageError):
        items = list(session.perform_collect([str(path)]))
    if _is_ignored(path, session):  # Collecting may have loaded a conftest.py that says so.
        return None
    if plugin.raised:
        raise plugin.raised[0]
    regions = [item for item in items if type(item).__name__ == "SybilItem"]
    return regions, Doctests([item for item in items if _is_doctest(item, file)])


@contextlib.contextmanager
def _with_a_doctest(file: PytestFile) -> Iterator[None]:
    """Give the module a dummy doctest in this context, so that pytest makes at least one item.

    Doctest finds no docstring of a compiled or wrapped object, but its examples need fixtures too.
    """
    names, dummy = vars(_module_of(file)) if file.module else {}, {"spare": ">>> pass"}
    names.setdefault("__test__", dummy)
    try:
        yield
    finally:
        if names.get("__test__") is dummy:
            del names["__test__"]


def _is_ignored(path: Path, session: Any) -> bool:
    """Return whether the project's configuration excludes the file or a folder above it.

    Pytest does not check this for a file that is named on its command line.
    """
    config = session.config
    # An installed copy may lie in the project's own virtual environment, which pytest leaves out.
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    folders = [
        place
        for place in path.parents
        if (place / "__init__.py").exists()
        or (config.rootpath in place.parents and not is_installed)
    ]
    # Doctestplus's hook ignores nothing, and adds the path to a private list instead.
    ignored_by_doctestplus = getattr(
        config.pluginmanager.get_plugin("doctestplus"), "_ignore_paths", ()
    )
    return any(
        session.gethookproxy(place.parent).pytest_ignore_collect(
            collection_path=place, config=config
        )
        or place in ignored_by_doctestplus
        for place in (*reversed(folders), path)
    )
