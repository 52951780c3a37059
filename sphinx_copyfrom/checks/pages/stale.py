"""Compare the prose of each hand-written object's docstring with the record of its last review."""

from __future__ import annotations

import difflib
import glob
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...core.codec import digest
from ...core.names import top_level
from ...engine import homes
from ...engine.check import Context
from ...library.description import Description, Detail, ObjectKind
from ...library.presence import is_library
from ...model.document import WrittenSignature
from ...model.findings import Finding, Place, Problem, Status, Verdict, quote, shorten
from ...model.kinds import SYNTAX
from .model import STALE_PAGE, DescribedObject, Review
from .prose import paragraphs_of
from .reviewed import DamagedFileError, Digests, Key, ReviewedFile

NEVER_REVIEWED = "the page has never been reviewed"
_MOST_SHOWN = 8


def check_reviews(
    requests: Sequence[DescribedObject], context: Context
) -> dict[DescribedObject, Review]:
    """Return the state of each object's review, and report the pages that are stale."""
    path = context.settings.reviewed
    try:
        records = _Records(ReviewedFile.read(path), context.site.srcdir)
    except DamagedFileError as error:
        problem = Problem(SYNTAX, str(error), "damaged")
        place = Place("", path, error.line)
        context.reporter.record(Finding(place, "copyfrom_reviewed", problem, whole_library=True))
        context.coverage.kinds.discard(STALE_PAGE)
        reason = "the reviewed file is damaged"
        return {request: Review(request.name, Status.UNVERIFIED, reason) for request in requests}

    names, reviews = _full_names(requests, context)
    recorded = {each: records.find(Key.make(name, each.place.page)) for each, name in names.items()}
    reviews |= _compare(names, recorded, context)
    for request, review in reviews.items():
        if review.problem:
            context.reporter.add(request.place, review.name, review.problem)
        elif not review.digests:
            context.coverage.skip(request.place, review.name)
    chosen = context.site.chosen
    if count := sum(
        review.reason == NEVER_REVIEWED and (chosen is None or request.place.page in chosen)
        for request, review in reviews.items()
    ):
        context.remark(
            f"The reviewed file has no record of {count} hand-written "
            f"{'object' if count == 1 else 'objects'}. Run `sphinx-copyfrom review --new`."
        )
    return reviews


class _Records:
    """Finds the record of an object's page, also after the page has been moved."""

    def __init__(self, file: ReviewedFile, srcdir: str) -> None:
        self._records, self._srcdir = file.records, srcdir
        self._keys: dict[str, list[Key]] = defaultdict(list)
        for key in file.records:
            self._keys[key.name].append(key)

    def find(self, key: Key) -> Digests | None:
        if key in self._records:
            return self._records[key]
        moved = (old for old in self._keys[key.name] if not page_exists(old.page, self._srcdir))
        return next((self._records[old] for old in moved), None)


def page_exists(page: str, srcdir: str) -> bool:
    """Return whether the site has a file for a page's name, whatever the file's suffix."""
    return bool(glob.glob(f"{glob.escape(os.path.join(srcdir, page))}.*"))


def _full_names(
    requests: Sequence[DescribedObject], context: Context
) -> tuple[dict[DescribedObject, str], dict[DescribedObject, Review]]:
    """Return the full name of each object that can be looked up, and the result of the others."""
    signatures = {
        WrittenSignature(each.place, each.name, (), lacks_module=each.lacks_module): each
        for each in requests
    }
    names, reviews = {}, {}
    for signature, placed in homes.with_modules(list(signatures), context).items():
        request = signatures[signature]
        if isinstance(placed, Verdict):
            reviews[request] = Review(request.name, placed.status, placed.reason)
        elif reason := context.skips.why(request.place, placed.name):
            reviews[request] = Review(placed.name, Status.SKIPPED, reason)
        else:
            names[request] = placed.name
    # Pages also use these directives for settings and for the reader's modules.
    tops = set(map(top_level, names.values())) - context.settings.libraries.keys()
    others = {top for top in tops if not is_library(top, context.libraries)}
    for request, name in names.items():
        if top_level(name) in others:
            reason = f"{top_level(name)} is no installed library"
            reviews[request] = Review(name, Status.UNVERIFIED, reason)
    return {each: name for each, name in names.items() if each not in reviews}, reviews


