"""Connect the extension to Sphinx's events. Read it as the table of contents of this folder.

Reading makes a document of each page and keeps its requests. One step then checks them all, and
writing fills the results in.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Set
from typing import Any

from sphinx.application import Sphinx
from sphinx.builders.dummy import DummyBuilder
from sphinx.errors import ConfigError

from ..checks import built_in
from ..model.settings import defaults
from ..plugins import Plugin, PluginError, installed_plugins
from . import assets, boxes, build, fill, outdated, preview, records, settings
from .directive import NotedDirective
from .markers.directive import CopyFrom, MarkerRenderer
from .markers.lines import ExpandMarkers
from .read import docstrings, doctest, document, parameter_lists, signatures, skip, sources
from .state import Renderer, extension_of


def register(app: Sphinx) -> None:
    register_reading(app)
    app.connect("doctree-read", document.record, priority=900)
    app.connect("env-purge-doc", records.purge)
    app.connect("env-purge-doc", outdated.purge)
    app.connect("env-merge-info", records.merge)

    # Checking. The libraries start, and examples begin to run, while pages are still being read.
    app.connect("env-get-outdated", build.begin)
    app.connect("env-before-read-docs", build.look_for_markers)
    app.connect("doctree-read", build.look_ahead, priority=901)
    app.connect("env-merge-info", build.look_ahead_of_merged, priority=901)
    app.connect("env-updated", build.check_all, priority=900)

    # Writing.
    add_renderer(app, MarkerRenderer())
    app.add_post_transform(boxes.DrawBoxes)
    app.add_post_transform(fill.FillPlaceholders)
    app.connect("warn-missing-reference", fill.allow_unresolved)
    app.connect("doctree-resolved", preview.add_banner)
    app.connect("doctree-resolved", build.note_written)
    app.connect("write-started", assets.copy)
    app.connect("html-page-context", assets.link)
    app.connect("html-page-context", preview.add_bar)
    app.connect("build-finished", build.finish)


def register_reading(app: Sphinx) -> None:
    """Register the settings, the plug-ins, and all that is needed to make a document of a page."""
    for name, default in defaults().items():
        # With Any and a computed default, Sphinx leaves values and -D for us to validate.
        rebuild: Any = "env" if name in settings.READ_WITH_PAGES else ""
        app.add_config_value(name, lambda _, value=default: value, rebuild, types=Any)
    app.add_builder(CheckBuilder)
    app.connect("config-inited", settings.apply_defaults, priority=600)
    app.connect("config-inited", settings.validate, priority=700)
    app.connect("builder-inited", settings.begin_reading, priority=0)
    try:
        for plugin in (Plugin(built_in()), *installed_plugins()):
            add_plugin(app, plugin)
    except PluginError as error:
        raise ConfigError(str(error)) from None

    app.add_directive("copy-from", CopyFrom)
    app.add_transform(ExpandMarkers)
    app.add_directive("copyfrom-skip", skip.CopyfromSkip)
    app.connect("doctree-read", skip.mark_covered, priority=100)
    app.connect("source-read", sources.keep_text, priority=900)
    app.connect("config-inited", docstrings.listen)
    app.connect("builder-inited", doctest.watch_directives)
    app.connect("object-description-transform", parameter_lists.note_fields)
    app.add_transform(signatures.ReadSignatures)


def add_plugin(app: Sphinx, plugin: Plugin) -> None:
    """Register a plug-in's checks and directives, and run its own Sphinx set-up."""
    extension_of(app).plugins.append(plugin)
    for check in plugin.checks:
        extension_of(app).checks.add(check)
        for name in check.directives:
            app.add_directive(name, NotedDirective)
    if plugin.sphinx_setup:
        pkgutil.resolve_name(plugin.sphinx_setup)(app)


def add_renderer(app: Sphinx, renderer: Renderer) -> None:
    extension_of(app).renderers.update(dict.fromkeys(renderer.request_types, renderer))


class CheckBuilder(DummyBuilder):
    """The builder of ``-b copyfrom``, which checks everything and writes only the report."""

    name = "copyfrom"
    epilog = ""

    def get_outdated_docs(self) -> set[str]:
        return set()

    def write_documents(self, docnames: Set[str]) -> None:
        pass
