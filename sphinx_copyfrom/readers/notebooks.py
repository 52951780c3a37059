"""Make a document of a Jupyter notebook, with no kernel and no pandoc."""

from __future__ import annotations

import json
import re
from dataclasses import replace

from ..model.document import CodeBlock, Document, DocumentContext, Mention
from ..model.findings import Finding, Place, Problem
from ..model.kinds import SYNTAX
from .cells import CellSettings
from .markdown.reader import Dialect, MarkdownReader


def read_notebook(
    name: str, path: str, text: str, settings: CellSettings | None = None
) -> Document:
    """Return the document of a notebook. ``settings`` are those of its site, if it has one."""
    document = Document(name, path, text)
    try:
        return _with_cells(document, settings or CellSettings())
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        place = Place(name, path, getattr(error, "lineno", 1))
        message = f"This is not a notebook of format 4: {error}.\nSave it with Jupyter."
        return replace(
            document, requests=(Finding(place, name, Problem(SYNTAX, message, "notebook")),)
        )


def _with_cells(document: Document, settings: CellSettings) -> Document:
    notebook = json.loads(document.text)
    code_cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    settings = replace(
        settings.with_metadata(notebook.get("metadata")),
        has_some_outputs=any(c.get("outputs") or c.get("execution_count") for c in code_cells),
        has_all_outputs=all(cell.get("outputs") for cell in code_cells),
    )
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
            how = settings.cell("code-cell", "", {"tags": tags})
            # A saved traceback is a part of the page, unless the site runs the notebook anew.
            outputs = (output.get("output_type") for output in cell.get("outputs", ()))
            if "error" in outputs and (how.no_run or settings.is_forced or not settings.extension):
                how = replace(how, may_raise=True)
            lines = tuple(range(first, first + code.count("\n") + 1))
            block = CodeBlock(document.place.spanning(lines), code, lines, is_exact=False)
            context = DocumentContext(markup_file=document.path)
            blocks.append(
                replace(block, language=how.language, label=how.language, cell=how, context=context)
            )
    return replace(document, blocks=tuple(blocks), mentions=tuple(mentions))
