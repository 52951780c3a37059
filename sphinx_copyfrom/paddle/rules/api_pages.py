"""The site's rules for an API page: its label, its folder and its list of parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...model.document import Document, ShownAs, WrittenSignature
from ...porting.model.mapping import parsed
from ..api_page import api_of, label_of, page_of
from .model import BrokenRule, Correction
from .references import LABEL


def broken_rules(document: Document, lines: Sequence[str]) -> Iterator[BrokenRule]:
    """Yield the rules that a page breaks, if it is an API page."""
    if not (api := api_of(document.name)):
        return
    yield from _label(document, api, lines)
    for first in document.signatures[:1]:
        yield from _folder(document, api, first)
        # The page of an in-place API only points to the page of its original.
        if first.shown_as is ShownAs.FUNCTION and not api.endswith("_") and not first.skip:
            yield from _parameter_list(first)


def _label(document: Document, api: str, lines: Sequence[str]) -> Iterator[BrokenRule]:
    label, first = label_of(document.name), lines[0] if lines else ""
    if first.strip() == (expected := f".. _{label}:"):
        return
    written = LABEL.fullmatch(first)
    fault = f"The page's label is {written[1]}" if written else "The first line is not a label"
    message = (
        f"{fault}, but the page's path calls for {label}.\n"
        f"Start the page with '{expected}', or move the page."
    )
    # Other pages may link to the old label, so only a person may replace it.
    has_label = any(map(LABEL.fullmatch, lines[:5]))
    correction = None if has_label else Correction(1, (first,), (expected, "", first))
    yield BrokenRule(document.place, api, message, "label", correction)


def _folder(document: Document, api: str, first: WrittenSignature) -> Iterator[BrokenRule]:
    module, here = first.name.rpartition(".")[0], api.rpartition(".")[0]
    if first.name.startswith("paddle.") and here not in (module, first.name):
        message = (
            f"The page describes {first.name}, but it lies in the folder of {here}.\n"
            f"Move it to {page_of(first.name)}.rst and change its label, or correct the name."
        )
        yield BrokenRule(first.place, first.name, message, "folder")


def _parameter_list(function: WrittenSignature) -> Iterator[BrokenRule]:
    """Yield the faults of a list that the comparison with the library lets pass."""
    if len(function.written) != 1 or function.beside:
        return  # One list serves several signatures.
    names = [name for name in parsed(function.written[0])[1].by_name if name != "self"]
    if names and not function.items:
        message = f"{function.name} has parameters, but no list of them.\nAdd the section 参数."
        yield BrokenRule(function.place, function.name, message, "parameter-list")
        return
    listed = list(dict.fromkeys(name for name in function.listed if name in names))
    in_order = [name for name in names if name in listed]
    if listed != in_order:
        early = next(a for a, b in zip(listed, in_order, strict=True) if a != b)
        line = next(item.line for item in function.items if early in item.names)
        message = (
            f"The entry of '{early}' is out of the signature's order.\n"
            f"List the parameters as {', '.join(in_order)}."
        )
        place = replace(function.place, line=line, last=0, column=0)
        yield BrokenRule(place, function.name, message, "entry-order")
    if ("name" in names) != ("name" in function.listed):
        has, lacks = ("signature", "list") if "name" in names else ("list", "signature")
        message = (
            f"The {has} has 'name', but the {lacks} does not.\nShow it in both, or in neither."
        )
        yield BrokenRule(function.place, function.name, message, "name-entry")
