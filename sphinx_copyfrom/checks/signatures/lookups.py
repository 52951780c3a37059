"""Ask the library the questions that an object's signature does not answer."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...core.names import top_level
from ...engine.check import Context
from ...library.description import Description, Detail, ObjectKind
from ...library.libraries import Libraries
from ...library.presence import as_missing, find_names, is_library
from ...model.document import WrittenSignature
from ...model.findings import Status, Verdict
from ...signatures.docstring_entries import DocstringEntry, ParsedDocstring
from ...signatures.expressions import name_in
from ...worker.protocol.names import NameKind, NameQuery
from ...worker.protocol.signatures import LookedUp, LookUp
from .comparison import SignatureComparison

_CONVERSIONS = "abs bool bytes complex float hash int len next repr reversed round str"
#: For a built-in function, the special methods of which its argument needs one.
_BUILT_INS = {
    **{name: (f"__{name}__",) for name in _CONVERSIONS.split()},
    **dict.fromkeys(("iter", "list", "set", "sorted", "tuple"), ("__iter__", "__getitem__")),
}
_CALL = re.compile(r"(\w+)\(\w+\)")
_SUBSCRIPT = re.compile(r"\w+\[[^()]+\]")


def find_data(
    requests: Sequence[WrittenSignature], context: Context
) -> dict[WrittenSignature, Verdict | Description]:
    """Look for attributes, properties, data and modules, which only have to exist.

    Return the verdict on each request, or the description of its object if that is missing.
    """
    libraries = context.libraries
    by_package: dict[str, dict[WrittenSignature, NameQuery]] = defaultdict(dict)
    for request in requests:
        by_package[top_level(request.name)][request] = NameQuery(request.name, NameKind.ANYTHING)
    results: dict[WrittenSignature, Verdict | Description] = {}
    for package, queries in by_package.items():
        # Pages also use these directives for settings and for the reader's modules.
        doubt = f"{package} is no installed library"
        answers = {}
        if package in libraries.settings.libraries or is_library(package, libraries):
            place = next(iter(queries)).place
            found = libraries.describe([package], Detail.EXISTENCE)[package]
            context.reporter.note_library(place, package)
            if context.reporter.require(place, package, found):
                answers = find_names(libraries.of(package), queries.values())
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


def find_operators(
    requests: Sequence[WrittenSignature], libraries: Libraries
) -> list[WrittenSignature]:
    """Return the requests that show the use of a special method which their class has."""
    candidates = {request: _special_methods(request) for request in requests}
    all_names = [name for names in candidates.values() for name in names]
    described = libraries.describe(all_names, Detail.SIGNATURE)
    methods = {name for name, found in described.items() if found.kind is ObjectKind.METHOD}
    return [request for request, names in candidates.items() if methods.intersection(names)]


def find_factories(
    methods: Sequence[WrittenSignature], described: Mapping[str, Description], libraries: Libraries
) -> dict[WrittenSignature, str]:
    """Return the owner of each missing method whose "class" is really a function."""
    owners = {method: method.name.rpartition(".")[0] for method in methods}
    owners = {each: name for each, name in owners.items() if described[each.name].longest == name}
    found = libraries.describe(owners.values(), Detail.EXISTENCE)
    return {each: name for each, name in owners.items() if found[name].kind is ObjectKind.FUNCTION}


def _special_methods(request: WrittenSignature) -> list[str]:
    """Return the methods that ``len(d)`` or ``d[key]`` may stand for, under the class of ``d``."""
    owner, text = request.name.rpartition(".")[0], request.written[0].strip()
    if call := _CALL.fullmatch(text):
        names = _BUILT_INS.get(call[1], ())
    else:
        names = ("__getitem__",) if _SUBSCRIPT.fullmatch(text) else ()
    return [f"{owner}.{name}" for name in names]


def resolve_defaults(
    comparisons: Sequence[SignatureComparison], libraries: Libraries
) -> list[SignatureComparison]:
    """Return the comparisons with the values of names, such as ``TIMEOUT``, given as defaults.

    Only defaults that the text alone could not settle are looked up, in one job for each library.
    """
    meanings: dict[str, dict[str, LookedUp]] = defaultdict(dict)
    uncached: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for comparison in comparisons:
        owner, fits = comparison.name, comparison.fits.values()
        defaults = (written.default or "" for fit in fits for written in fit.uncompared)
        for name in filter(None, map(name_in, defaults)):
            if meaning := libraries.of(owner).recall(LookedUp, _constant_key(owner, name)):
                meanings[owner][name] = meaning
            else:
                uncached[top_level(owner)].append((owner, name))
    for package, names in uncached.items():
        library = libraries.of(package)
        outcome = library.run(LookUp(names=tuple(dict.fromkeys(names))))
        for meaning in outcome.all(LookedUp):
            meanings[meaning.owner][meaning.name] = meaning
            library.remember(_constant_key(meaning.owner, meaning.name), meaning, outcome.imports)
    return [
        replace(comparison, meanings=meanings[comparison.name])
        if comparison.name in meanings
        else comparison
        for comparison in comparisons
    ]


def _constant_key(owner: str, name: str) -> str:
    return f"constant:{owner}:{name}"


def describe_parameters(
    comparisons: Sequence[SignatureComparison], libraries: Libraries
) -> dict[str, dict[str, DocstringEntry]]:
    """Return the entries that a fix can add to a list, by the object's name and the parameter's.

    They come from docstrings. For an optional parameter, a text in the settings replaces theirs.
    """
    sources = {comparison.name: _docstring_owners(comparison) for comparison in comparisons}
    texts = _docstrings([owner for owners in sources.values() for owner in owners], libraries)
    described = {
        name: {
            entry.name: entry
            for owner in owners
            for entry in ParsedDocstring(texts[owner] or "").entries
            if entry.text
        }
        for name, owners in sources.items()
    }
    for comparison in comparisons:
        configured = dict(libraries.of(comparison.name).settings.descriptions)
        entries = described[comparison.name]
        for parameter in comparison.list_changes.added:
            name = parameter.name
            if name in entries and name in configured and not parameter.is_required:
                text = configured[name].replace("{}", str(parameter.shown_default))
                entries[name] = replace(entries[name], text=text)
    return described


def _docstring_owners(comparison: SignatureComparison) -> list[str]:
    """Return the objects whose docstrings may describe the parameters. The last one prevails."""
    if comparison.live.description.kind is ObjectKind.CLASS:
        return [f"{comparison.name}.__init__", comparison.name]
    return [comparison.name]


def _docstrings(names: Sequence[str], libraries: Libraries) -> dict[str, str | None]:
    texts = {name: libraries.of(name).recall(str, f"docstring text:{name}") for name in names}
    uncached = [name for name in names if texts[name] is None]
    for name, found in libraries.describe(uncached, Detail.DOCSTRING).items():
        texts[name] = found.text
        libraries.of(name).remember(f"docstring text:{name}", found.text)
    return texts
