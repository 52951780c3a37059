"""Find the includes of the page being read, which leave no node of their own."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from docutils import nodes
from sphinx.environment import BuildEnvironment

from ...core.includes import real_path
from ...core.text import enclosing_lines
from ...model.document import CodeBlock
from ...model.findings import Place
from ...model.includes import Include, IncludeForm
from ...readers.includes import DIRECTIVE, read_directive
from .. import records
from . import sources


def includes_in(
    env: BuildEnvironment,
    doctree: nodes.document,
    elements: Sequence[nodes.Element],
    blocks: Sequence[CodeBlock],
) -> Iterator[Include]:
    """Yield the includes of the page and of the files that it includes.

    The text of a directive may stand in a comment or an example. So it counts only if the parser
    has asked for its file, or has left a node at its line.
    """
    asked = {real_path(os.path.join(env.srcdir, n)) for n in env.dependencies.get(env.docname, ())}
    asked |= {real_path(os.path.abspath(n)) for n in doctree.settings.record_dependencies.list}
    traces = _traces(env, elements)
    shown = {(b.place.path, line) for b in blocks if b.is_exact for line in b.lines}
    has_no_site = not env.config.extensions
    files = [sources.page_path(env)]
    for file in files:
        lines = sources.lines_of(env, file)
        for index, line in enumerate(lines):
            head = DIRECTIVE.fullmatch(line) if "include" in line.lower() else None
            if not head or "\0" in line or (file, index + 1) in shown:
                continue
            if (has_no_site and head["name"].startswith("/")) or _is_commented(lines, index):
                continue
            path, key = env.relfn2path(head["name"])[1], (real_path(file), index + 1)
            if real_path(path) not in asked and key not in traces:
                continue
            skip = traces.get(key, "")
            if found := read_directive(
                Place(env.docname, file, index + 1), lines[index:], path, skip
            ):
                yield found
                if found.form is IncludeForm.INCLUDE and path not in files:
                    files.append(path)


def _traces(env: BuildEnvironment, elements: Sequence[nodes.Element]) -> dict[tuple[str, int], str]:
    """Return the file and line of each included block and each message, with its skip or ""."""
    traces = {}
    for node in elements:
        if isinstance(node, nodes.system_message):
            place = sources.place_of(env, node.get("source"), node.get("line"))
        elif isinstance(node, nodes.literal_block) and "source" in node.attributes:
            place = sources.place_of(env, node.source, node.line)
        else:
            continue
        traces[real_path(place.path), place.line] = records.why_skipped(node)
    return traces


def _is_commented(lines: Sequence[str], index: int) -> bool:
    """Return whether a line stands inside a comment of reST."""
    return any(
        line.split()[0] == ".." and "::" not in line for line in enclosing_lines(lines, index)
    )
