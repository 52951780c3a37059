"""Whether the arguments of a call fit the library's signature. Too few are never a fault."""

from __future__ import annotations

from collections.abc import Iterator

from ...library.description import ObjectKind
from ...model.findings import Problem, did_you_mean, joined
from ...signatures.fit import Mismatch
from ...signatures.live import Live
from ...signatures.model import Passing, Signature
from .model import CODE, Call


def judge_call(call: Call, live: Live, on_instance: bool) -> Problem | str:
    """The fault, or why it cannot be told, or nothing if the call binds."""
    found = live.description
    if call.is_vague:
        return f"a call of {found.name} does not spell out its arguments"
    if not call.positional and not call.keywords:
        return ""
    if found.kind in (ObjectKind.VALUE, ObjectKind.MODULE) or not live.exact:
        return f"no signature is known for {found.name}"
    # Called on its class, a method takes the instance first.
    positional = max(0, call.positional - (found.kind is ObjectKind.METHOD and not on_instance))
    options = [(list(_faults(positional, call, each)), each) for each in live.signatures]
    faults, nearest = min(options, key=lambda option: len(option[0]))
    if not faults:
        unseen = next((name for name in call.keywords if not live.has(name)), "")
        return unseen and f"the signature of {found.name} does not show '{unseen}'"
    is_sure = found.is_direct and (nearest.is_live or live.is_complete)
    if not is_sure or any(fault.about in found.aliases for fault in faults):
        return f"{found.name} may take more than its signature shows"
    lines = [f"This call of {found.name} cannot bind its arguments:"]
    lines += [f"- {fault.sentence}" for fault in faults]
    lines.append(f"{nearest.source.capitalize()} has:  {found.name}{nearest}")
    lines.append("Correct the call, or put copyfrom-skip before a block that shows an old API.")
    detail = " ".join(sorted(fault.about for fault in faults))
    return Problem(CODE, "\n".join(lines), detail, cause=joined(each.sentence for each in faults))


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
