"""Check that the arguments of a call fit the library's signature. Too few are never a fault."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from ...library.description import Description, ObjectKind
from ...model.findings import Problem, did_you_mean, joined
from ...signatures.fit import Mismatch
from ...signatures.live import Live
from ...signatures.model import Parameter, Passing, Signature, SignatureOrigin
from .model import CODE, Call

_ANY_ARGUMENTS = Signature(
    (Parameter("args", Passing.STAR), Parameter("kwargs", Passing.DOUBLE_STAR)),
    SignatureOrigin.LIVE,
)


def judge_call(
    call: Call, live: Live, on_instance: bool, keywords: Collection[str] | None = None
) -> Problem | str:
    """Return the fault of a call, or why that cannot be told, or "" if the call binds.

    ``keywords`` are all that the function takes, with those that it passes on, if they are known.
    """
    found = live.description
    if call.is_vague:
        return f"a call of {found.name} does not spell out its arguments"
    if not call.positional and not call.keywords:
        return ""
    if found.keys:
        return _judge_keys(call, found)
    if found.kind in (ObjectKind.VALUE, ObjectKind.MODULE) or not (live.exact or keywords):
        return f"no signature is known for {found.name}"
    live = live if live.exact else Live(found, (_ANY_ARGUMENTS,))
    # Called on its class, a method takes the instance first.
    takes_instance = found.kind is ObjectKind.METHOD and not on_instance
    positional = max(0, call.positional - 1) if takes_instance else call.positional
    options = [(list(_faults(positional, call, each)), each) for each in live.signatures]
    faults, nearest = min(options, key=lambda option: len(option[0]))
    if not faults:
        unseen = [name for name in call.keywords if not live.has(name)]
        if unseen and keywords is None:
            return f"the signature of {found.name} does not show '{unseen[0]}'"
        passed_on = "neither it nor what it passes its keywords to has a parameter"
        faults = [
            Mismatch(name, f"{passed_on} '{name}'.{did_you_mean(name, keywords or ())}")
            for name in unseen
            if name not in (keywords or ())
        ]
        if not faults:
            return ""
    is_sure = found.is_direct and (nearest.is_live or live.is_complete or keywords is not None)
    if not is_sure or any(fault.about in found.aliases for fault in faults):
        return f"{found.name} may take more than its signature shows"
    lines = [f"This call of {found.name} cannot bind its arguments:"]
    lines += [f"- {fault.sentence}" for fault in faults]
    lines.append(f"{nearest.source.capitalize()} has:  {found.name}{nearest}")
    lines.append("Correct the call, or put copyfrom-skip before a block that shows an old API.")
    detail = " ".join(sorted(fault.about for fault in faults))
    return Problem(CODE, "\n".join(lines), detail, cause=joined(each.sentence for each in faults))


def _judge_keys(call: Call, found: Description) -> Problem | str:
    """Return the fault of a call of a ``TypedDict``, or "" if it has each of the keys."""
    if not (unknown := [name for name in call.keywords if name not in found.keys]):
        return ""
    lines = [f"{found.name} has no key '{n}'.{did_you_mean(n, found.keys)}" for n in unknown]
    lines.append("Correct the call, or put copyfrom-skip before a block that shows an old API.")
    return Problem(CODE, "\n".join(lines), " ".join(sorted(unknown)))


def _faults(positional: int, call: Call, real: Signature) -> Iterator[Mismatch]:
    most = len(real.positional)
    if positional > most and not real.starred(Passing.STAR):
        noun = "argument" if most == 1 else "arguments"
        yield Mismatch("too-many", f"it takes at most {most} positional {noun}, not {positional}")
    by_keyword = (Passing.EITHER, Passing.KEYWORD_ONLY)
    names = [each.name for each in real.parameters if each.passing in by_keyword]
    for name in call.keywords:
        if name in names:
            if real.by_name[name] in real.positional[:positional]:
                yield Mismatch(name, f"'{name}' is given both by position and by keyword")
        elif not real.takes_any_keyword:
            if name in real.by_name and real.by_name[name].is_positional:
                yield Mismatch(name, f"'{name}' is positional-only")
            else:
                hint = did_you_mean(name, (each for each in names if each not in call.keywords))
                yield Mismatch(name, f"it has no parameter '{name}'.{hint}")
