"""The Sphinx layer. Reading records requests, one step checks them, writing fills them in."""

from __future__ import annotations

from typing import Any

from sphinx.application import Sphinx

from ..config import defaults
from . import api_pages, assets, build, fill, pages, preview, settings
from .builder import CheckBuilder
from .copy_from import CopyFrom
from .mapping_directives import ApiConversion, ApiMapping, ApiMappingIndex
from .markers import ExpandMarkers


def register(app: Sphinx) -> None:
    for name, default in defaults().items():
        # With Any and a computed default, Sphinx leaves values and -D for us to validate.
        rebuild: Any = "env" if name == "copyfrom_check_signatures" else ""
        app.add_config_value(name, lambda _, value=default: value, rebuild, types=Any)
    app.add_builder(CheckBuilder)
    app.connect("config-inited", settings.validate, priority=700)

    # Reading touches no library, so it can be parallel and need not be redone when one changes.
    app.add_directive("copy-from", CopyFrom)
    app.add_directive("api-mapping", ApiMapping)
    app.add_directive("api-conversion", ApiConversion)
    app.add_directive("api-mapping-index", ApiMappingIndex)
    app.add_transform(ExpandMarkers)
    app.connect("source-read", pages.keep_source, priority=900)
    app.connect("object-description-transform", api_pages.note_fields)
    app.connect("doctree-read", api_pages.request_signatures)
    app.connect("doctree-read", pages.record, priority=900)
    app.connect("env-purge-doc", pages.purge)
    app.connect("env-merge-info", pages.merge)

    # Checking. The libraries start up while pages are still being read.
    app.connect("env-before-read-docs", build.begin)
    app.connect("doctree-read", build.look_ahead, priority=901)
    app.connect("env-merge-info", build.look_ahead_of_merged, priority=901)
    app.connect("env-updated", build.check_all, priority=900)

    # Writing.
    app.add_post_transform(preview.DrawBoxes)
    app.add_post_transform(fill.FillPlaceholders)
    app.connect("warn-missing-reference", fill.allow_unresolved)
    app.connect("doctree-resolved", preview.add_banner)
    app.connect("doctree-resolved", build.note_written)
    app.connect("write-started", assets.copy)
    app.connect("html-page-context", assets.link)
    app.connect("build-finished", build.finish)
