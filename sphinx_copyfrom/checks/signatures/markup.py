"""Carry a docstring's words into a page, with no markup that could mean something else there."""

from __future__ import annotations

import re
import textwrap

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
    """Each on one line, a bullet with its ``- ``. Directives and code are left to the docstring."""
    found: list[str] = []
    is_open, skipped_beyond = False, None
    for line in text.split("\n"):
        words, indent = line.strip(), len(line) - len(line.lstrip())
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
    return [re.sub("::$", ":", each) for each in found]


def inline(text: str, is_markdown: bool) -> str:
    """A reference becomes code, since the page's site may not have its target."""
    markup = _MARKDOWN_MARKUP if is_markdown else _REST_MARKUP
    parts, at = [], 0
    for match in _INLINE.finditer(text):
        before, after = text[match.start() - 1 : match.start()], text[match.end() :][:1]
        # reST sees inline markup only between spaces or punctuation.
        left = "\\ " * (not is_markdown and before not in " ([-:/'\"")
        right = "\\ " * (not is_markdown and after not in " )].,:;!?-/'\"")
        parts += [markup.sub(r"\\\g<0>", text[at : match.start()]), left]
        parts += [_marked_up(match, is_markdown), right]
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
    """An entry that begins with ``head``. With no ``width``, a paragraph takes one line."""

    def wrap(text: str, first: str, later: str) -> list[str]:
        if not width:
            return [first + text]
        # A no-break space keeps what would be read as a bullet from the start of a line.
        text = re.sub(r" (?=[-*+>#:] |\d+[.)] |:\w)|(?<=\\) ", "\xa0", text)
        options = {"break_long_words": False, "break_on_hyphens": False}
        wrapper = textwrap.TextWrapper(width, first, later, **options)  # type: ignore[arg-type]
        return [line.replace("\xa0", " ") for line in wrapper.wrap(text)]

    starts_with_bullet = texts[0].startswith("- ")
    lines = [head.rstrip()] if starts_with_bullet else wrap(texts[0], head, indent)
    before = ""
    for text in texts[not starts_with_bullet :]:
        is_bullet = text.startswith("- ")
        lines += [""] * (not (is_bullet and before.startswith("- ")))
        lines += wrap(text, indent, indent + "  " * is_bullet)
        before = text
    return lines
