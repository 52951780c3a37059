"""Check what docstrings say of parameters, results and members against their live objects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...core.names import is_dotted_name
from ...engine.check import Check, Context, Entry
from ...engine.skips import Skip
from ...library.description import Detail
from ...model.document import Document, Part
from ...model.settings import Settings
from .model import DOCSTRING, UNDOCUMENTED, DocstringRequest, DocstringResult

_WITH_PARAMETERS = ("function", "decorator", "method", "class", "exception")


class DocstringCheck(Check[DocstringRequest, DocstringResult]):
    """Checks the docstring of each function and class that a document shows."""

    request_types = (DocstringRequest,)
    order = 410
    section = "docstrings"
    nouns = ("docstring", "docstrings")
    kinds = (DOCSTRING, UNDOCUMENTED)

    reads = (Part.DOCSTRINGS,)

    def collect(self, document: Document, settings: Settings) -> Iterator[DocstringRequest | Skip]:
        signatures: dict[str, str] = defaultdict(str)
        for entry in document.entries:
            signatures[entry.name] += "".join(entry.source.partition("(")[1:])
        # Autodoc may show the docstring of __init__ after that of its class, under the same name.
        first_shown = {docstring.name: docstring for docstring in reversed(document.docstrings)}
        for name, docstring in first_shown.items():
            if docstring.kind in _WITH_PARAMETERS and is_dotted_name(name):
                yield DocstringRequest(docstring.place, name, signatures[name])
                if docstring.skip:
                    yield Skip(docstring.place, docstring.skip)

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
        keys = {"ref": request.name}
        return Entry(
            request.place, request.name, result.status, result.reason, keys, result.excused_by
        )
