"""Reuse a marker's result for a docstring that autodoc also shows, so that its code runs once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...engine.check import Context
from ...examples.lines import display
from ...examples.session import Result
from ...model.findings import Status
from ...readers.pieces import piece_of
from .markers.model import ExampleRequest, ExampleResult
from .model import ShownBlock


class Copied:
    """The passing results of the site's markers, by the name of the object that they copy from."""

    def __init__(self, context: Context) -> None:
        self._by_name: dict[str, list[ExampleResult]] = defaultdict(list)
        for request in context.requests_of(ExampleRequest):
            result: ExampleResult = context.results[request]
            # A failure cannot be reused, since a marker's verdict does not say which block failed.
            if result.checked.status in (Status.PASSED, Status.PARTIAL) and not request.compare:
                self._by_name[result.ref.partition(":")[0]].append(result)
                self._by_name[result.qualname].append(result)

    def results(self, blocks: Sequence[ShownBlock]) -> dict[ShownBlock, Result]:
        """Return results for all the blocks of a docstring, or for none of them.

        One block may need the names of another, so they cannot run separately.
        """
        first, results = blocks[0], {}
        path, parts = Path(first.place.path).as_posix(), first.docstring.split(".")
        # A marker may reach the object by another of its names.
        named = (m for n in range(len(parts)) for m in self._by_name.get(".".join(parts[n:]), ()))
        markers = [result for result in named if result.file and path.endswith("/" + result.file)]
        markers += self._by_name.get(first.docstring, ())
        for block in blocks if markers else ():
            code = f"\n\n{display((piece_of(block.text),))}\n\n"
            marker = next((result for result in markers if code in f"\n\n{result.code}\n\n"), None)
            if marker is None:
                return {}
            ran = marker.checked
            results[block] = Result(ran.status, ran.reason, cached=ran.cached)
        return results
