"""Keep Python's garbage collector from searching the loaded environment over and over.

Our requests and results make it search more often, and through more. That was a tenth of a large
site's rebuild. The environment lives until the build ends, so no search of it would free much.
"""

from __future__ import annotations

import gc

from sphinx.application import Sphinx


def pause_for_loading(app: Sphinx, config: object) -> None:
    """Between this event and the next, Sphinx only makes the builder and loads the environment."""

    def resume(app: Sphinx) -> None:
        gc.freeze()
        gc.enable()

    if gc.isenabled():
        gc.disable()
        app.connect("builder-inited", resume, priority=0)
        app.connect("build-finished", lambda app, exception: gc.unfreeze(), priority=999)
