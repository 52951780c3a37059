"""Combine a mapping's signatures, calls and conversions into its one result."""

from __future__ import annotations

import re
from dataclasses import replace

from ...core.names import without_label
from ...model.findings import Status
from ..model.conversion import ConversionRequest, ConversionResult
from ..model.mapping import MappingRequest
from ..model.result import Behavior, MappingResult, TriedCall


def with_final_status(
    result: MappingResult, is_call_refuted: bool, is_conversion_refuted: bool
) -> MappingResult:
    """Return the result with the status that its calls and conversions leave it."""
    if is_call_refuted or is_conversion_refuted:
        reason = "a call gives another result" if is_call_refuted else "its conversion fails"
        if result.status is Status.FAILED:
            reason = result.reason
        return replace(result, status=Status.FAILED, reason=reason, is_contradicted=True)
    if result.status is not Status.VERIFIED:
        return result
    if result.has_syntax_error:
        return replace(result, status=Status.UNVERIFIED, reason="a part of it cannot be read")
    if result.behavior is Behavior.DIFFERS:
        # The libraries show that there is a difference, but not that the page describes it rightly.
        reason = "the results differ, and the page describes a difference"
        return replace(result, status=Status.PARTIAL, reason=reason)
    return result


def uses_both_sides(conversion: ConversionRequest, mapping: MappingRequest) -> bool:
    """Return whether a conversion's code names the mapped APIs, and so is evidence about them."""

    def names(code: str, api: str) -> bool:
        last = api.rpartition(".")[2]
        # An operator calls a special method without naming it. A target may also be a literal.
        is_unnamed = last.startswith("__") or not last.isidentifier()
        return is_unnamed or last in re.findall(r"\w+", f"{conversion.given}\n{code}")

    source, *targets = mapping.sides
    return names(conversion.code[0], source) and (
        not targets or any(names(conversion.code[1], target) for target in targets)
    )


def as_call(request: ConversionRequest, result: ConversionResult) -> TriedCall | None:
    """Return a conversion as one of its mapping's calls, or None if nothing was compared."""
    if result.behavior is Behavior.UNTRIED:
        return None
    a, b = (
        "\n".join(filter(None, (f"import {without_label(name)}", request.given, code)))
        for name, code in zip(request.libraries, request.code, strict=True)
    )
    return TriedCall(a, b, result.behavior, f"a conversion: {result.reason}")
