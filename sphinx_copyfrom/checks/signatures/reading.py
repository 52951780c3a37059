"""Find hand-written signatures in a page, and the parameter list that belongs to each."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

from ...core.names import is_dotted_name, plain
from ...pages import docstrings, records
from ...pages.nodes import walk
from .autodoc import given_signatures
from .model import FIELDS, ListItem, SignatureRequest

_CHECKED = {"function", "class", "method", "classmethod", "staticmethod", "exception"}
_DATA = {"attribute", "property", "data"}
_HEADING = re.compile(r"(?:keyword |other )?(?:parameters?|params|args|arguments)|(?:关键字)?参数")
#: A title after which a parameter list is some member's.
_MEMBERS = re.compile(r"methods?|attributes?|properties|方法|属性|[\w.]+ ?\(.*")
_NAME = r"[*`\\]*+[^\W\d]\w*+[*`\\]*+"
_ITEM = re.compile(rf"{_NAME}(?: ?[,、/] ?{_NAME})*")
_MENTION = re.compile(r"(?:^[-*` ]*+|\*\*)([A-Za-z_][A-Za-z_0-9]*)", re.MULTILINE)
#: In nodes, of which a directive makes two.
_FARTHEST_FORM = 40
_LISTED = "copyfrom_listed"
_FOUND = "copyfrom_signatures"


def note_fields(app: Sphinx, domain: str, objtype: str, content: addnodes.desc_content) -> None:
    """Read ``:param x:`` now, before Sphinx turns the fields into prose."""
    if domain == "py" and app.config.copyfrom_check_signatures:
        lists = [child for child in content.children if isinstance(child, nodes.field_list)]
        items = []
        for field in (field for each in lists for field in each.children):
            label = field.children[0].astext().split()
            if len(label) > 1 and label[0] in FIELDS:
                names = (w.strip("*\\,") for w in (*filter(_is_first, label[1:-1]), label[-1]))
                items.append(_item(tuple(names), field, ""))
        if items:
            content[_LISTED] = tuple(items)


def _item(names: tuple[str, ...], node: nodes.Node, start: str) -> ListItem:
    path = str(Path(node.source).absolute()) if node.source else ""
    return ListItem(names, path, node.line or 0, start)


def _is_first(word: str) -> bool:
    """The ``a,`` of ``:param a, b:``."""
    return word.endswith(",") and word[:-1].isidentifier()


class ReadSignatures(SphinxTransform):
    """Runs before a translation replaces the page's text, so that no verdict depends on one."""

    default_priority = 15

    def apply(self, **options: Any) -> None:
        if not self.config.copyfrom_check_signatures:
            return
        elements = walk(self.document)
        descriptions = [node for node in elements if isinstance(node, addnodes.desc)]
        namesakes = frozenset(
            node["module"]
            for each in descriptions
            for node in each.children
            if each["objtype"] == "class" and isinstance(node, addnodes.desc_signature)
            if node.get("module") and node.get("fullname") == node["module"]
        )
        found: Any = self.env.current_document.setdefault(_FOUND, [])
        found += [(each, node) for node in elements for each in self._module(node)]
        given = list(given_signatures(self.env)) if descriptions else []
        for description in descriptions:
            content = description[-1]
            assert isinstance(content, nodes.Element)
            fields = content.attributes.pop(_LISTED, ())
            if description["domain"] != "py" or description["objtype"] not in _CHECKED | _DATA:
                continue
            if records.is_autodoc(description):
                requests = (
                    SignatureRequest(each.place, name, (each.text,))
                    for name, group in (_signatures(description) if given else {}).items()
                    for each in given
                    if each.has_made(name, group[0])
                )
                found += [(each, description) for each in requests]
            else:
                found += [(r, description) for r in self._requests(description, fields, namesakes)]

    def _module(self, node: nodes.Element) -> Iterator[SignatureRequest]:
        if node.get("ismod") and node.source and not docstrings.is_source(node.source):
            for name, entry in self.env.domains.python_domain.modules.items():
                is_own = entry.docname == self.env.docname and entry.node_id in node["ids"]
                if is_own and is_dotted_name(name):
                    place = records.place_of(self.env, node.source, node.line)
                    yield SignatureRequest(place, name, (name,), is_data=True)

    def _requests(
        self, description: addnodes.desc, fields: tuple[ListItem, ...], namesakes: Collection[str]
    ) -> Iterator[SignatureRequest]:
        """``namesakes`` are the modules with a class of their own name, such as ``datetime``."""
        signatures, kind = _signatures(description), description["objtype"]
        blocks = list(_parameter_blocks(description))
        items = fields or tuple(item for block in blocks for item in _bullets(block))
        mentioned = tuple(sorted({word for block in blocks for word in _emphasized(block)}))
        for name, group in signatures.items():
            place = records.place_of(self.env, group[0].source, group[0].line)
            written = tuple(node.rawsource for node in group)
            # One list under several objects cannot be told apart.
            own, beside = items * (len(signatures) == 1), tuple(_beside(description, name))
            module, fullname = group[0].get("module"), group[0].get("fullname")
            is_member = "method" in kind or kind in ("attribute", "property")
            is_hidden = is_member and module in namesakes and name == fullname
            meant = f"{module}.{name}" if is_hidden else name
            if kind in _DATA:
                yield SignatureRequest(place, meant, written, is_data=True)
            else:
                yield SignatureRequest(place, meant, written, own, mentioned, beside)


