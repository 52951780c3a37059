"""The settings of the site's own runners, which pages record when they are read."""

from __future__ import annotations

import os
import sys

import sphinx
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...examples.dialects.pytest import Project, project_of
from ...sphinx import records
from .model import DoctestConfig, ShownPage


def apply(app: Sphinx) -> bool:
    return "sphinx.ext.doctest" in app.extensions


def flags_by_name() -> dict[str, int]:
    # Slow to import, and only sites that have imported it come here.
    return dict(sys.modules["doctest"].OPTIONFLAGS_BY_NAME)


def current(app: Sphinx) -> DoctestConfig | None:
    if not apply(app):
        return None
    config, known = app.config, flags_by_name()
    bare_group = str(config.doctest_test_doctest_blocks or "")
    return DoctestConfig(
        setup=config.doctest_global_setup or "",
        cleanup=config.doctest_global_cleanup or "",
        flags=tuple(name for name, bit in known.items() if bit & int(config.doctest_default_flags)),
        path=tuple(_folder(entry, app) for entry in config.doctest_path),
        # Sphinx 8 takes any name for "default".
        bare_group=bare_group if sphinx.version_info >= (9,) else bare_group and "default",
        fail_fast=bool(getattr(config, "doctest_fail_fast", False)),
        conf=os.path.join(app.confdir, "conf.py"),
    )


def _folder(entry: str, app: Sphinx) -> str:
    """Sphinx takes it from where it was started, which for ``make`` is beside ``conf.py``."""
    return os.path.abspath(entry if os.path.exists(entry) else os.path.join(app.confdir, entry))


def project(app: Sphinx) -> Project | None:
    return project_of(app.config.copyfrom_runner, str(app.confdir))


def changed(app: Sphinx, env: BuildEnvironment, *changes: object) -> list[str]:
    """The pages that were read under other runners' settings. Sphinx would not read them again."""
    now = (current(app), project(app)) if app.config.copyfrom_check_examples else None
    return [
        name
        for name, page in (records.of(env).items() if now else ())
        if name in env.found_docs
        and any(isinstance(r, ShownPage) and (r.doctest, r.project) != now for r in page.requests)
    ]