def _compare(
    names: Mapping[DescribedObject, str],
    recorded: Mapping[DescribedObject, Digests | None],
    context: Context,
) -> dict[DescribedObject, Review]:
    """Compare each docstring with its record, unless the result is cached."""
    libraries, reviews = context.libraries, {}
    keys = {request: digest("review", name, recorded[request]) for request, name in names.items()}
    for request, name in names.items():
        context.reporter.note_library(request.place, name)
        if cached := libraries.of(name).recall(Review, keys[request]):
            reviews[request] = cached
    waiting = {request: name for request, name in names.items() if request not in reviews}
    described = libraries.describe(waiting.values(), Detail.PROSE)
    for request, name in waiting.items():
        found = described[name]
        reviews[request] = _review(found, recorded[request])
        if found.kind is ObjectKind.UNAVAILABLE:
            context.reporter.require(request.place, name, found)
        else:
            libraries.of(name).remember(keys[request], reviews[request])
    return reviews


def _review(found: Description, record: Digests | None) -> Review:
    """Return the state of one review. The check of signatures reports an object that is gone."""
    if found.kind is ObjectKind.MISSING:
        return Review(found.name, Status.UNVERIFIED, f"{found.name} does not exist")
    if not found.exists:
        return Review(found.name, Status.UNVERIFIED, found.why_unchecked)
    paragraphs = [each for docstring in found.docstrings for each in paragraphs_of(docstring.text)]
    digests = Digests.of(paragraphs)
    review = Review(found.name, Status.VERIFIED, digests=str(digests))
    if record is None:
        return replace(review, status=Status.UNVERIFIED, reason=NEVER_REVIEWED)
    if record.whole != digests.whole:
        lines = [
            f"The docstring of {found.name} has changed since this page was reviewed.",
            *_changes(record, digests, paragraphs),
            "Bring the page up to date, and then run `sphinx-copyfrom review` on it.",
        ]
        # A baseline knows only this change, so a later one is reported again.
        cause = "the docstring has changed"
        problem = Problem(STALE_PAGE, "\n".join(lines), digests.whole, cause=cause)
        return replace(review, status=Status.FAILED, problem=problem)
    if not paragraphs:
        return replace(review, status=Status.UNVERIFIED, reason="the object has no docstring")
    return review


def _changes(old: Digests, new: Digests, paragraphs: Sequence[str]) -> Iterator[str]:
    """Yield the lines that show the new paragraphs, and that tell where old ones are gone."""
    added = [
        text
        for text, own in zip(paragraphs, new.paragraphs, strict=True)
        if own not in old.paragraphs
    ]
    if added:
        yield "This is new or reworded:"
        yield from map(quote, added[:_MOST_SHOWN])
        if added[_MOST_SHOWN:]:
            yield f"  | … and {len(added) - _MOST_SHOWN} more"
    removals = list(_removals(old, new, paragraphs))
    yield from removals
    if not (added or removals):
        yield "Its paragraphs were moved or repeated."


def _removals(old: Digests, new: Digests, paragraphs: Sequence[str]) -> Iterator[str]:
    """Yield a sentence for each place at which the docstring has lost paragraphs."""
    matcher = difflib.SequenceMatcher(None, old.paragraphs, new.paragraphs, autojunk=False)
    for _, start, stop, new_start, new_stop in matcher.get_opcodes():
        gone = sum(own not in new.paragraphs for own in old.paragraphs[start:stop])
        if (count := gone - (new_stop - new_start)) > 0:
            what = "A paragraph is" if count == 1 else f"{count} paragraphs are"
            if new_stop:
                yield f"{what} gone after this one:\n{quote(shorten(paragraphs[new_stop - 1], 80))}"
            else:
                yield f"{what} gone from its start."
