"""Start a marker's example as soon as its docstring is known, while Sphinx reads on."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from functools import partial

from ....library.description import Description, Detail
from ....library.libraries import Libraries
from ....model.findings import MalformedError
from .model import ExampleRequest, Excerpt


def begin_examples(requests: Iterable[ExampleRequest], libraries: Libraries) -> None:
    for request in requests:
        with contextlib.suppress(MalformedError):  # Judging reports it.
            excerpt = Excerpt.of(request, libraries)
            if not excerpt.source and excerpt.no_run is None:
                name = excerpt.reference.name
                libraries.of(name).expect(
                    name, Detail.DOCSTRING, partial(_begin, excerpt, libraries)
                )


def _begin(excerpt: Excerpt, libraries: Libraries, found: Description) -> None:
    from ....examples.runner import begin_sessions
    from .copying import copy, session_of

    if found.exists and (selection := copy(excerpt, found)[1]):
        begin_sessions([session_of(excerpt, found, selection, libraries.of(found.name))], libraries)
