"""The examples that pages and autodoc's docstrings already show."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sphinx.application import Sphinx

from ...engine.check import Check, Context
from ...pages import docstrings, records
from . import reading
from .model import Unchecked


class ShownExamples(Check[Unchecked, None]):
    request_types = (Unchecked,)
    order = 110
    section = "examples"
    nouns = ("example", "examples")

    def setup(self, app: Sphinx) -> None:
        docstrings.setup(app)
        app.connect("env-get-outdated", records.moved)
        app.connect("doctree-read", reading.count)

    def judge(self, requests: Sequence[Unchecked], context: Context) -> Mapping[Unchecked, None]:
        for request in requests:
            for ref in request.refs:
                context.ledger.skip(request.place, ref)
        if total := sum(request.count for request in requests):
            shown = "1 example is" if total == 1 else f"{total} examples are"
            context.remarks.append(
                f"{shown} shown and not checked: set copyfrom_check_examples = True."
            )
        return dict.fromkeys(requests)


CHECK = ShownExamples()
