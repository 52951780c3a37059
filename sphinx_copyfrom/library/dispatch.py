"""Turn tasks into jobs, choose the process that runs each, and limit how many run at once."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ..core import limits
from ..core.folders import home_cache, relative_path
from ..core.names import without_label
from ..model.settings import Settings
from ..worker.dependencies.hashing import digest_of
from ..worker.protocol import wire
from ..worker.protocol.jobs import Ending, Job, Limits, Started, Task, Tracing
from ..worker.protocol.run import Run
from .confirmation import Repeat
from .containment import containment_for
from .interpreter import Interpreter
from .outcome import Outcome
from .private_inputs import PrivateInputs
from .processes import Processes
from .pytest_project import runner_of

#: Both are more than 23 hours from UTC, so that compiled code too sees another date.
_FAR_WEST, _FAR_EAST = "FAR+23:37", "FAR-23:37"


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Cores:
    """Limits how many runs go on at once, across all the libraries of a build."""

    def __init__(self, jobs: int) -> None:
        """Allow ``jobs`` runs at once, or if that is 0, one busy run for each usable core.

        An explicit number also counts the runs that sleep, since runs may share a device or a port.
        """
        self._is_strict = bool(jobs)
        self._free = threading.BoundedSemaphore(jobs or _usable_cores())
        self._next_in_line = threading.Lock()
        #: The number of threads that keeps the cores busy while some runs sleep.
        self.threads = jobs or 2 * _usable_cores()
        #: The pool for runs that start early. It starts no thread until it is given work.
        self.background = ThreadPoolExecutor(self.threads)

    @contextlib.contextmanager
    def hold(self) -> Iterator[Callable[[], None]]:
        """Hold a core, and yield a function to call if the run turns out to be idle."""
        with contextlib.ExitStack() as held:
            # Without the queue, the thread that has just released a core would take it again.
            with self._next_in_line:
                held.enter_context(self._free)
            yield (lambda: None) if self._is_strict else held.close


class Dispatcher:
    """Makes the jobs of one library, and runs each in a fork or a fresh interpreter.

    It is thread-safe.
    """

    def __init__(self, library: str, settings: Settings, interpreter: Interpreter) -> None:
        library_settings = settings.library(library)
        self.interpreter = interpreter
        self.forks = library_settings.isolation == "fork"
        #: How many jobs that only read the library are worth running at once.
        self.parallel_forks = (settings.jobs or _usable_cores()) if self.forks else 1
        self.limits = Limits(
            seconds=settings.timeout,
            import_seconds=max(settings.timeout, limits.IMPORT_SECONDS),
            memory_bytes=settings.memory_mb * 2**20,
            output_bytes=limits.OUTPUT_BYTES,
            log_bytes=limits.LOG_BYTES,
            value_elements=limits.VALUE_ELEMENTS,
            value_depth=limits.VALUE_DEPTH,
            docstring_characters=limits.DOCSTRING_CHARACTERS,
        )
        # A package may hold many programs that never end, and each is tried twice.
        is_timeout_raised = settings.timeout > Settings().timeout
        self.module_seconds = settings.timeout if is_timeout_raised else limits.MODULE_SECONDS
        # With a checkout to compare with, an installed library is one that is being worked on.
        self.tracing = Tracing.ALWAYS if library_settings.source else Tracing.WORKING_TREE
        if settings.rerun == "library" or not settings.run:
            self.tracing = Tracing.NEVER
        self._project = runner_of(settings.runner, settings.confdir)
        self._public = settings.public
        self._writable = tuple(map(self._relative, settings.writable))
        self._base = Job(
            Task(),
            without_label(library),
            interpreter.path,
            self.limits,
            library_settings.setup,
            containment_for(settings, interpreter),
            self.tracing,
            persistent_cache=str(home_cache() or ""),
        )
        self.processes = Processes(interpreter, self._base)

    def job(self, task: Task, seconds: float | None = None) -> Job:
        """Return the job for a task. ``seconds`` replaces the usual time limit."""
        job_limits = replace(self.limits, seconds=seconds) if seconds else self.limits
        session = task.pytest.session if isinstance(task, Run) and task.pytest else None
        return replace(self._base, task=task, limits=job_limits, pytest=session)

    def in_project_session(self, job: Job, module: str) -> Job | None:
        """Return the job inside the session of the project's pytest, if that runs the module."""
        session = self._project.session_for_module(module) if self._project else None
        return replace(job, pytest=session) if session else None

    def start_session(self, module: str) -> None:
        """Start the pytest session that runs the module's examples, if there is one."""
        if self.forks and self._project and (session := self._project.session_for_module(module)):
            with contextlib.suppress(OSError):  # The probe reports an interpreter that is broken.
                self.processes.start_server(session)

    def expect(self, task: Task) -> None:
        """Announce a task that is going to be run."""
        if isinstance(task, Run) and task.pytest:
            self.processes.expect(task.pytest)

    def key(self, job: Job, fresh: bool) -> str:
        """Return the cache key of a run, which does not depend on the folder of the project."""
        portable = replace(
            job,
            task=self._with_relative_paths(job.task),
            path=None,
            containment=replace(job.containment, writable=self._writable),
            tracing=Tracing.NEVER,
            persistent_cache="",
            pytest=None,
        )
        return digest_of(wire.dump([portable, fresh, self.forks, self._public]))

    def _relative(self, path: str) -> str:
        return relative_path(path, self.interpreter.site)

    def _with_relative_paths(self, task: Task) -> Task:
        """Return the task with its paths relative to the site."""
        if not (isinstance(task, Run) and (task.path or task.pytest or task.files)):
            return task
        if file := task.pytest:
            session = replace(file.session, root=self._relative(file.session.root))
            task = replace(task, pytest=replace(file, session=session))
        return replace(
            task,
            path=tuple(map(self._relative, task.path)),
            files=tuple((name, self._relative(original)) for name, original in task.files),
        )

    def before_import(self, task: Task) -> Outcome:
        """Run a task in an interpreter that has not imported the library."""
        job = self.job(task, self.limits.import_seconds)
        return self.processes.fresh(replace(job, library="builtins"))

    def perform(
        self, job: Job, fresh: bool = False, on_idle: Callable[[], None] = lambda: None
    ) -> Outcome:
        """Run a job in a fork if that is allowed and works, and else in a fresh interpreter."""
        if self.forks and not fresh:
            outcome = self.processes.forked(job, on_idle)
            never_imported = outcome.ending is not Ending.LOST and not outcome.first(Started)
            # A Run that fails is repeated anyway, when its failure is confirmed.
            is_too_slow = outcome.ending is Ending.TIMEOUT and isinstance(job.task, Run)
            over_a_limit = is_too_slow or outcome.ending in (Ending.MEMORY, Ending.OUTPUT)
            if outcome.finished or over_a_limit or (never_imported and not job.task.runs_code):
                return outcome
        # The fork itself may be why the job crashed or hung.
        return self.processes.fresh(job)

    def repeat(self, job: Job, how: Repeat, first: Outcome, private: PrivateInputs) -> Outcome:
        """Run a job again in a fresh interpreter. ``first`` is the outcome of its first run."""
        job = replace(job, tracing=Tracing.NEVER)  # Code can notice a tracer, as NumPy does.
        if how is Repeat.AS_IT_IS:
            return self.processes.fresh(job)
        job = replace(job, public=private.public_files(job.task, first))
        variables = private.public_variables
        if how is Repeat.ELSEWHERE:
            job = replace(job, is_disguised=True)
            variables = variables | _disguising_variables(variables)
        return self.processes.fresh(job, variables)


def _disguising_variables(variables: dict[str, str]) -> dict[str, str]:
    """Return the environment variables that make this machine look like another one."""
    is_west_of_utc = time.localtime().tm_gmtoff < 0
    return {
        "TZ": _FAR_EAST if is_west_of_utc else _FAR_WEST,
        "PYTHONHASHSEED": "1",
        "PATH": os.pathsep.join([os.devnull, variables.get("PATH", os.defpath)]),
        **dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "somebody"),
    }