def request_signatures(app: Sphinx, doctree: nodes.document) -> None:
    """By now it is known which of them a ``copyfrom-skip`` covers."""
    for request, description in app.env.current_document.get(_FOUND) or ():
        records.ask(app.env, request, description)


def _signatures(description: addnodes.desc) -> dict[str, list[addnodes.desc_signature]]:
    signatures: dict[str, list[addnodes.desc_signature]] = {}
    for node in description.children:
        if isinstance(node, addnodes.desc_signature) and (name := _full_name(node)):
            signatures.setdefault(name, []).append(node)
    return signatures


def _beside(description: addnodes.desc, name: str) -> Iterator[str]:
    siblings, own = description.parent.children, description.parent.index(description)
    for indices in (range(own - 1, -1, -1), range(own + 1, len(siblings))):
        for node in (siblings[index] for index in indices[:_FARTHEST_FORM]):
            if isinstance(node, addnodes.desc) and (group := _signatures(node).get(name)):
                yield from (each.rawsource for each in group)
            elif not isinstance(node, addnodes.index | nodes.target):
                break


def _full_name(node: addnodes.desc_signature) -> str:
    """Nothing if the page does not say which module the object is in."""
    # Sphinx gives no name where it cannot parse the signature.
    name = node.get("fullname") or plain(node.rawsource).partition("(")[0].strip()
    if module := node.get("module"):
        name = name if name.startswith(f"{module}.") else f"{module}.{name}"
    elif isinstance(node.parent.parent, addnodes.desc_content) and "." not in node.get(
        "class", "."
    ):
        return ""
    return name if "." in name and is_dotted_name(name) else ""


def _title(node: nodes.Node) -> str:
    return plain(node.astext()).strip("*: \n").lower()


def _parameter_blocks(description: addnodes.desc) -> Iterator[nodes.Node]:
    """What stands under a parameters heading, inside the description or after it."""
    parent = description.parent
    following = [*description[-1].children, *parent.children[parent.index(description) + 1 :]]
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
        is_bold = isinstance(node, nodes.paragraph) and [type(c) for c in node.children] == [
            nodes.strong
        ]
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
        # Raw text, since "**x**（类型）" is often not parsed as bold.
        first = item.next_node(lambda node: isinstance(node, nodes.paragraph | nodes.term))
        if not isinstance(first, nodes.Element):
            continue
        text = plain(first.rawsource).strip()
        names = _ITEM.match(text)
        is_code = text.startswith("`") and isinstance(first[0], nodes.literal)  # In Markdown.
        if names and names[0].isascii() and (is_code or text.startswith(("**", "``"))):
            start = first.rawsource.strip().partition("\n")[0]
            yield _item(tuple(re.findall(r"\w+", names[0])), first if first.line else item, start)


def _emphasized(block: nodes.Node) -> Iterator[str]:
    """Names that begin any line of the list, or that are in bold."""
    for node in block.findall(nodes.Element):
        # A list under a stray underline ends up in a title or in an error's quotation.
        yield from _MENTION.findall(node.rawsource)
