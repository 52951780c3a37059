"""PaddlePaddle's defaults and page formats. List this extension in place of the plain one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import __version__

if TYPE_CHECKING:
    from sphinx.application import Sphinx
    from sphinx.util.typing import ExtensionMetadata

__all__ = ["setup"]


def setup(app: Sphinx) -> ExtensionMetadata:
    # Imported here, so that the plug-in's defaults can be read without Sphinx.
    from ..sphinx.extension import add_plugin
    from .plugin import PLUGIN

    app.setup_extension("sphinx_copyfrom")
    add_plugin(app, PLUGIN)
    return {"version": __version__, "parallel_read_safe": True, "parallel_write_safe": True}
