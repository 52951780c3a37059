"""Find what Sphinx has left out of a page: objects that it cannot import, and dropped blocks."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Sequence

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.logging import is_suppressed_warning

from ...model.document import CodeBlock, ImportFailure
from ...model.findings import Finding, Place, Problem, quote
from ...model.kinds import SYNTAX
from ...readers.import_errors import absent_module, blames_the_name, telling_line
from ...readers.pieces import is_prompt
from .. import records
from . import docstrings, sources

#: How autodoc and autosummary begin their warnings.
_FAILED = re.compile(
    r"failed to import (?:\w+ )?'?(?P<name>[\w.]*\w)'?(?: from module '(?P<module>[\w.]+)')?"
)
_DIRECTIVE_FENCE = re.compile(r"[\s>]*(`{3,}|~{3,}|:{3,})\{")


def of_page(env: BuildEnvironment) -> list[ImportFailure]:
    """Return the objects that autodoc could not import for the page being read."""
    return records.while_reading(env, "failures", list)


class AutodocWarnings(logging.Handler):
    """Notes failed imports for ``check``, which shows no warning of Sphinx's."""

    def __init__(self, app: Sphinx) -> None:
        super().__init__(logging.WARNING)
        self._app = app

    def emit(self, record: logging.LogRecord) -> None:
        env, warning = self._app.env, record.getMessage()
        kind = getattr(record, "type", ""), getattr(record, "subtype", "")
        found = _FAILED.search(warning)
        if not (found and env.current_document.docname):
            return
        if not is_suppressed_warning(*kind, env.config.suppress_warnings):
            name = ".".join(filter(None, (found["module"], found["name"])))
            of_page(env).append(_failure(_place_of(env, name), name, warning))


def _failure(place: Place, name: str, warning: str) -> ImportFailure:
    """Return the part of a warning that is safe to store. The library later gives the rest."""
    raised = telling_line(name, warning).rpartition("\n")[2]
    if blames_the_name(name, raised) or absent_module(raised):
        return ImportFailure(place, name, raised)
    return ImportFailure(place, name, raised.partition(":")[0], lacks_text=True)


def _place_of(env: BuildEnvironment, name: str) -> Place:
    """Return the line that names an object, since autodoc's warning has none."""
    lines = sources.source_text(env).split("\n")
    named = re.compile(rf"(?:auto\w+(?:::|\}})|^) +[\w.~]*\b{name.rpartition('.')[2]}\b")
    line = next((number for number, text in enumerate(lines, 1) if named.search(text)), 1)
    return sources.place_of(env, None, line)


def dropped_blocks(
    env: BuildEnvironment, elements: Sequence[nodes.Element], blocks: Sequence[CodeBlock]
) -> Iterator[Finding]:
    """Yield a finding for each block with prompts that the parser has dropped."""
    if not env.config.copyfrom_check_examples:
        return
    messages = [node for node in elements if isinstance(node, nodes.system_message)]
    # Among several messages about one block, the gravest gives the cause, and then the first.
    messages.sort(key=lambda message: -message["level"])
    firsts = {
        (message.get("source"), message.get("line")): message for message in reversed(messages)
    }
    for (source, line), message in firsts.items():
        # A docstring runs as its author wrote it, whatever the parser has made of it.
        if not (source and line) or docstrings.is_source(source) or records.why_skipped(message):
            continue
        place = sources.place_of(env, source, line)
        lines = _dropped_lines(message, sources.lines_of(env, place.path)[line - 1 :])
        prompts = [text.strip() for text in lines if is_prompt(text)]
        kept = (block for block in blocks if block.place.path == place.path)
        if prompts and not any(line <= block.place.line < line + len(lines) for block in kept):
            text = (
                "The parser has dropped this block, so its examples are neither shown nor run:\n"
                f"{quote(message[0].astext())}\nCorrect the markup."
            )
            place = place.spanning(range(line, line + len(lines)))
            yield Finding(place, env.docname, Problem(SYNTAX, text, prompts[0]))


def _dropped_lines(message: nodes.system_message, rest: list[str]) -> list[str]:
    """Return the lines that Docutils quotes. MyST gives only the line where its fence opens."""
    if fence := _DIRECTIVE_FENCE.match("".join(rest[:1])):
        ends = (n for n, text in enumerate(rest) if n and text.strip(" >") == fence[1])
        return rest[: next(ends, len(rest))]
    return "\n".join(child.astext() for child in message.children[1:]).split("\n")
