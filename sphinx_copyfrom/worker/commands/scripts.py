"""List the commands that the library's distribution installs."""

from __future__ import annotations

from importlib import metadata

from ..protocol.commands import FindScripts, Scripts
from ..protocol.jobs import Job
from ..scratch import Events, Scratch


def perform(task: FindScripts, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit the commands whose entry points are in the library."""
    groups = ("console_scripts", "gui_scripts")
    points = (point for group in groups for point in metadata.entry_points(group=group))
    own = (point for point in points if point.module.partition(".")[0] == job.library)
    events.emit(Scripts(tuple((point.name, point.value) for point in own)))
