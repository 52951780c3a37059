"""Do one job in a process that has imported the library and will then be thrown away."""

from __future__ import annotations

from typing import Any

from . import describe, execute, imports, network
from .scratch import Events, Scratch


def perform(job: dict[str, Any], scratch: Scratch, events: Events) -> None:
    events.emit(imported=imports.sought())
    if job["op"] == "describe":
        describe.describe_all(job, events)
    else:
        if not job["network"]:
            network.forbid(events)
        execute.run(job, scratch, events)
    events.emit(done=imports.sought() + imports.found_off_the_path(scratch.path))
