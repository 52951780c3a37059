"""PaddlePaddle's defaults and page formats. List this extension in place of the plain one."""

from __future__ import annotations

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.typing import ExtensionMetadata

from .. import __version__
from ..sphinx import settings
from ..sphinx.extension import add_check
from . import index_page, mapping_page, markdown
from .aliases import Aliases
from .defaults import with_defaults
from .missing import MissingApis

__all__ = ["setup"]


def _apply_defaults(app: Sphinx, config: Config) -> None:
    given = {name: getattr(config, name, value) for name, value in settings.given(config).items()}
    for name, value in with_defaults(given).items():
        if value is not given.get(name):
            config[name] = value


def setup(app: Sphinx) -> ExtensionMetadata:
    app.setup_extension("sphinx_copyfrom")
    app.connect("config-inited", _apply_defaults, priority=600)
    app.connect("source-read", markdown.keep_text, priority=1)
    add_check(app, Aliases())
    add_check(app, MissingApis())
    app.connect("doctree-read", mapping_page.read, priority=400)  # Before code is looked for.
    app.connect("doctree-read", index_page.read)
    app.add_post_transform(index_page.ExpandRows)
    return {
        "version": __version__,
        "parallel_read_safe": True,
        "parallel_write_safe": True,
    }
