"""Check the rules of format that the site's own scripts enforce. No library is asked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ...core.text import LINE_END
from ...engine.check import Check, Context
from ...model.document import Document, Part
from ...model.settings import Settings
from ...porting.model.mapping import MappingRequest
from .. import formats
from . import api_pages
from .corrections import Corrections
from .model import FORMAT, BrokenRule
from .references import Reference, dead_references, read_references

_Request = BrokenRule | Reference


class SiteRules(Check[_Request, None]):
    """The check of labels, links, folders and the outline of mapping pages."""

    request_types = (BrokenRule, Reference)
    order = 980  # Its corrections give way to those of all other checks.
    kinds = (FORMAT,)
    reads = (Part.SIGNATURES,)

    def collect(self, document: Document, settings: Settings) -> Iterable[_Request]:
        if document.path.endswith(".rst"):
            lines = LINE_END.split(document.text.removeprefix("\ufeff"))
            yield from api_pages.broken_rules(document, lines)
            yield from read_references(document.place, lines)

    def judge(self, requests: Sequence[_Request], context: Context) -> Mapping[_Request, None]:
        references = [request for request in requests if isinstance(request, Reference)]
        corrections = Corrections(context)
        for rule in (
            *(request for request in requests if isinstance(request, BrokenRule)),
            *dead_references(references, context.site.srcdir),
            *_misfiled(context.requests_of(MappingRequest)),
        ):
            edits = corrections.edits(rule.place.path, rule.correction)
            context.reporter.add(rule.place, rule.ref, rule.problem, edits)
        return dict.fromkeys(requests)


def _misfiled(mappings: Sequence[MappingRequest]) -> Iterator[BrokenRule]:
    """Yield the pages that lie beside the folders of the categories, on a site that has them."""
    for mapping in mappings:
        path = Path(mapping.place.path)
        root = next((folder for folder in path.parents if folder.name == formats.ROOT), None)
        is_filed = path.parent.parent == root and formats.category_of_folder(path.parent.name)
        if not (root and mapping.handwritten and mapping.is_first) or is_filed:
            continue
        if any((root / name).is_dir() for name in formats.FOLDERS.values()):
            folder = formats.folder_of_label(mapping.label)
            advice = f"Move it to {formats.ROOT}/{folder}" if folder else "Choose another category"
            message = f"The page is not in the folder of a category.\n{advice}."
            yield BrokenRule(mapping.place, mapping.source, message, "folder")
