"""Read cells in the place of the extensions that run them, and that need a kernel or pandoc."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.parsers import Parser
from sphinx.util.docutils import SphinxDirective

from ...model.findings import Finding, Problem
from ...model.kinds import SYNTAX
from ...readers import docstrings as outline
from .. import records
from ..read import cells

#: MyST-NB's and nbsphinx's names for their files.
FILE_TYPES = ("myst-nb", "jupyter_notebook")
_OPTIONS = re.compile(r"---+\n(.*?)^---+$|((?::[\w-]+:(?: .*?)?$\n?)*)", re.DOTALL | re.MULTILINE)
_FRONT_MATTER = re.compile(r"---+\s*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_MODE = re.compile(r"\b(?:execution_mode|execute): *['\"]?(\w+)")
_OPTION = re.compile(r"^:?([\w-]+):(.*(?:\n[ -].*)*)", re.MULTILINE)


def take_over(app: Sphinx, config: Config) -> None:
    for name in ("ipython", "code-cell", "jupyter-execute"):
        app.add_directive(name, _CellDirective, override=True)
    app.add_source_parser(_NotebookParser, override=True)


class _CellDirective(SphinxDirective):
    """It reads its own options, since each extension has others and a cell's may be any YAML."""

    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        # Docutils takes the options for a part of the argument, and MyST for one of the content.
        argument, head = re.split(r"(?m)^(?=:)|\Z", "".join(self.arguments), maxsplit=1)
        text = "\n".join([*head.splitlines(), *self.content])
        found = _OPTIONS.match(text)
        assert found
        options = {
            name: value.strip() for name, value in _OPTION.findall(found[1] or found[2] or "")
        }
        cell = cells.Cell(self.name.lower(), argument.strip(), options)
        node = cells.block(text[found.end() :].strip("\n"), cell)
        self.set_source_info(node)
        if cell.directive == "code-cell":
            front = _FRONT_MATTER.match(records.source_text(self.env))
            own = _MODE.search(front[1]) if front else None
            _skip_if_turned_off(node, self.env, own[1] if own else "")
        return [node] if node.rawsource else []


class _NotebookParser(Parser):
    supported = FILE_TYPES

    def parse(self, inputstring: str, document: nodes.document) -> None:
        source = document["source"]
        if source.lower().endswith(".ipynb"):
            try:
                document += list(_cells(inputstring, source, document.settings.env))
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                env = document.settings.env
                place = records.place_of(env, source, getattr(error, "lineno", 1))
                message = f"This is not a notebook of format 4: {error}.\nSave it with Jupyter."
                records.ask(env, Finding(place, env.docname, Problem(SYNTAX, message, "notebook")))
        elif "myst_heading_anchors" in document.settings.env.config:
            from myst_parser.parsers.sphinx_ import MystParser

            MystParser().parse(inputstring, document)
        else:
            document += outline.of_markdown(inputstring, source)


def _skip_if_turned_off(node: nodes.Element, env: BuildEnvironment, own_mode: str) -> None:
    """Skip a cell that its extension would not run. The notebook's own mode beats the site's."""
    config, path = env.config, PurePosixPath(Path(env.doc2path(env.docname)).as_posix())
    of_site = (config[name] for name in ("nb_execution_mode", "nbsphinx_execute") if name in config)
    excluded = getattr(config, "nb_execution_excludepatterns", ())
    if {"off", "never"}.intersection([own_mode] if own_mode else of_site) or any(
        map(path.match, excluded)
    ):
        node[records.SKIPPED] = "the notebook is set not to run"


def _cells(text: str, source: str, env: BuildEnvironment) -> Iterator[nodes.Element]:
    notebook = json.loads(text)
    metadata = notebook.get("metadata", {})
    language = metadata.get("kernelspec", {}).get("language", "python")
    mode = metadata.get("mystnb", {}).get("execution_mode") or metadata.get("nbsphinx", {}).get(
        "execute", ""
    )
    starts = [n for n, line in enumerate(text.split("\n"), 2) if re.match(r' {3}"source":', line)]
    for number, cell in enumerate(notebook["cells"]):
        code, tags = "".join(cell["source"]), cell.get("metadata", {}).get("tags", ())
        found: list[nodes.Element] = []
        if cell["cell_type"] == "markdown":
            found = outline.of_markdown(code, source)
        elif cell["cell_type"] == "code" and code.strip():
            argument = "ipython3" if language == "python" else language
            found = [cells.block(code, cells.Cell("code-cell", argument, {"tags": " ".join(tags)}))]
            _skip_if_turned_off(found[0], env, mode)
        for node in found:  # As Jupyter saves it, each line of a cell is a line of the file.
            first = starts[number] if number < len(starts) else 1
            node.source, node.line = source, first + (node.line or 1) - 1
        yield from found
