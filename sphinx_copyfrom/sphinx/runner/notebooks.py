"""Read cells in the place of the extensions that run them, and that need a kernel or pandoc."""

from __future__ import annotations

import functools
import re
from pathlib import Path, PurePosixPath

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.parsers import Parser
from sphinx.util.docutils import SphinxDirective

from ...model.document import Cell
from ...readers.fences import CELL_DIRECTIVES, execution_mode, split_options, why_cells_do_not_run
from .. import records
from ..read import sources
from ..read.blocks import CELL
from ..read.document import READ_BY_PARSER


def take_over(app: Sphinx, config: Config) -> None:
    """Replace the directives and the parser of the notebook extensions with ours."""
    for name in CELL_DIRECTIVES:
        app.add_directive(name, _CellDirective, override=True)
    app.add_source_parser(_NotebookParser, override=True)


class _CellDirective(SphinxDirective):
    """Shows a cell as a code block.

    It parses its own options, since each extension has different ones and a cell's may be any YAML.
    """

    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        # Docutils takes the options for a part of the argument, and MyST for one of the content.
        argument, head = re.split(r"(?m)^(?=:)|\Z", "".join(self.arguments), maxsplit=1)
        options, body = split_options("\n".join([*head.splitlines(), *self.content]))
        cell, code = Cell(self.name.lower(), argument.strip(), options), body.strip("\n")
        node = nodes.literal_block(code, code, language=cell.language)
        node[CELL] = cell
        self.set_source_info(node)
        mode = execution_mode(sources.source_text(self.env))
        if cell.directive == "code-cell" and (reason := _why_not_run(self.env, mode)):
            node[records.SKIPPED] = reason
        return [node] if code else []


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
            read = read_notebook(
                env.docname, path, inputstring, functools.partial(_why_not_run, env)
            )
        else:
            read = read_markdown(env.docname, path, inputstring)
        env.current_document[READ_BY_PARSER] = read


def _why_not_run(env: BuildEnvironment, notebook_mode: str) -> str:
    """Return why the site would not run a notebook. The notebook's mode overrides the site's."""
    config, path = env.config, PurePosixPath(Path(env.doc2path(env.docname)).as_posix())
    if any(map(path.match, getattr(config, "nb_execution_excludepatterns", ()))):
        return why_cells_do_not_run("off")
    site_modes = (
        config[name] for name in ("nb_execution_mode", "nbsphinx_execute") if name in config
    )
    return why_cells_do_not_run(*([notebook_mode] if notebook_mode else site_modes))
