"""Decide how the extension that owns a cell would run it.

The extensions are MyST-NB, nbsphinx, jupyter-sphinx and IPython's own directive.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..core.pyproject import nested
from ..model.document import Cell
from .fences import front_matter

#: The directives whose content another extension would run.
CELL_DIRECTIVES = ("ipython", "code-cell", "jupyter-execute")
MYST_NB, NBSPHINX = "mystnb", "nbsphinx"
#: The language of every cell that IPython runs, so that magics are no syntax errors.
_IPYTHON = "ipython3"
#: Common kernels of other languages, for a notebook that gives only its kernel's name.
_OTHER_KERNEL = re.compile(r"(?:ir|xr|julia|bash|xcpp|xeus-cling|octave|rust|deno)(?![a-z])")


@dataclass(frozen=True)
class CellSettings:
    """The settings that apply to the cells of one page. The defaults hold outside a site."""

    #: The extension that shows the page's notebook, and the key of its metadata if that differs.
    extension: str = ""
    metadata_key: str = MYST_NB
    mode: str = ""
    is_excluded: bool = False
    allows_errors: bool = False
    #: The kernel's language, if it is known.
    language: str = ""
    #: Whether some and whether all of the cells were saved with their outputs.
    has_some_outputs: bool = False
    has_all_outputs: bool = False
    #: Whether to run the notebook even if its extension would show the saved outputs.
    is_forced: bool = False
    #: How many kernels the page has started so far.
    kernels: int = 0
    #: ``ipython_execlines``, and the patterns of ``ipython_rgxin`` and ``ipython_rgxout``.
    execlines: tuple[str, ...] = ("import numpy as np", "import matplotlib.pyplot as plt")
    prompts: tuple[str, ...] = ()

    def with_metadata(self, metadata: object) -> CellSettings:
        """Return the settings as a notebook's own metadata overrides them."""
        modes = [(self.metadata_key, "execution_mode"), (NBSPHINX, "execute")]
        errors = [
            ("execution", "allow_errors"),
            (self.metadata_key, "execution_allow_errors"),
            (NBSPHINX, "allow_errors"),
        ]
        if self.extension == NBSPHINX:
            modes, errors = modes[::-1], errors[-1:]
        mode = _first(metadata, modes, self.mode)
        language = _first(metadata, [("kernelspec", "language"), ("language_info", "name")], "")
        kernel = _first(metadata, [("kernelspec", "name")], "")
        return replace(
            self,
            mode="off" if mode is False else str(mode),  # YAML reads a bare `off` as false.
            allows_errors=bool(_first(metadata, errors, self.allows_errors)),
            language=str(language).lower() or language_of_kernel(str(kernel)),
        )

    def with_front_matter(self, text: str) -> CellSettings:
        """Return the settings as the front matter of a Markdown notebook overrides them."""
        if not (head := front_matter(text)):
            return self
        import yaml

        try:
            return self.with_metadata(yaml.safe_load("\n".join(head.split("\n")[1:-1])))
        except (yaml.YAMLError, ValueError, RecursionError):
            return replace(self, mode="unreadable")

    def cell(self, directive: str, argument: str, options: Mapping[str, str]) -> Cell:
        """Return how a directive's content, or a notebook's ``code-cell``, is to run."""
        if directive == "ipython":
            return Cell(
                _IPYTHON,
                no_run="verbatim" if "verbatim" in options else "",
                may_raise="okexcept" in options,
                may_warn="okwarning" in options,
                is_compared="doctest" in options,
                setup=self.execlines,
                prompts=self.prompts,
            )
        kernel = f"{directive} {self.kernels}"
        if directive == "jupyter-execute":
            return Cell(_lexer(self.language), kernel, may_raise="raises" in options)
        tags = re.findall(r"[\w-]+", options.get("tags", ""))
        return Cell(
            _lexer(self.language or argument.lower()),
            kernel,
            no_run=self._why_not_run() or ("skip-execution" if "skip-execution" in tags else ""),
            may_raise=self.allows_errors or "raises-exception" in tags,
        )

    def _why_not_run(self) -> str:
        if self.is_excluded or self.mode in ("off", "never"):
            return "the notebook is set not to run"
        if self.mode == "unreadable":
            return "the notebook's front matter is not valid YAML"
        is_saved = self.has_some_outputs if self.extension == NBSPHINX else self.has_all_outputs
        if self.mode == "auto" and is_saved and not self.is_forced:
            return "the site shows the notebook's saved outputs, and does not run it"
        return ""


def language_of_kernel(name: str) -> str:
    """Return a kernel's language if its name says that it is not Python, and else ""."""
    found = _OTHER_KERNEL.match(name.lower())
    return found[0] if found else ""


def loaded_file(directive: str, argument: str, options: Mapping[str, str]) -> str:
    """Return the name of the file that a cell takes its code from, or ""."""
    if directive == "code-cell":
        return options.get("load", "").strip("\"'")
    return argument if directive == "jupyter-execute" else ""


def _lexer(language: str) -> str:
    is_python = not language or language.startswith(("py", "ipython"))
    return _IPYTHON if is_python else language


def _first(metadata: object, paths: list[tuple[str, str]], default: object) -> Any:
    """Return the first value that the metadata has under one of the pairs of keys."""
    values = (nested(metadata, *path) for path in paths)
    return next((value for value in values if value is not None), default)
