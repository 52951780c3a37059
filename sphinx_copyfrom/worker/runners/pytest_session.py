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
from ..dependencies.tracing import runner_at_work
from ..protocol.jobs import Job, Raised
from ..protocol.run import PytestFile, Run, RunnerFailed
from ..scratch import Events
from .doctest_items import DoctestHarness, Doctests
from .harness import Harness, why_skipped
from .sybil_items import SybilHarness

#: Nothing is written in the project, and what examples print stays ours to capture.
_OURS = ("-o", "addopts=", "-q", "--no-header", "--capture=no", "--assert=plain")


def harness_for(task: Run, names: dict[str, Any], job: Job, events: Events) -> Harness:
    assert task.pytest
    try:
        with runner_at_work():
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
    """Pytest takes any text file that it is given by name, which the project's own run may not."""
    patterns = getattr(item.config.option, "doctestglob", ())
    is_wanted = not file.page or any(map(item.path.match, patterns))
    return type(item).__name__ == "DoctestItem" and is_wanted


def _summary(error: BaseException) -> Raised:
    if name := getattr(error, "argname", ""):
        return Raised(f"fixture '{name}' not found\n")
    # Pytest wraps what a conftest.py raises.
    return errors.summary(getattr(error, "cause", None) or error)


class _Collecting:
    """A plugin that heads for one file, and keeps what collecting raises."""

    def __init__(self) -> None:
        self.raised: list[BaseException] = []
        self.way: set[Path] = set()

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """Else pytest would weigh every neighbour in each folder on the way."""
        return None if collection_path in self.way else True

    def pytest_exception_interact(self, call: Any) -> None:
        self.raised.append(call.excinfo.value)

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            reason = report.longrepr[-1].removeprefix("Skipped: ")
            self.raised.append(sys.modules["pytest"].skip.Exception(reason))


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """What plugins and ``conftest.py`` print is nothing that an example has written."""
    with contextlib.redirect_stdout(io.StringIO()):
        yield


def _module_of(file: PytestFile) -> ModuleType:
    """A compiled one is no file for pytest, and goes with its package."""
    module = importlib.import_module(file.module)
    is_compiled = not str(module.__file__).endswith(".py") and "." in file.module
    return sys.modules[file.module.rpartition(".")[0]] if is_compiled else module


def _path_of(file: PytestFile) -> Path:
    return Path(file.root, file.page or str(_module_of(file).__file__))


# This and `collect` are also called before the fork, once for all the jobs that need the same.
@functools.cache
@_quietly()
def start(file: PytestFile) -> tuple[Any, _Collecting]:
    pytest, root, plugin = importlib.import_module("pytest"), Path(file.root), _Collecting()
    arguments = [*_OURS, "-o", f"cache_dir={Path.cwd() / '.pytest'}", f"--rootdir={root}"]
    arguments += ["-c", str(root / file.settings) if file.settings else os.devnull]
    arguments += [f"--confcutdir={root}", *(a.replace("{root}", file.root) for a in file.arguments)]
    # pytest.main would undo all this before it returned, and there is no public half of it.
    prepare = importlib.import_module("_pytest.config")._prepareconfig
    config = prepare([*arguments, str(_path_of(file))], [plugin])
    config._do_configure()
    importlib.import_module("doctest")  # Else collecting would, for each file.
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    _restore_thread_pools()
    return session, plugin


def _restore_thread_pools() -> None:
    """A ``conftest.py`` may give them every core, for which the other examples would then spin."""
    if pools := sys.modules.get("threadpoolctl"):
        with contextlib.suppress(Exception):
            pools.threadpool_limits(int(os.environ["OMP_NUM_THREADS"]))


@functools.cache
@_quietly()
def collect(file: PytestFile) -> tuple[list[Any], Doctests] | None:
    """Sybil's items, and doctest's. None if pytest ignores the file."""
    (session, plugin), path, items = start(file.starting_place), _path_of(file), []
    plugin.way = {each for own in (path, path.resolve()) for each in (own, *own.parents)}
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
    """Doctest finds no docstring of a compiled or wrapped object, and they need an item too."""
    names, spare = vars(_module_of(file)) if file.module else {}, {"spare": ">>> pass"}
    names.setdefault("__test__", spare)
    try:
        yield
    finally:
        if names.get("__test__") is spare:
            del names["__test__"]


def _is_ignored(path: Path, session: Any) -> bool:
    """Pytest does not ask this of a file that it is given by name."""
    config = session.config
    # An installed copy may lie in the project's own virtual environment, which pytest leaves out.
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    folders = [
        each
        for each in path.parents
        if (each / "__init__.py").exists() or (config.rootpath in each.parents and not is_installed)
    ]
    # Doctestplus answers no, and notes the path in a list of its own.
    noted = getattr(config.pluginmanager.get_plugin("doctestplus"), "_ignore_paths", ())
    return any(
        session.gethookproxy(each.parent).pytest_ignore_collect(collection_path=each, config=config)
        or each in noted
        for each in (*reversed(folders), path)
    )
