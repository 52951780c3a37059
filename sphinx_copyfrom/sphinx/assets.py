"""Add our style sheet and script to the HTML pages that need them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.builders import Builder

from ..core.text import Phrase
from . import records
from .state import extension_of

_STATIC = Path(__file__).with_name("static")
_WORDS = {
    "filter": Phrase("Filter by name", "按名称筛选"),
    "all": Phrase("All categories", "全部分类"),
    "category": Phrase("Category", "映射关系分类"),
}


def writes_html(builder: Builder) -> bool:
    return getattr(builder, "out_suffix", "") != "" and builder.format == "html"


def _needed(app: Sphinx, docnames: list[str]) -> set[str]:
    read, renderers = records.of(app.env), extension_of(app).renderers
    return {
        asset
        for name in docnames
        if name in read
        for request in read[name].page.requests
        if (renderer := renderers.get(type(request)))
        for asset in renderer.assets(request)
    }


def copy(app: Sphinx, builder: Builder) -> None:
    """Copy the assets into the output folder, if some page needs them."""
    if writes_html(builder) and _needed(app, list(records.of(app.env))):
        for file in _STATIC.iterdir():
            if file.suffix == ".css" or builder.name != "epub":
                target = Path(builder.outdir, "_static", file.name)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(file.read_bytes())


def link(app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: object) -> None:
    """Link the assets that a page needs into that page."""
    needed = _needed(app, list(records.of(app.env)) if app.builder.name == "singlehtml" else [name])
    for asset in sorted(needed):
        if asset.endswith(".css"):
            app.add_css_file(asset)
        elif app.builder.name != "epub":
            words = {f"data-{k}": v.in_language(app.config.language) for k, v in _WORDS.items()}
            app.add_js_file(asset, loading_method="defer", priority=500, **words)
