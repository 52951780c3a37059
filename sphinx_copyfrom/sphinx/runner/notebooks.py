"""Read cells in the place of the extensions that run them, and that need a kernel or pandoc."""

from __future__ import annotations

import re
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.parsers import Parser
from sphinx.util.docutils import SphinxDirective

from ...model.findings import Finding, Problem
from ...model.kinds import SYNTAX
from ...readers import cells
from ...readers.cells import CELL_DIRECTIVES, CellSettings
from ...readers.fences import split_options
from .. import records
from ..read import sources
from ..read.blocks import CELL
from ..read.document import READ_BY_PARSER
from ..state import readings

#: The key under which the page being read keeps the settings of its cells.
_SETTINGS = "copyfrom_cell_settings"
#: The value of an old name of a setting of MyST-NB that the site does not use.
_UNSET = "--unset--"


def take_over(app: Sphinx, config: Config) -> None:
    """Replace the directives and the parser of the notebook extensions with ours."""
    for name in CELL_DIRECTIVES:
        app.add_directive(name, _CellDirective, override=True)
    app.add_directive("jupyter-kernel", _KernelDirective, override=True)
    app.add_source_parser(_NotebookParser, override=True)


class _CellDirective(SphinxDirective):
    """Shows a cell as a code block.

    It parses its own options, since each extension has different ones and a cell's may be any YAML.
    """

    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        name, argument, options, body = self._parts()
        cell, source = _settings(self.env).cell(name, argument, options), {}
        if file := cells.loaded_file(name, argument, options):
            source["source"], body = self._load(file)
        code = body.strip("\n")
        node = nodes.literal_block(code, code, language=cell.language, **source)
        node[CELL] = cell
        self.set_source_info(node)
        return [node] if code else []

    def _parts(self) -> tuple[str, str, dict[str, str], str]:
        """Return the directive's name, its argument, its options and the rest of its content."""
        # Docutils takes the options for a part of the argument, and MyST for one of the content.
        argument, head = re.split(r"(?m)^(?=:)|\Z", "".join(self.arguments), maxsplit=1)
        options, body = split_options("\n".join([*head.splitlines(), *self.content]))
        return self.name.lower(), argument.strip(), options, body

    def _load(self, file: str) -> tuple[str, str]:
        """Return the path and the text of the cell's file, or report that it cannot be read."""
        path = self.env.relfn2path(file)[1]
        self.env.note_dependency(path)
        try:
            return path, Path(path).read_text("utf-8-sig")
        except (OSError, ValueError):
            place = sources.place_of(self.env, *self.get_source_info())
            message = (
                f"The cell's file {file} cannot be read.\nCorrect its name, or save it in UTF-8."
            )
            records.ask(self.env, Finding(place, place.page, Problem(SYNTAX, message, file)))
            return path, ""


class _KernelDirective(_CellDirective):
    """Starts a new kernel for the ``jupyter-execute`` directives that follow."""

    def run(self) -> list[nodes.Node]:
        settings = _settings(self.env)
        language = cells.language_of_kernel(self._parts()[1] or _default_kernel(self.config))
        settings = replace(settings, language=language, kernels=settings.kernels + 1)
        self.env.current_document[_SETTINGS] = settings
        return []


class _NotebookParser(Parser):
    """Reads a notebook into a document without running it."""

    #: MyST-NB's and nbsphinx's names for their files.
    supported = ("myst-nb", "jupyter_notebook")

    def parse(self, inputstring: str, document: nodes.document) -> None:
        env, path = document.settings.env, document["source"]
        is_notebook = path.lower().endswith(".ipynb")
        if not is_notebook and "myst_heading_anchors" in env.config:
            from myst_parser.parsers.sphinx_ import MystParser

            MystParser().parse(inputstring, document)
            return
        from ...readers.markdown.reader import read_markdown
        from ...readers.notebooks import read_notebook

        if is_notebook:
            read = read_notebook(env.docname, path, inputstring, _of_the_site(env))
        else:
            read = read_markdown(env.docname, path, inputstring)
        env.current_document[READ_BY_PARSER] = read


def _settings(env: BuildEnvironment) -> CellSettings:
    """Return the settings for the next cell of the page being read."""
    if _SETTINGS not in env.current_document:
        settings = _of_the_site(env).with_front_matter(sources.source_text(env))
        language = settings.language or cells.language_of_kernel(_default_kernel(env.config))
        env.current_document[_SETTINGS] = replace(settings, language=language)
    found: CellSettings = env.current_document[_SETTINGS]
    return found


def _default_kernel(config: Config) -> str:
    return str(getattr(config, "jupyter_execute_default_kernel", ""))


def _of_the_site(env: BuildEnvironment) -> CellSettings:
    """Return what ``conf.py`` says of the cells of the page being read."""
    config, path = env.config, PurePosixPath(Path(sources.page_path(env)).as_posix())
    patterns = readings[env].settings.run_code
    settings = CellSettings(is_forced=any(fnmatchcase(env.docname, each) for each in patterns))
    if "ipython_execlines" in config:
        prompts = (
            re.compile(each).pattern for each in (config.ipython_rgxin, config.ipython_rgxout)
        )
        lines = config.ipython_execlines or ()
        settings = replace(settings, execlines=tuple(map(str, lines)), prompts=tuple(prompts))
    if "nbsphinx_execute" in config and config.source_suffix.get(path.suffix) != "myst-nb":
        return replace(
            settings,
            extension=cells.NBSPHINX,
            mode=config.nbsphinx_execute,
            allows_errors=bool(config.nbsphinx_allow_errors),
        )
    if "nb_execution_mode" not in config:
        return settings

    def setting(name: str, old_name: str = "") -> Any:
        old = getattr(config, old_name or name, _UNSET)
        return config[f"nb_{name}"] if old == _UNSET else old

    return replace(
        settings,
        extension=cells.MYST_NB,
        metadata_key=config.nb_metadata_key,
        mode=setting("execution_mode", "jupyter_execute_notebooks"),
        is_excluded=any(map(path.match, setting("execution_excludepatterns"))),
        allows_errors=bool(setting("execution_allow_errors")),
    )
