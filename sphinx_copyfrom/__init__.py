"""Keep Sphinx pages true to the libraries that they quote."""

from __future__ import annotations

TYPE_CHECKING = False  # Importing typing would take a fifth of the time of --help.
if TYPE_CHECKING:
    from sphinx.application import Sphinx
    from sphinx.util.typing import ExtensionMetadata

__all__ = ["__version__", "setup"]
__version__ = "0.4.0"


def setup(app: Sphinx) -> ExtensionMetadata:
    # Imported here, so that asking for the version needs no Sphinx.
    from .core.codec import package_digest
    from .sphinx.extension import register

    register(app)
    return {
        "version": __version__,
        # Requests are pickled with the environment, so other code of ours reads the pages anew.
        "env_version": int(package_digest()[:12], 16),
        "parallel_read_safe": True,
        "parallel_write_safe": True,
    }
