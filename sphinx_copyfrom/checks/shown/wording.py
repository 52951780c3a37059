"""The finding for a part of a group that failed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...core.findings import Problem, quote, shorten
from ...examples import failures
from ...examples.compare.difference import marked
from ...examples.compare.output import Tolerance
from ...library.outcome import Outcome
from .groups import Member
from .misses import Miss
from .model import Role

_MOST_SHOWN = 20
_MOST_KEPT_CHARACTERS = 4000


def detail_of(source: str) -> str:
    return shorten(" ".join(source.split()), 120)


def problem_of(member: Member, found: Sequence[Miss], outcome: Outcome, hint: str = "") -> Problem:
    """It tells of every miss. The first gives it its kind and its detail."""
    first = found[0]
    subject = member.setting or {Role.SETUP: "The testsetup", Role.CLEANUP: "The testcleanup"}.get(
        member.role, "The example"
    )
    if member.block and member.block.docstring:
        subject += f" of {member.block.docstring}"
    consequence = ", so its group was not run" * (member.role is Role.SETUP)
    lines = [f"{subject} {first.happened}{consequence}.", *_evidence(member, first)]
    for miss in found[1:_MOST_SHOWN]:
        where = member.block.place_at(miss.line).line if member.block else miss.line + 1
        lines += [f"At line {where} it also {miss.happened}:", *_evidence(member, miss)]
    if len(found) > _MOST_SHOWN:
        lines.append(f"{len(found) - _MOST_SHOWN} more of its statements fail.")
    if first.texts and member.role in (Role.SETUP, Role.CLEANUP):
        lines.append("Such code must print nothing.")
    elif first.texts and member.role is Role.CODE and not member.output:
        lines.append("Add a testoutput after it.")
    else:
        lines.append(hint or first.advice)
    kept = [
        shorten(outcome.without_scratch(text), _MOST_KEPT_CHARACTERS).rstrip("\n")
        for text in first.texts or ()
    ]
    want, got = kept or (None, None)
    message = outcome.without_scratch("\n".join(lines))
    return Problem(
        first.kind, message, detail_of(first.source), want, got, failures.log_tail(outcome)
    )


def _evidence(member: Member, miss: Miss) -> Iterator[str]:
    code = miss.source.rstrip("\n")
    if code:
        is_session = member.role is Role.SESSION
        yield quote(">>> " + code.replace("\n", "\n... ") if is_session else code, 8)
    if miss.error:
        yield quote(miss.error)
    if miss.texts:
        shown = f" at line {member.output.place.line}" if member.output else ""
        yield f"Expected{shown} (-) and actual (+):"
        yield from marked(*miss.texts, Tolerance(), frozenset(miss.flags), exact=True)
