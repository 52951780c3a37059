"""Hand-written attributes, properties, data and modules, which only have to exist."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ...core.names import top_level
from ...engine.check import Context
from ...library.description import Description, Detail
from ...library.presence import as_missing, find_names, is_library
from ...model.document import WrittenSignature
from ...model.findings import Status, Verdict
from ...worker.protocol.names import NameKind, NameQuery


def look_for(
    requests: Sequence[WrittenSignature], context: Context
) -> dict[WrittenSignature, Verdict | Description]:
    """The verdict on each, or what is known of one that is missing."""
    libraries = context.libraries
    groups: dict[str, dict[WrittenSignature, NameQuery]] = defaultdict(dict)
    for each in requests:
        groups[top_level(each.name)][each] = NameQuery(each.name, NameKind.ANYTHING)
    results: dict[WrittenSignature, Verdict | Description] = {}
    for top, queries in groups.items():
        # These directives also make entries of the index for settings and the reader's modules.
        doubt, place = f"{top} is no installed library", next(iter(queries)).place
        answers = {}
        if top in libraries.settings.libraries or is_library(top, libraries):
            found = libraries.describe([top], Detail.EXISTENCE)[top]
            context.reporter.note_library(place, top)
            if context.reporter.require(place, top, found):
                answers = find_names(libraries.of(top), queries.values())
            else:
                doubt = found.why_unchecked
        for request, query in queries.items():
            answer = answers.get(query)
            if answer and answer.is_absent:
                results[request] = as_missing(answer)
            elif answer and answer.exists:
                results[request] = Verdict(Status.VERIFIED)
            else:
                results[request] = Verdict(Status.UNVERIFIED, answer.doubt if answer else doubt)
                context.coverage.skip(request.place, request.name)
    return results
