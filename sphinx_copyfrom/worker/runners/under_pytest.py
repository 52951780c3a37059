"""Run a job's statements with the set-up that the project's pytest gives their file."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from .. import errors
from ..containment import guard
from ..dependencies import tracing
from ..protocol.jobs import Job, Raised
from ..protocol.run import RunnerFailed
from ..scratch import Events, Scratch
from .harness import Harness, why_skipped

if TYPE_CHECKING:
    from concurrent.futures import Executor

#: The error that has kept pytest's session from starting, if one has.
_start_errors: list[BaseException] = []
#: The thread that may still undo what the set-up has done, if the set-up needs one.
_free_threads: list[Executor] = []


def in_session(
    job: Job, starting: AbstractContextManager[None], work: Callable[[], None], events: Events
) -> None:
    """Call ``work`` inside the project's pytest session, or without it if it cannot start.

    The session starts inside the context ``starting``.
    """
    assert job.pytest
    started, has_worked = contextlib.ExitStack(), False

    def work_then_finish() -> None:
        nonlocal has_worked
        has_worked = True
        started.close()
        work()
        events.close()  # The end of the session is no part of the job.
        if _free_threads and not _start_errors:
            _unrestricted(session.finish)
            os._exit(0)
        guard.current().is_lifted = True

    started.enter_context(starting)
    try:
        # These import pytest, which may be missing. They are imported once for all the forks.
        from . import collection, session, sybil_items  # noqa: F401

        session.run(job.pytest, work_then_finish)
    except BaseException as error:
        if not has_worked:
            _start_errors.append(error)
            work_then_finish()


def run(
    plain: Harness,
    statements: Callable[[Harness], None],
    job: Job,
    scratch: Scratch,
    events: Events,
) -> None:
    """Call ``statements`` once, with the harness of the file's runner or else with ``plain``.

    Only the statements are contained. The project's set-up and teardown are not.
    """
    job_guard, refusals = guard.current(), list[object]()
    on_refusal, job_guard.on_refusal = job_guard.on_refusal, refusals.append
    setting_up, has_run = contextlib.ExitStack(), False

    def contained(harness: Harness) -> None:
        nonlocal has_run
        has_run = True
        setting_up.close()
        # Only a fresh interpreter can leave the set-up uncontained, so let the build retry there.
        if refusals and scratch.is_fork:
            os._exit(1)
        job_guard.on_refusal = on_refusal
        if job_guard.has_allowed_change and not job_guard.is_enforced:
            _free_threads.append(guard.free_thread())
            harness.unrestricted = _unrestricted
        job_guard.enforce(all_threads=not _free_threads)
        statements(harness)
        job_guard.on_refusal = lambda refusal: None

    setting_up.enter_context(job_guard.lifted())
    try:
        _harness_for(plain, job, events).around(contained)
    except BaseException as error:
        if has_run:
            raise
        raised = _summary(error)
        plain.skip = why_skipped(raised)
        if not plain.skip:
            events.emit(RunnerFailed(raised))
        contained(plain)


def _unrestricted(function: Callable[[], Any]) -> None:
    """Call a function in the thread that the kernel does not restrict."""
    guard.current().is_lifted = True
    _free_threads[0].submit(function).result()


def _harness_for(plain: Harness, job: Job, events: Events) -> Harness:
    """Return the harness for what pytest collects from the task's file."""
    if _start_errors:
        raise _start_errors[0]
    from .collection import collected
    from .doctest_items import DoctestHarness
    from .sybil_items import SybilHarness

    task, names = plain.task, plain.names
    assert task.pytest
    with tracing.in_test_runner():
        found = collected(task.pytest)
    tracing.note_collected(str(found.path))
    if task.pytest.page:  # A parent may have read the page, but it is an input of this job.
        with contextlib.suppress(OSError):
            found.path.open("rb").close()
    if found.error:
        raise found.error
    if found.is_ignored:
        return Harness(task, names, "the project's pytest ignores its file")
    if found.sybil_items:
        return SybilHarness(task, names, found.sybil_items, job, events)
    if found.doctests and (match := found.doctests.match(task)):
        if match.skip:
            return Harness(task, names, match.skip)
        return DoctestHarness(task, names, match, job, events)
    return plain


def _summary(error: BaseException) -> Raised:
    if name := getattr(error, "argname", ""):
        return Raised(f"fixture '{name}' not found\n")
    # Pytest wraps what a conftest.py raises.
    return errors.summary(getattr(error, "cause", None) or error)
