"""Examples in a block that the parser has dropped, such as a directive with a wrong option."""

from __future__ import annotations

import re

from docutils import nodes
from sphinx.application import Sphinx

from ...model.findings import Finding, Problem, quote
from ...model.kinds import SYNTAX
from ...readers.pieces import is_prompt
from .. import records
from ..nodes import walk
from . import blocks, docstrings

_FENCE = re.compile(r"[\s>]*(`{3,}|~{3,}|:{3,})\{")


def report(app: Sphinx, doctree: nodes.document) -> None:
    env = app.env
    if not app.config.copyfrom_check_examples:
        return
    messages = [each for each in walk(doctree) if isinstance(each, nodes.system_message)]
    # Of several about one block, the gravest gives the cause, and then the first.
    messages.sort(key=lambda each: -each["level"])
    firsts = {(each.get("source"), each.get("line")): each for each in reversed(messages)}
    for (source, line), message in firsts.items():
        # A docstring runs as its author wrote it, whatever the parser has made of it.
        if not (source and line) or docstrings.is_source(source):
            continue
        place = records.place_of(env, source, line)
        lines = _dropped_lines(message, place.path, line)
        prompts = [text.strip() for text in lines if is_prompt(text)]
        kept = (each for each in blocks.of_page(env, doctree) if each.place.path == place.path)
        if prompts and not any(line <= each.place.line < line + len(lines) for each in kept):
            text = (
                "The parser has dropped this block, so its examples are neither shown nor run:\n"
                f"{quote(message[0].astext())}\nCorrect the markup."
            )
            finding = Finding(place, env.docname, Problem(SYNTAX, text, prompts[0]))
            records.ask(env, finding, message)


def _dropped_lines(message: nodes.system_message, path: str, line: int) -> list[str]:
    """Docutils quotes them. MyST gives only the line of the fence."""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        lines = file.read().split("\n")[line - 1 :]
    if fence := _FENCE.match("".join(lines[:1])):
        ends = (n for n, text in enumerate(lines) if n and text.strip(" >") == fence[1])
        return lines[: next(ends, len(lines))]
    return "\n".join(each.astext() for each in message.children[1:]).split("\n")
