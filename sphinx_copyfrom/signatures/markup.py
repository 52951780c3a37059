"""Carry a docstring's words into a page, with no markup that could mean something else there."""

from __future__ import annotations

import re
import textwrap

from ..core.text import indent_of

_INLINE = re.compile(
    r"``(?P<literal>.+?)``(?!`)"
    r"|(?::(?P<role>[\w:+.-]{1,40}):)?`(?P<text>[^`]+)`(?P<link>__?)?"
    r"|(?<![\w*])(?P<emphasis>(?P<stars>\*\*?)\w[^*`\\]*(?<! )(?P=stars))(?![\w*])"
)
_TARGET = re.compile(r"(.*?) ?<([^<>]+)>")
_BULLET = re.compile(r"[-*+] +")
#: Stars, bars and underscores are markup only at the edge of a word.
_REST_MARKUP = re.compile(r"[\\`]|(?<![\w\])])[*|](?=\S)|(?<=[^\W_]|\])_(?=_?(?!\w))")
_MARKDOWN_MARKUP = re.compile(r"[\\`*<$]|(?<!\w)_|(?<=\])\(")


def paragraphs(text: str) -> list[str]:
    """Return each paragraph or bullet of a description on one line, a bullet with its ``- ``.

    Directives and examples are left out.
    """
    found: list[str] = []
    is_open = False  # Whether the next line may continue the last paragraph.
    skipped_beyond = None  # The indentation of the directive that is being skipped.
    for line in text.split("\n"):
        words, indent = line.strip(), indent_of(line)
        if skipped_beyond is not None and (not words or indent > skipped_beyond):
            continue
        skipped_beyond = None
        if words.startswith(">>>"):
            break
        if words.startswith(".. "):
            is_open, skipped_beyond = False, indent
        elif not words:
            is_open = False
        elif is_open and not _BULLET.match(words):
            found[-1] += f" {words}"
        else:
            found.append(_BULLET.sub("- ", words, count=1) if _BULLET.match(words) else words)
            is_open = True
    return [re.sub("::$", ":", paragraph) for paragraph in found]


def inline(text: str, is_markdown: bool) -> str:
    """Convert inline reST to the page's markup, and escape the other text.

    A reference becomes code, since the page's site may not have its target.
    """
    markup = _MARKDOWN_MARKUP if is_markdown else _REST_MARKUP
    parts, at = [], 0
    for match in _INLINE.finditer(text):
        before, after = text[match.start() - 1 : match.start()], text[match.end() :][:1]
        # reST sees inline markup only between spaces or punctuation.
        left = "" if is_markdown or before in " ([-:/'\"" else "\\ "
        right = "" if is_markdown or after in " )].,:;!?-/'\"" else "\\ "
        parts.append(markup.sub(r"\\\g<0>", text[at : match.start()]))
        parts += [left, _marked_up(match, is_markdown), right]
        at = match.end()
    return "".join(parts) + markup.sub(r"\\\g<0>", text[at:])


def _marked_up(match: re.Match[str], is_markdown: bool) -> str:
    if match["emphasis"]:
        return match[0]
    text = (match["literal"] or match["text"]).strip() or "''"
    if match["role"] == "math":
        return f"{{math}}`{text}`" if is_markdown else f":math:`{text}`"
    if (match["role"] or match["link"]) and (target := _TARGET.fullmatch(text)):
        text, url = target[1] or target[2], target[2]
        if match["link"] and "://" in url:
            return f"[{text}]({url})" if is_markdown else f"`{text} <{url}>`__"
    if match["role"] and text.startswith("~"):
        text = text[1:].rpartition(".")[2]
    return f"`{text}`" if is_markdown and "`" not in text else f"``{text}``"


def lay_out(head: str, texts: list[str], indent: str, width: int) -> list[str]:
    """Return the lines of an entry that begins with ``head``. A ``width`` of 0 means no wrap."""

    def wrap(text: str, first: str, later: str) -> list[str]:
        if not width:
            return [first + text]
        # A no-break space keeps what would be read as a bullet from the start of a line.
        text = re.sub(r" (?=[-*+>#:] |\d+[.)] |:\w)|(?<=\\) ", "\xa0", text)
        wrapper = textwrap.TextWrapper(
            width, first, later, break_long_words=False, break_on_hyphens=False
        )
        return [line.replace("\xa0", " ") for line in wrapper.wrap(text)]

    if texts[0].startswith("- "):
        lines, rest = [head.rstrip()], texts
    else:
        lines, rest = wrap(texts[0], head, indent), texts[1:]
    follows_bullet = False
    for text in rest:
        is_bullet = text.startswith("- ")
        if not (is_bullet and follows_bullet):
            lines.append("")
        lines += wrap(text, indent, f"{indent}  " if is_bullet else indent)
        follows_bullet = is_bullet
    return lines
