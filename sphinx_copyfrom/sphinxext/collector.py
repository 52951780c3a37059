"""Keep Python's garbage collector from searching what lives until the build ends, over and over.

Our requests and results make it search more often, and through more. That was a tenth of a large
site's rebuild, and no search of the environment or of the results would free much.
"""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator

from sphinx.application import Sphinx

#: New objects between two searches while checking, which bounds the garbage that can wait.
_PATIENCE = 100_000


def pause_for_loading(app: Sphinx, config: object) -> None:
    """Between this event and the next, Sphinx only makes the builder and loads the environment."""

    def resume(app: Sphinx) -> None:
        gc.freeze()
        gc.enable()

    if gc.isenabled():
        gc.disable()
        app.connect("builder-inited", resume, priority=0)
        app.connect("build-finished", lambda app, exception: gc.unfreeze(), priority=999)


@contextlib.contextmanager
def seldom() -> Iterator[None]:
    first, *others = gc.get_threshold()
    gc.set_threshold(first and max(first, _PATIENCE), *others)
    try:
        yield
    finally:
        gc.set_threshold(first, *others)
