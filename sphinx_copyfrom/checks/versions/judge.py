"""Compare a stated least Python with the one that the project declares."""

from __future__ import annotations

from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from ...core.pyproject import metadata_above
from ...engine.check import Context
from ...model.findings import Problem, Status, Verdict
from .model import REF, VERSION, LeastPython


def judge_claim(claim: LeastPython, context: Context) -> Verdict | None:
    """Return the verdict on a claim, or None if the claim is not about the project."""
    project = metadata_above(Path(claim.place.path).parent)
    if claim.subject and canonicalize_name(claim.subject) != canonicalize_name(project.name):
        return None
    least = _least(project.requires_python)
    if claim.version == least and not claim.skipped:
        return Verdict(Status.PASSED)
    if claim.skipped:
        verdict = claim.skipped.verdict(Status.SKIPPED)
    elif least is None:
        verdict = Verdict(Status.UNVERIFIED, "no pyproject.toml declares a least Python")
    elif claim.version > least and not claim.subject:
        verdict = Verdict(Status.UNVERIFIED, "it may be about a part that needs a newer Python")
    else:
        message = (
            "The page gives Python {}.{} as the least, but pyproject.toml has "
            "requires-python = '{}'.\nWrite {}.{} here, or correct pyproject.toml."
        ).format(*claim.version, project.requires_python, *least)
        context.reporter.add(claim.place, REF, Problem(VERSION, message, "least Python"))
        return Verdict(Status.FAILED)
    context.coverage.skip(claim.place, REF)
    return verdict


def _least(requires_python: str) -> tuple[int, int] | None:
    """Return the first minor version that a specifier allows, or None if it has no floor."""
    try:
        allowed = SpecifierSet(requires_python)
    except InvalidSpecifier:
        return None
    versions = [(2, minor) for minor in range(8)] + [(3, minor) for minor in range(100)]
    for major, minor in versions:
        if any(allowed.contains(f"{major}.{minor}.{micro}") for micro in (0, 99)):
            return (major, minor) if minor or major > 2 else None
    return None
