"""Ask the libraries about each use: whether its name exists, and with which signatures."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ...library.description import Description, Detail, ObjectKind
from ...library.libraries import Libraries
from ...library.presence import follow_paths
from ...signatures.live import Live
from ...worker.protocol.follow import KEYWORDS, End, Ending, Path, PathQuery, is_key
from .model import Use
from .reach import OUTSIDE, Paths, Reach

_OWNERS = (ObjectKind.MODULE, ObjectKind.CLASS)


@dataclass(frozen=True)
class Lookup:
    """What the libraries say about one use. It has what was found, what is missing, or a doubt."""

    #: Its dotted name in the library. A use of a value whose type is unknown has none.
    name: str = ""
    #: The object for each type that the owner may have, with whether it is read from an instance.
    found: tuple[tuple[Description, bool], ...] = ()
    missing: Description | None = None
    doubt: str = ""
    #: Whether only the types of values have led to it, and no dotted name.
    is_inferred: bool = False
    #: Whether the missing name is in an import or an assignment before this use.
    is_missing_earlier: bool = False
    #: Whether all of the name exists once the case of its missing part is corrected.
    is_misspelt: bool = False
    is_unavailable: bool = False
    #: All the keywords that it takes, if its signature hides some and they could be found.
    keywords: tuple[str, ...] | None = None


_UNKNOWN = Lookup(doubt="it uses an attribute of a value whose type is not known")


def look_up(uses: Collection[Use], reach: Reach, libraries: Libraries) -> dict[Use, Lookup]:
    """Return the answer for each use that is a library's, or that may be one."""
    values = dict.fromkeys(use.value for use in uses)
    reach.learn(values)
    by_value = {value: reach.paths(value) for value in values}
    paths = {use: by_value[use.value] for use in uses}
    names = {use: name for use, own in paths.items() if (name := _dotted_name(own))}
    found = libraries.describe(names.values(), Detail.SIGNATURE)
    missing = [each for each in found.values() if each.kind is ObjectKind.MISSING]
    near = {name for each in missing for name in (each.longest, each.respelt_name)}
    found.update(libraries.describe(sorted(near - {"", *found}), Detail.EXISTENCE))
    answers = {use: _of_name(use, found[name], found) for use, name in names.items()}

    # Only types can tell about the attributes of a value.
    waiting = [
        use for use in uses if use.written and (use not in answers or _is_in_doubt(answers[use]))
    ]
    queries = {
        use: [PathQuery(path, bool(use.call)) for path in paths[use] if path] for use in waiting
    }
    for use, endings in _endings(queries, libraries).items():
        answer = _of_endings(use, [*endings, *_endings_without_path(use, paths[use])])
        if answer and (answer.name or use not in answers):
            answers[use] = answer
    answers |= _with_other_meanings(answers, reach, libraries)
    return answers | _with_keywords(answers, paths, libraries)


def _endings(
    queries: dict[Use, list[PathQuery]], libraries: Libraries
) -> dict[Use, list[tuple[Ending, Path]]]:
    """Follow the queries of all uses together. Return each use's endings, with their paths."""
    followed = follow_paths(libraries, (query for own in queries.values() for query in own))
    return {
        use: [(ending, query.path) for query in own for ending in followed[query].endings]
        for use, own in queries.items()
    }


def _with_other_meanings(
    answers: dict[Use, Lookup], reach: Reach, libraries: Libraries
) -> dict[Use, Lookup]:
    """Return a doubt for each missing attribute that another meaning of its variable has.

    A block may use a variable for something else than the last block that made it did.
    """
    others = {
        use: [
            value.then(*use.value.steps[use.carried[1] :])
            for value in reach.meanings(use.carried[0])
        ]
        for use, answer in answers.items()
        if use.carried and answer.missing and answer.is_inferred
    }
    reach.learn(value for values in others.values() for value in values)
    queries = {
        use: [PathQuery(path) for value in values for path in reach.paths(value) if path]
        for use, values in others.items()
    }
    return {
        use: Lookup(answers[use].name, doubt="the site also uses its variable for something else")
        for use, endings in _endings(queries, libraries).items()
        if any(ending.end is End.FOUND for ending, _ in endings)
    }


