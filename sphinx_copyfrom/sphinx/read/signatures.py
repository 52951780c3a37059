"""Find the hand-written signatures of a page: in descriptions, in titles, and given to autodoc."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform

from ...core.names import is_dotted_name, plain
from ...model.document import ListItem, Part, ShownAs, WrittenSignature
from ...model.findings import Place
from .. import records
from ..nodes import walk
from ..state import is_read
from . import docstrings, sources
from .parameter_lists import LISTED, list_in

_CHECKED = {"function", "class", "method", "classmethod", "staticmethod", "exception"}
_DATA = {"attribute", "property", "data"}
#: How many sibling nodes to search for other signatures of an object. A directive makes two nodes.
_FARTHEST_FORM = 40
_FOUND = "copyfrom_signatures"
_METHODS = re.compile(r"methods?|方法", re.IGNORECASE)
_CALL = re.compile(r"([A-Za-z_]\w*) ?\((.*)\)", re.ASCII)
#: ``.. autoclass:: Reader()`` is how a page hides a constructor, and says nothing of it.
_AUTODOC_DIRECTIVE = re.compile(
    r"\s*(?:\.\. +|[`:~]{3,} *\{)auto(?!(?:class|exception)\W+[\w.]+ *\( *\))\w+(?: ?::|\})"
    r" *(([\w.]+) *(\(.*\)).*)"
)


class ReadSignatures(SphinxTransform):
    """Collects the hand-written signatures of a page.

    It runs before a translation replaces the page's text, so that no verdict depends on one.
    """

    default_priority = 15

    def apply(self, **options: Any) -> None:
        if not is_read(self.env, Part.SIGNATURES):
            return
        elements = walk(self.document)
        descriptions = [node for node in elements if isinstance(node, addnodes.desc)]
        namesakes = frozenset(
            node["module"]
            for description in descriptions
            for node in description.children
            if description["objtype"] == "class" and isinstance(node, addnodes.desc_signature)
            if node.get("module") and node.get("fullname") == node["module"]
        )
        found: Any = self.env.current_document.setdefault(_FOUND, [])
        found += [(signature, node) for node in elements for signature in self._module(node)]
        has_autodoc = any(map(sources.is_autodoc, descriptions))
        given = list(_given_signatures(self.env)) if has_autodoc else []
        for description in descriptions:
            content = description[-1]
            assert isinstance(content, nodes.Element)
            fields = content.attributes.pop(LISTED, ())
            if description["domain"] != "py" or description["objtype"] not in _CHECKED | _DATA:
                continue
            if sources.is_autodoc(description):
                found += [(signature, description) for signature in _given_to(description, given)]
            else:
                found += [
                    (signature, description)
                    for signature in self._requests(description, fields, namesakes)
                ]
                if description["objtype"] == "class":
                    found += self._titled(description)

    def _titled(self, cls: addnodes.desc) -> Iterator[tuple[WrittenSignature, nodes.Element]]:
        """Yield the signature and the section of each method that is given as a title."""
        owners, lines = list(_signatures(cls)), sources.source_text(self.env).split("\n")
        for section, name, text in _titled_methods(cls, owners[0]) if len(owners) == 1 else ():
            title, *body = section.children
            line = title.line or 1
            if name in "".join(lines[line - 2 : line - 1]):  # Docutils gave the underline's line.
                line -= 1
            place = sources.place_of(self.env, title.source, line)
            items, mentioned = list_in(body)
            signature = WrittenSignature(place, f"{owners[0]}.{name}", (text,), items, mentioned)
            yield replace(signature, lacks_module=_lacks_module(cls[0], owners[0])), section

    def _module(self, node: nodes.Element) -> Iterator[WrittenSignature]:
        if node.get("ismod") and node.source and not docstrings.is_source(node.source):
            for name, entry in self.env.domains.python_domain.modules.items():
                is_this_node = entry.docname == self.env.docname and entry.node_id in node["ids"]
                if is_this_node and is_dotted_name(name):
                    place = sources.place_of(self.env, node.source, node.line)
                    yield WrittenSignature(place, name, (name,), is_data=True)

    def _requests(
        self, description: addnodes.desc, fields: tuple[ListItem, ...], namesakes: Collection[str]
    ) -> Iterator[WrittenSignature]:
        """Yield a signature for each object that a description names.

        ``namesakes`` are the modules with a class of their own name, such as ``datetime``.
        """
        signatures, kind = _signatures(description), description["objtype"]
        parent = description.parent
        after = parent.children[parent.index(description) + 1 :]
        bullets, mentioned = list_in([*description[-1].children, *after])
        items = fields or bullets
        for name, group in signatures.items():
            place = sources.place_of(self.env, group[0].source, group[0].line)
            written = tuple(node.rawsource for node in group)
            # A list under several objects is not checked, since its items could be of any of them.
            parameters = items if len(signatures) == 1 else ()
            beside = tuple(_beside(description, name))
            module, fullname = group[0].get("module"), group[0].get("fullname")
            is_member = "method" in kind or kind in ("attribute", "property")
            is_hidden = is_member and module in namesakes and name == fullname
            meant = f"{module}.{name}" if is_hidden else name
            if kind in _DATA:
                signature = WrittenSignature(place, meant, written, is_data=True)
            else:
                signature = WrittenSignature(place, meant, written, parameters, mentioned, beside)
            yield replace(
                signature,
                shown_as=_shown_as(kind, group[0]),
                lacks_module=_lacks_module(group[0], name),
            )


def _shown_as(kind: str, node: addnodes.desc_signature) -> ShownAs:
    """Return what a signature presents its object as, from the words before the object's name."""
    before_brackets = node.astext().partition("(")[0]
    if before_brackets.startswith("@"):
        return ShownAs.DECORATOR
    if kind in ("class", "exception"):
        return ShownAs.CLASS
    if kind == "function":
        return ShownAs.FUNCTION
    is_marked = {"classmethod", "static", "staticmethod"}.intersection(before_brackets.split())
    return ShownAs.METHOD if kind == "method" and not is_marked else ShownAs.OTHER


