"""Find the library of each object that a page describes without naming its module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..core.names import top_level
from ..library.description import Description, Detail, ObjectKind
from ..library.presence import is_library
from ..model.document import WrittenSignature
from ..model.findings import Status, Verdict
from ..model.settings import EVERY_LIBRARY
from .check import Context, SiteFacts


def with_modules(
    requests: Sequence[WrittenSignature], context: Context
) -> dict[WrittenSignature, WrittenSignature | Verdict]:
    """Return each request under its full name, or its verdict if no one library has that name."""
    found: dict[WrittenSignature, WrittenSignature | Verdict] = {each: each for each in requests}
    bare = [request for request in requests if _may_lack_module(request, context)]
    if not bare:
        return found
    firsts = sorted({top_level(request.name) for request in bare})
    listed = context.settings.libraries.keys() - {EVERY_LIBRARY}
    shown = set(map(top_level, context.site.documented)).difference(firsts)
    shown.update(_imported_by_conf(context.site))
    tops = sorted(listed | {top for top in shown if is_library(top, context.libraries)})
    names = [f"{top}.{first}" for top in tops for first in firsts]
    described = context.libraries.describe(names, Detail.EXISTENCE)
    for request in bare:
        first = top_level(request.name)
        homes = [top for top in tops if _is_own(described[f"{top}.{first}"])]
        if reason := context.skips.why(request.place, request.name):
            found[request] = Verdict(Status.SKIPPED, reason)
        elif len(homes) == 1:
            found[request] = replace(request, name=f"{homes[0]}.{request.name}", lacks_module=False)
        elif request.lacks_module:
            having = f"{' and '.join(homes)} each have" if homes else "no library of the site has"
            reason = f"the page names no module, and {having} '{first}'"
            found[request] = Verdict(Status.UNVERIFIED, reason)
        if isinstance(found[request], Verdict):
            context.coverage.skip(request.place, request.name)
    return found


def _imported_by_conf(site: SiteFacts) -> Iterator[str]:
    """Yield the project's own modules that ``conf.py`` has imported, as it does for a version."""
    for root in Path(site.srcdir).parents[:2] if site.conf else ():
        for folder in (root, root / "src"):
            names = [file.stem for file in folder.glob("*.py")]
            names += (file.parent.name for file in folder.glob("*/__init__.py"))
            yield from (name for name in names if name in site.imported)


def _may_lack_module(request: WrittenSignature, context: Context) -> bool:
    """Return whether a name has no module, or starts with a class, as ``Store.fetch`` does."""
    first = top_level(request.name)
    is_class = first[0].isupper() and first not in context.settings.libraries
    return request.lacks_module or (is_class and not is_library(first, context.libraries))


def _is_own(found: Description) -> bool:
    """Return whether a library has the object, and has not merely imported it for its own use."""
    package = found.file.partition("/")[0].removesuffix(".py")
    is_defined_there = package.strip("_") == top_level(found.name).strip("_")
    # A compiled object has no line, and is given the file of whichever module holds it.
    is_placed = bool(found.line) or found.kind is ObjectKind.VALUE
    return found.exists and found.kind is not ObjectKind.MODULE and is_placed and is_defined_there