def _with_keywords(
    answers: dict[Use, Lookup], paths: dict[Use, Paths], libraries: Libraries
) -> dict[Use, Lookup]:
    """Return the answers for calls with a keyword that only ``**kwargs`` can take, completed."""
    queries = {
        use: [PathQuery((*path, KEYWORDS)) for path in paths[use] if path]
        for use, answer in answers.items()
        if use.call and use.call.keywords and answer.found
        if not all(map(Live.of(answer.found[0][0]).has, use.call.keywords))
    }
    completed = {}
    for use, with_paths in _endings(queries, libraries).items():
        endings = [ending for ending, _ in with_paths if ending.end is not End.MISSING]
        if endings and all(ending.end is End.FOUND for ending in endings):
            names = tuple(sorted({name for ending in endings for name in ending.keywords}))
            completed[use] = replace(answers[use], keywords=names)
    return completed


def _dotted_name(paths: Paths) -> str:
    path = paths[0] if len(paths) == 1 else None
    return ".".join(path) if path and all(map(str.isidentifier, path)) else ""


def _is_in_doubt(answer: Lookup) -> bool:
    return bool(answer.doubt) and not answer.is_unavailable


def _of_name(use: Use, found: Description, others: dict[str, Description]) -> Lookup:
    """Return the answer for a use that is a plain dotted name."""
    if found.exists:
        return Lookup(found.name, ((found, False),))
    if found.kind is not ObjectKind.MISSING:
        is_unavailable = found.kind is ObjectKind.UNAVAILABLE
        return Lookup(found.name, doubt=found.why_unchecked, is_unavailable=is_unavailable)
    if others[found.longest].kind not in _OWNERS:
        absent = f"{found.longest}.{found.absent_part}"
        return Lookup(found.name, doubt=f"{absent} may exist only while a program runs")
    return Lookup(
        found.name,
        missing=found,
        is_missing_earlier=found.name.count(".") - found.longest.count(".") > use.written,
        is_misspelt=bool(found.respelt) and others[found.respelt_name].exists,
    )


def _endings_without_path(use: Use, paths: Paths) -> Iterator[tuple[Ending, Path]]:
    if None in paths:
        is_a_key = bool(use.value.steps) and is_key(use.value.steps[-1])
        yield Ending(End.STANDARD if is_a_key else End.UNKNOWN), ()
    if OUTSIDE in paths:
        yield Ending(End.STANDARD), ()


def _of_endings(use: Use, endings: Sequence[tuple[Ending, Path]]) -> Lookup | None:
    """Return the answer from all that a value may be, or None if it is none of a library's."""
    ends = {ending.end for ending, _ in endings}
    found = [ending for ending, _ in endings if ending.end is End.FOUND and ending.facts]
    if found and found[0].facts:
        objects = tuple((Description(**vars(e.facts)), e.on_instance) for e in found)
        doubt = "" if ends <= {End.FOUND, End.MISSING} else "its owner may have another type"
        return Lookup(found[0].facts.name, objects, doubt=doubt, is_inferred=True)
    if End.UNKNOWN in ends:
        name = next((e.doubt for e, _ in endings if e.doubt and e.left <= use.written), "")
        return (
            Lookup(name, doubt=f"{name} may exist only while a program runs") if name else _UNKNOWN
        )
    if ends != {End.MISSING}:
        return None
    # A type that lacks an earlier attribute is not the one that the page means.
    last, path = min(endings, key=lambda pair: pair[0].left)
    missing = Description(**vars(last.facts))
    rest = path[len(path) - last.left + 1 :] if last.left <= use.written else ()
    return Lookup(
        missing.name,
        missing=replace(missing, name=".".join((missing.name, *rest))),
        is_inferred=True,
        is_missing_earlier=last.left > use.written,
        is_misspelt=bool(missing.respelt) and last.left == 1,
    )
