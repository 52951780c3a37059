"""Make a document of a Jupyter notebook, with no kernel and no pandoc."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import replace

from ..model.document import Cell, CodeBlock, Document, DocumentContext, Mention
from ..model.findings import Finding, Place, Problem
from ..model.kinds import SYNTAX
from .fences import why_cells_do_not_run
from .markdown.reader import Dialect, MarkdownReader


def read_notebook(
    name: str, path: str, text: str, why_not_run: Callable[[str], str] = why_cells_do_not_run
) -> Document:
    """Return the document. ``why_not_run`` is given the notebook's own execution mode, if any."""
    document = Document(name, path, text)
    try:
        return _with_cells(document, why_not_run)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        place = Place(name, path, getattr(error, "lineno", 1))
        message = f"This is not a notebook of format 4: {error}.\nSave it with Jupyter."
        return replace(
            document, requests=(Finding(place, name, Problem(SYNTAX, message, "notebook")),)
        )


def _with_cells(document: Document, why_not_run: Callable[[str], str]) -> Document:
    notebook = json.loads(document.text)
    metadata = notebook.get("metadata", {})
    language = metadata.get("kernelspec", {}).get("language", "python")
    mode = metadata.get("mystnb", {}).get("execution_mode")
    mode = mode or metadata.get("nbsphinx", {}).get("execute")
    skip = why_not_run(mode or "")
    written = document.text.split("\n")
    # As Jupyter saves a notebook, each line of a cell is a line of the file.
    starts = [n for n, line in enumerate(written, 2) if re.match(r' {3}"source":', line)]
    blocks, mentions = list[CodeBlock](), list[Mention]()
    for number, cell in enumerate(notebook["cells"]):
        code, first = "".join(cell["source"]), starts[number] if number < len(starts) else 1
        if cell["cell_type"] == "markdown":
            prose = MarkdownReader(document.name, document.path, code, Dialect(), first).document()
            # The text stands in JSON strings, so it has no columns and cannot be edited.
            blocks += (replace(block, is_exact=False) for block in prose.blocks)
            mentions += (replace(m, place=replace(m.place, column=0)) for m in prose.mentions)
        elif cell["cell_type"] == "code" and code.strip():
            tags = " ".join(cell.get("metadata", {}).get("tags", ()))
            how = Cell(
                "code-cell", "ipython3" if language == "python" else language, {"tags": tags}
            )
            lines = tuple(range(first, first + code.count("\n") + 1))
            block = CodeBlock(document.place.spanning(lines), code, lines, is_exact=False)
            context = DocumentContext(skip=skip, markup_file=document.path)
            blocks.append(
                replace(block, language=how.language, label=how.language, cell=how, context=context)
            )
    return replace(document, blocks=tuple(blocks), mentions=tuple(mentions))
