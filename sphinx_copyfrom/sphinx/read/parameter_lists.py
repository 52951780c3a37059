"""Find the parameter list of a hand-written signature: its fields, or bullets under a heading."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from ...core.names import plain
from ...model.document import ListItem, Part
from ...signatures.docstring_entries import FIELDS
from ..state import is_read

_HEADING = re.compile(r"(?:keyword |other )?(?:parameters?|params|args|arguments)|(?:关键字)?参数")
#: A title after which a parameter list is some member's.
_MEMBERS = re.compile(r"methods?|attributes?|properties|方法|属性|[\w.]+ ?\(.*")
_NAME = r"[*`\\]*+[^\W\d]\w*+[*`\\]*+"
_ITEM = re.compile(rf"{_NAME}(?: ?[,、/] ?{_NAME})*")
#: The brackets after an item's name, if they hold no others.
_TYPE = re.compile(r" *\(([^()]{1,100})\)")
_MENTION = re.compile(r"(?:^[-*` ]*+|\*\*)([A-Za-z_][A-Za-z_0-9]*)", re.MULTILINE)
_INDENTED = (nodes.block_quote, nodes.definition_list, nodes.definition_list_item, nodes.definition)
#: The attribute that holds a description's fields until its signature is read.
LISTED = "copyfrom_listed"


def note_fields(app: Sphinx, domain: str, objtype: str, content: addnodes.desc_content) -> None:
    """Read ``:param x:`` now, before Sphinx turns the fields into prose."""
    if domain == "py" and is_read(app.env, Part.SIGNATURES):
        lists = [child for child in content.children if isinstance(child, nodes.field_list)]
        fields = [field for field_list in lists for field in field_list.children]
        labels = [field.children[0].astext().split() for field in fields]
        types = {
            label[1]: field.children[1].astext()
            for field, label in zip(fields, labels, strict=True)
            if len(label) == 2 and label[0] == "type"
        }
        items = []
        for field, label in zip(fields, labels, strict=True):
            if len(label) > 1 and label[0] in FIELDS:
                names = (
                    word.strip("*\\,")
                    for word in (*filter(_is_name_before_comma, label[1:-1]), label[-1])
                )
                item = _item(tuple(names), field, "", field.children[1])
                items.append(replace(item, type=types.get(label[-1], " ".join(label[1:-1]))))
        if items:
            content[LISTED] = tuple(items)


def _item(names: tuple[str, ...], node: nodes.Node, start: str, body: nodes.Node) -> ListItem:
    """Return an item of a parameter list. Its text is kept only if it mentions a default."""
    path = str(Path(node.source).absolute()) if node.source else ""
    text = " ".join(" ".join(_prose(body)).split())
    mentions_a_default = "efault" in text or "默认" in text
    return ListItem(names, path, node.line or 0, start, text if mentions_a_default else "")


def _prose(node: nodes.Node) -> Iterator[str]:
    """Yield the raw text of a node's paragraphs.

    Docutils takes a line that is indented further for a definition or a quotation, so those count
    too.
    """
    for child in node.children:
        if isinstance(child, nodes.paragraph | nodes.term):
            yield child.rawsource
        elif isinstance(child, _INDENTED):
            yield from _prose(child)


def _is_name_before_comma(word: str) -> bool:
    """Return whether a word is like the ``a,`` of ``:param a, b:``."""
    return word.endswith(",") and word[:-1].isidentifier()


def _title(node: nodes.Node) -> str:
    return plain(node.astext()).strip("*: \n").lower()


def list_in(following: Sequence[nodes.Node]) -> tuple[tuple[ListItem, ...], tuple[str, ...]]:
    """Return the items of the parameter list after a signature, and the names that it mentions."""
    blocks = list(_parameter_blocks(following))
    items = tuple(item for block in blocks for item in _bullets(block))
    return items, tuple(sorted({word for block in blocks for word in _emphasized(block)}))


def _parameter_blocks(following: Sequence[nodes.Node]) -> Iterator[nodes.Node]:
    """Yield the nodes that stand under a heading such as "Parameters"."""
    under_heading = found = False
    for node in _unquoted(following):
        if isinstance(node, nodes.section | nodes.definition_list_item):
            if _HEADING.fullmatch(_title(node[0])):
                body = node.children[1:] if isinstance(node, nodes.section) else node[-1].children
                yield from _until_next_heading(body)
                found = True
            elif found or _MEMBERS.fullmatch(_title(node[0])) or node.next_node(addnodes.desc):
                return
            under_heading = False
        elif isinstance(node, addnodes.desc):
            return
        elif isinstance(node, nodes.paragraph | nodes.rubric):
            under_heading = bool(_HEADING.fullmatch(_title(node)))
            if found and not under_heading:
                return
        elif under_heading:
            found = True
            yield node


def _until_next_heading(body: Sequence[nodes.Node]) -> Iterator[nodes.Node]:
    for node in _unquoted(body):
        child_types = [type(child) for child in node.children]
        is_bold = isinstance(node, nodes.paragraph) and child_types == [nodes.strong]
        if is_bold or isinstance(node, nodes.section | nodes.rubric | addnodes.desc):
            return
        yield node


def _unquoted(blocks: Sequence[nodes.Node]) -> Iterator[nodes.Node]:
    for node in blocks:
        if isinstance(node, nodes.block_quote | nodes.definition_list):
            yield from _unquoted(node.children)
        else:
            yield node


def _bullets(block: nodes.Node) -> Iterator[ListItem]:
    for item in block.children if isinstance(block, nodes.bullet_list) else ():
        # Use the raw text, since "**x**（类型）" is often not parsed as bold.
        first = item.next_node(lambda node: isinstance(node, nodes.paragraph | nodes.term))
        if not isinstance(first, nodes.Element):
            continue
        text = plain(first.rawsource).strip()
        names = _ITEM.match(text)
        is_code = text.startswith("`") and isinstance(first[0], nodes.literal)  # In Markdown.
        if names and names[0].isascii() and (is_code or text.startswith(("**", "``"))):
            start = first.rawsource.strip().partition("\n")[0]
            parameters = tuple(re.findall(r"\w+", names[0]))
            stated = _TYPE.match(text, names.end())
            found = _item(parameters, first if first.line else item, start, item)
            yield replace(found, type=stated[1] if stated else "")


def _emphasized(block: nodes.Node) -> Iterator[str]:
    """Yield the names that begin a line of the list, or that are in bold."""
    for node in block.findall(nodes.Element):
        # A list under a stray underline ends up in a title or in an error's quotation.
        yield from _MENTION.findall(node.rawsource)
