"""Our style sheet and script, for the HTML pages that need them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.builders import Builder

from ..mappings.labels import word
from ..mappings.model import ConversionRequest, IndexRequest, MappingRequest
from . import pages

_STATIC = Path(__file__).with_name("static")


def writes_html(builder: Builder) -> bool:
    return getattr(builder, "out_suffix", "") != "" and builder.format == "html"


def _kinds(app: Sphinx, docnames: list[str]) -> set[type]:
    read = pages.of(app.env)
    return {
        type(request)
        for name in docnames
        if name in read
        for request in read[name].requests
        if isinstance(request, ConversionRequest | IndexRequest | MappingRequest)
    }


def copy(app: Sphinx, builder: Builder) -> None:
    if writes_html(builder) and _kinds(app, list(pages.of(app.env))):
        for file in _STATIC.iterdir():
            if file.suffix == ".css" or builder.name != "epub":
                target = Path(builder.outdir, "_static", file.name)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(file.read_bytes())


def link(app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: object) -> None:
    kinds = _kinds(app, list(pages.of(app.env)) if app.builder.name == "singlehtml" else [name])
    if kinds:
        app.add_css_file("copyfrom.css")
    if IndexRequest in kinds and app.builder.name != "epub":
        words = {
            f"data-{key}": word(key, app.config.language) for key in ("filter", "all", "category")
        }
        app.add_js_file("copyfrom.js", loading_method="defer", priority=500, **words)
