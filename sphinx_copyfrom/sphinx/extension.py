"""The Sphinx layer. Reading records requests, one step checks them, writing fills them in."""

from __future__ import annotations

from typing import Any

from sphinx.application import Sphinx

from ..checks import built_in
from ..engine.check import Check
from ..engine.registry import Registry
from ..model.settings import defaults
from . import assets, boxes, build, fill, outdated, preview, records, settings
from .builder import CheckBuilder
from .read import skip
from .state import registries


def add_check(app: Sphinx, check: Check[Any, Any]) -> None:
    registries[app].add(check)
    check.setup(app)


def register(app: Sphinx) -> None:
    for name, default in defaults().items():
        # With Any and a computed default, Sphinx leaves values and -D for us to validate.
        rebuild: Any = "env" if name in settings.READ_WITH_PAGES else ""
        app.add_config_value(name, lambda _, value=default: value, rebuild, types=Any)
    app.add_builder(CheckBuilder)
    app.connect("config-inited", settings.validate, priority=700)

    # Reading touches no library, so it can be parallel and need not be redone when one changes.
    registries[app] = Registry()
    for check in built_in():
        add_check(app, check)
    app.add_directive("copyfrom-skip", skip.CopyfromSkip)
    app.connect("doctree-read", skip.mark_covered, priority=100)
    app.connect("config-inited", records.listen_to_autodoc)
    app.connect("source-read", records.keep_source, priority=900)
    app.connect("doctree-read", records.record, priority=900)
    app.connect("env-purge-doc", records.purge)
    app.connect("env-purge-doc", outdated.purge)
    app.connect("env-merge-info", records.merge)

    # Checking. The libraries start up while pages are still being read.
    app.connect("env-get-outdated", build.begin)
    app.connect("doctree-read", build.look_ahead, priority=901)
    app.connect("env-merge-info", build.look_ahead_of_merged, priority=901)
    app.connect("env-updated", build.check_all, priority=900)

    # Writing.
    app.add_post_transform(boxes.DrawBoxes)
    app.add_post_transform(fill.FillPlaceholders)
    app.connect("warn-missing-reference", fill.allow_unresolved)
    app.connect("doctree-resolved", preview.add_banner)
    app.connect("doctree-resolved", build.note_written)
    app.connect("write-started", assets.copy)
    app.connect("html-page-context", assets.link)
    app.connect("html-page-context", preview.add_bar)
    app.connect("build-finished", build.finish)
