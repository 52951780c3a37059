"""Enter what came of a block in the ledger, and give the advice that only many blocks show."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from ..core.findings import Place, Status
from ..engine.check import Context
from ..engine.ledger import Ledger
from ..library.library import Library
from ..library.worker.protocol.imports_for import FindImport, FoundImport
from .failures import key_of
from .mends import edits_for
from .unit import Checked, Origin

#: Advice is given once this many examples lack one name. It covers each that two of them lack.
_MANY = 3
_MOST_NAMES = 12


def report(
    checked: Checked, origin: Origin, place: Place, ref: str, library: str, context: Context
) -> None:
    ledger = context.ledger
    if checked.library_fault:
        ledger.add_once(place, library, checked.library_fault)
    if checked.status is Status.SKIPPED or not all(met for _, met in checked.requirements):
        ledger.skip(place, ref)
    if checked.problem:
        edits = edits_for(origin, checked.corrections, context.files)
        ledger.add(place, ref, checked.problem, edits)
    if checked.undefined:
        advise_setup(context, library, checked.undefined)


@dataclass
class _Tally:
    counts: Counter[str] = field(default_factory=Counter)
    attributes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    imports: dict[str, str] = field(default_factory=dict)
    remark: str = ""


#: One build's tallies, by library and setting. All its checks add to the same ones.
_tallies: WeakKeyDictionary[Ledger, dict[tuple[str, str], _Tally]] = WeakKeyDictionary()


def advise_setup(context: Context, library: str, names: Iterable[str], setting: str = "") -> None:
    """Count one example that failed for want of these names, such as ``np`` or ``np.array``."""
    tally = _tallies.setdefault(context.ledger, {}).setdefault((library, setting), _Tally())
    uses = [name.partition(".") for name in names]
    tally.counts.update(list(dict.fromkeys(name for name, _, _ in uses)))
    for name, _, attribute in uses:
        tally.attributes[name].update(filter(None, [attribute]))
    common = {name: count for name, count in tally.counts.most_common(_MOST_NAMES) if count > 1}
    if max(common.values(), default=0) < _MANY:
        return
    for name in common.keys() - tally.imports.keys():
        task = FindImport(name=name, attributes=tuple(sorted(tally.attributes[name])))
        tally.imports[name] = _import_of(task, context.libraries.of(library))
    if tally.remark:
        context.remarks.remove(tally.remark)
    tally.remark = _remark(common, tally.imports, context.libraries.of(library), setting)
    context.remarks.append(tally.remark)


def _import_of(task: FindImport, library: Library) -> str:
    key = f"import for {task.name} {task.attributes}"
    statement = library.recall(str, key)
    if statement is None:
        found = library.run(task).first(FoundImport)
        statement = found.statement if found else ""
        library.remember(key, statement)
    return statement


def _remark(counts: dict[str, int], imports: dict[str, str], library: Library, setting: str) -> str:
    names = ", ".join(f"{name} in {count}" for name, count in counts.items())
    lines = [f"Many examples fail on names that nothing defines: {names}."]
    found = sorted(imports[name] for name in counts if imports[name])
    where = setting or "'setup' in copyfrom_libraries"
    if found and setting:
        code = "\n".join(found)
        lines.append(f"Add these imports to {setting} in conf.py:\n  {setting} = {code!r}")
    elif found:
        code = "\n".join(filter(None, [library.settings.setup.strip(), *found]))
        libraries = {key_of(library.name): {"setup": code}}
        lines.append("Add this setup to the settings in conf.py:")
        lines.append(f"  copyfrom_libraries = {libraries!r}")
    if unknown := [name for name in counts if not imports[name]]:
        lines.append(f"Define {', '.join(unknown)} under {where}.")
    return "\n".join(lines)
