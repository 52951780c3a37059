"""Get the calls that docstrings' examples make to the mapped APIs. Each example runs once."""

from __future__ import annotations

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ...core import limits as sizes
from ...core.names import in_release, top_level, without_label
from ...engine.check import Context
from ...examples.failures import setup_problem
from ...examples.planning import plan_of
from ...examples.session import Session
from ...examples.sources.selection import Examples, Selection
from ...library.description import Description, Detail, ObjectKind
from ...model.findings import MalformedError, Place
from ...worker.protocol.replay import Called, Record
from . import limits
from .api import Api
from .runs import Runs

_MOST_DOCSTRINGS_TRIED = 10
_REFERENCE = re.compile(r":(func|meth|class):`~?([^\W\d]\w*(?:\.[^\W\d]\w*)*)(?:\(\))?`")
_SHORT_CHARACTERS = 300


@dataclass(frozen=True)
class Recording:
    """The calls to one API that a docstring's examples make."""

    calls: tuple[Called, ...] = ()
    #: The runs that recorded the calls.
    runs: Runs = field(default_factory=Runs)


def record(wanted: Iterable[tuple[Api, Place]], context: Context) -> dict[str, Recording]:
    """Return the recorded calls of each API, by the API's labelled name.

    A failure of a library's setup is reported at the place that comes with the API.
    """
    libraries, places = context.libraries, dict(wanted)
    apis_by_job: dict[tuple[str, Record], list[Api]] = defaultdict(list)
    candidates = {api: _related_names(api) for api in places if not api.is_constant}
    for attempt in range(_MOST_DOCSTRINGS_TRIED):
        names = {
            api: related[attempt] for api, related in candidates.items() if attempt < len(related)
        }
        described = libraries.describe(names.values(), Detail.DOCSTRING)
        for api, name in names.items():
            if context.skips.why(places[api], name):
                continue
            if task := _task(api, described[name], context):
                apis_by_job[top_level(api.labelled_name), task].append(api)
                del candidates[api]
            else:
                candidates[api] = list(
                    dict.fromkeys([*candidates[api], *_original(described[name])])
                )

    def work(job: tuple[str, Record]) -> Runs:
        runs = Runs()
        runs.of(libraries.of(job[0]), job[1])
        return runs

    recordings = {api.labelled_name: Recording() for api in places}
    jobs = sorted(apis_by_job, key=lambda job: (job[0], job[1].preload))
    for job, runs in libraries.each(
        work, jobs, "recording calls", lambda j: apis_by_job[j][0].name
    ):
        [(library, outcome)] = runs.outcomes
        if broken := setup_problem(library, outcome):
            context.reporter.add_once(places[apis_by_job[job][0]], library.key, broken)
        runs.keep()
        latest = {called.number: called for called in outcome.all(Called)}
        for api in apis_by_job[job]:
            recordings[api.labelled_name] = Recording(tuple(latest.values()), runs)
    return recordings


def _related_names(api: Api) -> list[str]:
    """Return the API's name, then those of its out-of-place form and its function form."""
    owners = [api.name.rpartition(".")[0]]
    if api.is_member and len(api.path) == 1:
        owners += [api.owner.rpartition(".")[0], top_level(api.name)]
    words = [api.path[-1], re.sub(r"(?<=[^_])_$", "", api.path[-1])]
    related = [f"{owner}.{word}" for word in words for owner in owners if owner]
    key = top_level(api.labelled_name)
    return [in_release(key, name) for name in dict.fromkeys([api.name, *related])]


def _original(found: Description) -> list[str]:
    """Return the API that a short docstring refers to, as an alias's docstring does."""
    library = top_level(found.name)
    links = _REFERENCE.findall(found.text) if len(found.text) < _SHORT_CHARACTERS else []
    # A function may point to a class for the details, but it is not called as that class is.
    names = [name for role, name in links if (role == "class") == (found.kind is ObjectKind.CLASS)]
    package = without_label(library)
    return [f"{library}.{name.removeprefix(f'{package}.')}" for name in names[:1]]


def _task(api: Api, found: Description, context: Context) -> Record | None:
    """Return the task that records a docstring's calls, or None if no example names the API."""
    if not found.exists or len(found.text) > sizes.DOCSTRING_CHARACTERS:
        return None
    library, statements = context.libraries.of(api.labelled_name), []
    examples = Examples(found.text)
    pieces = tuple(examples.numbered)
    for group in [pieces] if examples.share_names else [(piece,) for piece in pieces]:
        with contextlib.suppress(MalformedError):  # The examples' check reports it.
            plan = plan_of(Session.of(found, Selection(group), library), context.settings)
            statements += [statement.code for part in plan.parts for statement in part.statements]
    # An alias has the docstring of its original, and an example may call either twin.
    names = {found.name.rpartition(".")[2], found.qualname.rpartition(".")[2]} - {""}
    names |= {variant for name in names for variant in (name.removesuffix("_"), f"{name}_")}
    words = names & set(re.findall(r"\w+", "\n".join(statements)))
    if not words:
        return None
    in_module = library.settings.namespace == "module"
    return Record(
        statements=tuple(statements),
        words=tuple(sorted(words)),
        through=api.path[:-1],
        is_property=found.kind is ObjectKind.VALUE,
        names_from=found.module if in_module else "",
        module=found.module,
        preload=found.preload if in_module else (),
        max_calls=limits.CALLS_RECORDED,
        max_elements=limits.ARGUMENT_ELEMENTS,
    )