def of_page(env: BuildEnvironment) -> Iterator[WrittenSignature]:
    """Yield the signatures, now that it is known which of them a ``copyfrom-skip`` covers."""
    for signature, node in env.current_document.get(_FOUND) or ():
        yield replace(signature, skip=records.why_skipped(node))


def _given_to(
    description: addnodes.desc, given: list[_GivenSignature]
) -> Iterator[WrittenSignature]:
    """Yield the signatures that the page has given to autodoc for this description."""
    for name, group in (_signatures(description) if given else {}).items():
        for signature in given:
            if signature.has_made(name, group[0]) and not _lacks_module(group[0], name):
                beside = tuple(_beside(description, name))
                yield WrittenSignature(
                    signature.place, name, (signature.text,), beside=beside, is_abridged=True
                )


def _signatures(description: addnodes.desc) -> dict[str, list[addnodes.desc_signature]]:
    signatures: dict[str, list[addnodes.desc_signature]] = {}
    for node in description.children:
        if isinstance(node, addnodes.desc_signature) and (name := _full_name(node)):
            signatures.setdefault(name, []).append(node)
    return signatures


def _beside(description: addnodes.desc, name: str) -> Iterator[str]:
    """Yield the other signatures of an object, from the descriptions next to this one."""
    siblings, position = description.parent.children, description.parent.index(description)
    for indices in (range(position - 1, -1, -1), range(position + 1, len(siblings))):
        for node in (siblings[index] for index in indices[:_FARTHEST_FORM]):
            if isinstance(node, addnodes.desc) and (group := _signatures(node).get(name)):
                yield from (signature.rawsource for signature in group)
            elif not isinstance(node, addnodes.index | nodes.target):
                break


def _full_name(node: addnodes.desc_signature) -> str:
    """Return an object's name, with its module if the page gives one, or "" if it has no name."""
    # Sphinx gives no name where it cannot parse the signature.
    name = node.get("fullname") or plain(node.rawsource).partition("(")[0].strip()
    if module := node.get("module"):
        name = name if name.startswith(f"{module}.") else f"{module}.{name}"
    return name if is_dotted_name(name) else ""


def _lacks_module(node: nodes.Node, name: str) -> bool:
    """Return whether the page does not say which module a signature's object is in."""
    assert isinstance(node, nodes.Element)
    is_nested = isinstance(node.parent.parent, addnodes.desc_content)
    is_in_bare_class = is_nested and "." not in node.get("class", ".")
    return not node.get("module") and (is_in_bare_class or "." not in name)


def _titled_methods(cls: addnodes.desc, name: str) -> Iterator[tuple[nodes.section, str, str]]:
    """Yield the section, name and signature of each method that a page gives as a title.

    Such a section, titled for example ``set_lr(value)``, follows the class. It stands under the
    title "Methods", or right under a title that is the class's name.
    """
    parent = cls.parent
    is_class_section = isinstance(parent, nodes.section) and _title(parent) in (
        name,
        name.split(".")[-1],
    )
    for node in parent.children[parent.index(cls) + 1 :]:
        if node.next_node(addnodes.desc, include_self=True):
            return
        if isinstance(node, nodes.section):
            sections = [node] if is_class_section else []
            if _METHODS.fullmatch(_title(node)):
                sections += node.findall(nodes.section)
            for section in sections:
                if call := _CALL.fullmatch(_title(section)):
                    # Empty brackets only mark a title as a method's.
                    yield section, call[1], call[0] if call[2].strip() else call[1]


def _title(section: nodes.Element) -> str:
    title = section[0]
    if not isinstance(title, nodes.title):
        return ""
    return plain(title.rawsource).replace("\\", "").strip()


@dataclass(frozen=True)
class _GivenSignature:
    """A signature in an autodoc directive, as in ``.. autofunction:: read(path)``."""

    place: Place
    text: str
    name: str
    parameters: str

    def has_made(self, name: str, node: addnodes.desc_signature) -> bool:
        """Return whether a node was made from this signature.

        A line that only shows such a directive, as in a code block, has made no node.
        """
        is_shown = "".join(self.parameters.split()) in "".join(node.rawsource.split())
        return is_shown and f".{name}".endswith(f".{self.name}")


def _given_signatures(env: BuildEnvironment) -> Iterator[_GivenSignature]:
    """Yield the signatures from the page's text, since autodoc's nodes do not tell their origin."""
    texts = {sources.page_path(env): sources.source_text(env).split("\n")}
    texts |= {file: sources.lines_of(env, file) for file in sources.included_files(env)}
    for file, lines in texts.items():
        for number, line in enumerate(lines, 1):
            if match := _AUTODOC_DIRECTIVE.match(line):
                place = Place(env.docname, file, number)
                yield _GivenSignature(place, match[1].strip(), match[2], match[3])
