"""PaddlePaddle's defaults and page formats. List this extension in place of the plain one."""

from __future__ import annotations

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.typing import ExtensionMetadata

from .. import __version__
from ..sphinxext import settings
from . import index_page, mapping_page
from .defaults import with_defaults

__all__ = ["setup"]


def _apply_defaults(app: Sphinx, config: Config) -> None:
    given = {name: getattr(config, name, value) for name, value in settings.given(config).items()}
    for name, value in with_defaults(given).items():
        if value is not given.get(name):
            config[name] = value


def setup(app: Sphinx) -> ExtensionMetadata:
    app.setup_extension("sphinx_copyfrom")
    app.connect("config-inited", _apply_defaults, priority=600)
    app.connect("doctree-read", mapping_page.read)
    app.connect("doctree-read", index_page.read)
    app.add_post_transform(index_page.ExpandRows)
    return {
        "version": __version__,
        "parallel_read_safe": True,
        "parallel_write_safe": True,
    }
