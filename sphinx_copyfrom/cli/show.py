"""The ``show`` command, which prints what a marker would copy."""

from __future__ import annotations

from dataclasses import replace

from ..checks.examples.markers.model import ExampleRequest, ExampleResult
from ..core.text import printable
from ..engine.step import judge
from ..examples.sources.selection import Examples, parse_reference
from ..library.description import Detail
from ..library.libraries import Libraries
from ..model.findings import NOWHERE, MalformedError, Status
from ..model.settings import Settings
from ..plugins import all_checks
from ..readers.markers import marker_text
from ..report.terminal import print_findings
from ..sites.site import UsageError


def show(text: str, run: bool, settings: Settings) -> int:
    """Print the example that a reference selects, run it if asked, and return the exit status."""
    try:
        reference = parse_reference(marker_text(text) or text)
    except MalformedError as error:
        raise UsageError(str(error)) from None
    request = ExampleRequest(NOWHERE, str(reference))
    with Libraries(replace(settings, run=run)) as libraries:
        results = judge([request], all_checks(), libraries)
        found = libraries.describe([reference.name], Detail.DOCSTRING)[reference.name]
    result: ExampleResult = results.of[request]
    if result.code is not None:
        print(printable(result.code) + "\n")
        print(f"From {found.where or found.name}.")
        if len(selectors := Examples(found.text).selectors) > 1:
            print("The docstring has: " + ", ".join(f"{found.name}:{name}" for name in selectors))
    if run and result.checked.status is not Status.MISSING:
        reason = f" ({result.checked.reason})" if result.checked.reason else ""
        print(f"Result: {result.checked.status}{reason}")
    elif result.code is None and not results.findings:
        print(f"Nothing is copied: {result.checked.reason}.")
    print_findings(results.findings)
    return 1 if results.findings else 0
