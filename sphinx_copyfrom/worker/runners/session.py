"""Start the project's pytest session, and join it as a plug-in.

Pytest reads its own settings and loads its own plug-ins. The worker then does all its work, forks
included, inside the session's run loop.
"""

from __future__ import annotations

import contextlib
import os
import sys
import traceback
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import pytest

from ..dependencies import places
from ..protocol.jobs import PytestSession

#: With these arguments pytest writes nothing in the project, leaves the capturing to the worker,
#: and starts without the plug-ins that only the project's tests need.
_ARGUMENTS = (
    *("--capture=no", "--assert=plain", "-W", "ignore::pytest.PytestConfigWarning"),
    *("-o", "strict_config=false", "-o", "required_plugins=", "-o", "log_file="),
)
#: The options that would report, rewrite files, stop early or start other processes, by the name
#: under which pytest stores them, and the values that turn them off.
_TURNED_OFF: dict[str, object] = {
    **dict.fromkeys(("usepdb", "trace", "collectonly", "lf", "stepwise", "strict_config"), False),
    **dict.fromkeys(("xmlpath", "basetemp", "pastebin", "log_file", "htmlpath", "report_log")),
    **dict.fromkeys(("numprocesses", "doctest_plus_generate_diff", "durations")),
    "verbose": -2,
    "maxfail": 0,
    "dist": "no",
    "tx": [],
    "cov_source": [],
    "collection_strategy": "None",  # scipy-doctest then collects a docstring where it is written.
}
#: The options that hold paths relative to the folder in which the project runs pytest.
_PATH_OPTIONS = ("ignore", "ignore_glob")

_sessions: list[pytest.Session] = []


def current() -> pytest.Session:
    """Return the session inside which this process runs."""
    return _sessions[-1]


def run(project: PytestSession, work: Callable[[], None]) -> None:
    """Call ``work`` inside the project's session. Raise the error that keeps it from starting."""
    root, start = Path(project.root), _start_of(project)
    arguments = [*_ARGUMENTS, "-o", f"cache_dir={Path.cwd() / '.pytest'}", f"--rootdir={root}"]
    if root not in (start, *start.parents) or "site-packages" in start.parts:
        # From an installed copy of the package, pytest would not find the project's settings.
        arguments += ["-c", str(root / project.settings) if project.settings else os.devnull]
        arguments.append(f"--confcutdir={root}")
    plugin = _SessionPlugin(project, work)
    status = pytest.main([*arguments, *project.arguments, str(start)], plugins=[plugin])
    if not _sessions:
        raise plugin.errors[0] if plugin.errors else RuntimeError(f"pytest exits with {status!r}")


def finish() -> None:
    """Call the hooks with which pytest ends a session, from a thread that is not the session's."""
    config = current().config
    with contextlib.suppress(Exception):
        config.hook.pytest_sessionfinish(session=current(), exitstatus=0)
    with contextlib.suppress(Exception):
        config.hook.pytest_unconfigure(config=config)


def _start_of(project: PytestSession) -> Path:
    """Return the path to give pytest, which loads each ``conftest.py`` from the root down to it."""
    root = Path(project.root)
    if homes := places.homes(project.package) if project.package else None:
        candidates = [Path(homes[0], "__init__.py"), Path(homes[0])]
    else:
        candidates = [root / project.folder / "conftest.py", root / project.settings]
    return next(filter(Path.exists, candidates), root)


class _SessionPlugin:
    """Adjusts the options, keeps the errors of starting, and takes over the run loop."""

    def __init__(self, project: PytestSession, work: Callable[[], None]) -> None:
        self._project, self._work = project, work
        self.errors: list[BaseException] = []

    def _keep_error(self, outcome: Any) -> None:
        if outcome.excinfo:
            self.errors.append(outcome.excinfo[1])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_parse(self) -> Generator[None, Any, None]:
        self._keep_error((yield))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config, parser: pytest.Parser, args: list[str]
    ) -> Generator[None, Any, None]:
        """Drop the options of plug-ins that are not installed, such as ``--cov``."""
        _turn_off(early_config.known_args_namespace)
        yield
        unknown = set(parser.parse_known_and_unknown_args(args)[1]) - set(self._project.arguments)
        args[:] = [argument for argument in args if argument not in unknown]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        _turn_off(config.option)
        for name in _PATH_OPTIONS:
            paths = getattr(config.option, name) or ()
            setattr(config.option, name, [os.path.join(self._project.root, p) for p in paths])
        self._keep_error((yield))

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        self.errors.append(excinfo.value)
        return True

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.errors.append(excinfo.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> bool:
        """Collect nothing yet: each fork collects the files that its jobs need."""
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        _sessions.append(session)
        _restore_thread_pools()
        try:
            self._work()
        except BaseException:  # Pytest would take this for a fault of the project's set-up.
            traceback.print_exc()
            os._exit(1)
        return True


def _turn_off(options: Any) -> None:
    vars(options).update((name, _TURNED_OFF[name]) for name in _TURNED_OFF.keys() & vars(options))


def _restore_thread_pools() -> None:
    """Restore the limit on thread pools, which a ``conftest.py`` may have raised.

    With a thread on every core, examples that run in parallel would spin waiting for each other.
    """
    if pools := sys.modules.get("threadpoolctl"):
        with contextlib.suppress(Exception):
            pools.threadpool_limits(int(os.environ["OMP_NUM_THREADS"]))
