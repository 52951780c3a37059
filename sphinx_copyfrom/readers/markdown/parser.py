"""Teach markdown-it-py the blocks and links that MyST and MkDocs add to CommonMark."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ...core import limits

#: Where markdown-it-py keeps the links that a page defines.
Links = dict[str, Any]
#: A list takes two levels: its own and its item's.
DEEPEST_LEVEL = 2 * limits.MARKDOWN_DEPTH
#: MkDocs' admonitions and tabs, whose content is indented.
_CONTAINER = re.compile(r"""(?:!!!|\?\?\?\+?) *\w.*|===[+!]{0,2} +["'].*""")
_CONTAINER_INDENT = 4
_API_ENTRY = re.compile(r"(?:#{1,6} +)?::: ?([^\W\d][\w.]*)\s*")
_COLON_FENCE = re.compile(r"(:{3,}+)(\{[\w:-]+\}.*)")
_CROSS_REFERENCE = re.compile(r"\[((?:[^][`]|`[^`]*+`){1,300}+)\]\[([\w.]*)\]")
#: The HTML in which Python-Markdown finds no fence.
_VERBATIM_HTML = re.compile(r"<(?:!--|pre\b|script\b|style\b)", re.IGNORECASE)


def parse_blocks(text: str, is_mkdocs: bool = False, links: Links | None = None) -> list[Token]:
    """Return the tokens of a page. The content of its ``inline`` tokens is not yet parsed.

    ``links`` gains the links that the page defines.
    """
    return _parser(is_mkdocs).parse(text if text.endswith("\n") else text + "\n", links)


def parse_inline(text: str, links: Links) -> list[Token]:
    """Return the tokens in the content of an ``inline`` token."""
    parser = _parser(False)
    return parser.inline.parse(text, parser, links, [])


def is_closed(fence: Token) -> bool:
    """Return whether a fence has its closing marks."""
    start, end = lines_of(fence).start, lines_of(fence).stop
    return end - start - 1 > fence.content.count("\n")


def lines_of(token: Token) -> range:
    """Return the indices of a token's lines."""
    return range(*token.map) if token.map else range(0)


@functools.cache
def _parser(is_mkdocs: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST_LEVEL}).enable("table")
    parser.core.ruler.disable(["inline", "text_join"])
    may_interrupt = ["paragraph", "reference", "blockquote", "list"]
    rules: dict[str, Callable[[StateBlock, int, int, bool], bool]] = {
        "container": _container,
        "colon_fence": _colon_fence,
        "api_entry": functools.partial(_api_entry, needs_a_dot=not is_mkdocs),
    }
    for name, rule in rules.items():
        parser.block.ruler.before("fence", name, rule, {"alt": may_interrupt})
    if is_mkdocs:
        parser.block.ruler.at("html_block", _verbatim_html, {"alt": may_interrupt})
    parser.inline.ruler.after("link", "cross_reference", _cross_reference)
    return parser


def _text(state: StateBlock, line: int) -> str:
    """Return a line without its margin, or nothing if it is indented code."""
    if state.is_code_block(line):
        return ""
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _end_of_indented(state: StateBlock, start: int, end: int, indent: int) -> int:
    """Return the first line after ``start`` that has text and less than this indentation."""
    outdented = (n for n in range(start + 1, end) if state.sCount[n] < indent)
    return next((line for line in outdented if not state.isEmpty(line)), end)


def _container(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not (head := _CONTAINER.fullmatch(_text(state, start))):
        return False
    if not silent:
        indent = state.sCount[start] + _CONTAINER_INDENT
        stop = _end_of_indented(state, start, end, indent)
        state.push("container_open", "div", 1).map = [start, stop]
        title = state.push("inline", "", 0)
        title.content, title.map = head[0], [start, start + 1]
        outer = state.blkIndent, state.lineMax
        state.blkIndent, state.lineMax = indent, stop
        state.md.block.tokenize(state, start + 1, stop)
        state.blkIndent, state.lineMax = outer
        state.push("container_close", "div", -1)
        state.line = stop
    return True


def _api_entry(state: StateBlock, start: int, end: int, silent: bool, needs_a_dot: bool) -> bool:
    """Read ``::: name`` and its options. Outside MkDocs, ``::: tip`` opens an admonition."""
    head = _API_ENTRY.fullmatch(_text(state, start))
    if not head or (needs_a_dot and "." not in head[1]):
        return False
    if not silent:
        state.line = _end_of_indented(state, start, end, state.sCount[start] + 2)
        token = state.push("api_entry", "", 0)
        token.info, token.map = head[1], [start, state.line]
        token.content = state.getLines(start + 1, state.line, state.sCount[start], True)
    return True


def _colon_fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Read MyST's ``:::{name}`` as a fence."""
    if not (head := _COLON_FENCE.fullmatch(_text(state, start))):
        return False
    if not silent:
        closer = re.compile(rf"{head[1]}:*\s*")
        close = next((n for n in range(start + 1, end) if closer.fullmatch(_text(state, n))), end)
        state.line = min(close + 1, end)
        token = state.push("fence", "code", 0)
        token.markup, token.info, token.map = head[1], head[2], [start, state.line]
        token.content = state.getLines(start + 1, close, state.sCount[start], True)
    return True


def _verbatim_html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return bool(_VERBATIM_HTML.match(_text(state, start))) and html_block(state, start, end, silent)


def _cross_reference(state: StateInline, silent: bool) -> bool:
    """Read ``[text][label]``. After a word or a bracket it is an index, as in ``a[i][j]``."""
    found = _CROSS_REFERENCE.match(state.src, state.pos, state.posMax)
    if not found or re.fullmatch(r"[A-Za-z\d\])]", state.src[state.pos - 1 : state.pos]):
        return False
    if not silent:
        token = state.push("cross_reference", "", 0)
        token.content, token.info = found[1], found[2]
    state.pos = found.end()
    return True
