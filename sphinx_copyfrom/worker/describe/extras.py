"""List the extras that the library's distribution declares."""

from __future__ import annotations

import re
from importlib import metadata

from ..protocol.jobs import Job
from ..protocol.names import DeclaredExtras, FindExtras
from ..scratch import Events, Scratch


def perform(task: FindExtras, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit the distribution's extras, and whether it is the one that provides the library."""
    try:
        distribution = metadata.distribution(task.distribution)
    except metadata.PackageNotFoundError:
        events.emit(DeclaredExtras(False))
        return
    # An editable install lists none of the package's files.
    listed = "\n".join(distribution.read_text(name) or "" for name in ("top_level.txt", "RECORD"))
    provides_library = re.sub(
        r"[-.]", "_", task.distribution
    ).lower() == job.library.lower() or bool(
        re.search(rf"^{job.library}(?:/|\.py,|$)", listed, re.MULTILINE)
    )
    events.emit(
        DeclaredExtras(provides_library, tuple(distribution.metadata.get_all("Provides-Extra", ())))
    )
