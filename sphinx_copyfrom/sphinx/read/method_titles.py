"""Methods that a page gives as the titles of sections, such as ``set_lr(value)``."""

from __future__ import annotations

import re
from collections.abc import Iterator

from docutils import nodes
from sphinx import addnodes

from ...core.names import plain

_METHODS = re.compile(r"methods?|方法", re.IGNORECASE)
_CALL = re.compile(r"([A-Za-z_]\w*) ?\((.*)\)", re.ASCII)


def titled_methods(cls: addnodes.desc, name: str) -> Iterator[tuple[nodes.section, str, str]]:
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
