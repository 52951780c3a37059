"""The names of a library that pages and docstrings mention."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from docutils import nodes
from sphinx.application import Sphinx

from ...engine.check import Check, Context, Entry
from ...model.findings import Verdict
from ...model.settings import Settings
from .model import Mention


def _read(app: Sphinx, doctree: nodes.document) -> None:
    if app.config.copyfrom_check_names:
        from ...sphinx.read.mentions import request_mentions

        request_mentions(app.env, doctree)


class NamesCheck(Check[Mention, Verdict | None]):
    """A mention has no verdict if it turns out to be about no library of the site."""

    request_types = (Mention,)
    order = 450
    section = "names"
    nouns = ("name", "names")

    def setup(self, app: Sphinx) -> None:
        app.connect("doctree-read", _read)

    def is_on(self, settings: Settings) -> bool:
        return settings.check_names

    def judge(
        self, requests: Sequence[Mention], context: Context
    ) -> Mapping[Mention, Verdict | None]:
        if not requests:
            return {}
        from .judge import check_names

        return check_names(requests, context)

    def entry(self, request: Mention, result: Verdict | None) -> Entry | None:
        if result is None:
            return None
        return Entry(request.place, request.ref, result.status, result.reason, {"ref": request.ref})


CHECK = NamesCheck()
