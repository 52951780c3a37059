"""What docstrings say of parameters, against their live objects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from ...core.names import is_dotted_name
from ...engine.check import Check, Context, Entry
from ...engine.skips import Skip
from ...library.description import Detail
from ...model.settings import Settings
from ...sphinx import records
from ...sphinx.nodes import walk
from ...sphinx.read import shown_docstrings
from .model import DOCSTRING, UNDOCUMENTED, DocstringRequest, DocstringResult

_WITH_PARAMETERS = ("function", "decorator", "method", "class", "exception")


def _read(app: Sphinx, doctree: nodes.document) -> None:
    if not app.config.copyfrom_check_docstrings:
        return
    shown = shown_docstrings.of_page(app.env, doctree)
    signatures: dict[str, str] = defaultdict(str)
    for node in walk(doctree) if shown else ():
        if isinstance(node, addnodes.desc_signature):
            signatures[shown_docstrings.name_of(node)] += "".join(node.rawsource.partition("(")[1:])
    # Autodoc may show the docstring of __init__ after that of its class.
    for name, docstring in {each.name: each for each in reversed(shown)}.items():
        if docstring.what in _WITH_PARAMETERS and is_dotted_name(name):
            place = shown_docstrings.place_of(app.env, docstring)
            records.ask(app.env, DocstringRequest(place, name, signatures[name]))
            if shown[docstring]:
                records.ask(app.env, Skip(place, shown[docstring]))


class Docstrings(Check[DocstringRequest, DocstringResult]):
    request_types = (DocstringRequest,)
    order = 410
    section = "docstrings"
    nouns = ("docstring", "docstrings")
    kinds = (DOCSTRING, UNDOCUMENTED)

    def setup(self, app: Sphinx) -> None:
        app.connect("doctree-read", _read)

    def is_on(self, settings: Settings) -> bool:
        return settings.check_docstrings

    def asks(self, request: DocstringRequest) -> Iterator[tuple[str, Detail]]:
        yield request.name, Detail.CLAIMS

    def judge(
        self, requests: Sequence[DocstringRequest], context: Context
    ) -> Mapping[DocstringRequest, DocstringResult]:
        if not requests:
            return {}
        from .judge import check_docstrings

        return check_docstrings(requests, context)

    def entry(self, request: DocstringRequest, result: DocstringResult) -> Entry | None:
        if result.status is None:
            return None
        return Entry(
            request.place, request.name, result.status, result.reason, {"ref": request.name}
        )


CHECK = Docstrings()
