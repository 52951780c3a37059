"""Run a job on the user's terminal, for a debugger."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from dataclasses import dataclass, replace

from ..worker.protocol import wire
from ..worker.protocol.jobs import Job
from ..worker.scratch import Scratch, remove


@dataclass(frozen=True)
class ForegroundRun:
    """All that is needed to run a job after its build has ended. It can be pickled."""

    command: tuple[str, ...]
    variables: dict[str, str]
    job: Job

    @property
    def fails(self) -> bool:
        return self.job.debugged_step is not None and self.job.debugged_step >= 0

    def start(self) -> None:
        """Run the job with no limit on its time, and wait until it has ended."""
        folder = os.path.realpath(tempfile.mkdtemp(prefix="copyfrom-"))
        # Ctrl-C is for the example, which pdb may be running.
        handler = signal.signal(signal.SIGINT, lambda *arguments: None)
        try:
            Scratch(folder).create()
            with open(job_file := os.path.join(folder, "job"), "wb") as file:
                file.write(wire.dump(replace(self.job, folder=folder)))
            subprocess.run([*self.command, job_file], env=self.variables, check=False)
        finally:
            signal.signal(signal.SIGINT, handler)
            remove(folder)
