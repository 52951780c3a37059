"""Advise the imports that would fix many examples that fail on the same undefined names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from ..core.names import is_dotted_name, top_level
from ..engine.check import Context
from ..engine.reporter import Reporter
from ..library.description import Detail, ObjectKind
from ..library.library import Library
from ..worker.protocol.imports_for import FindImport, FoundImport
from .advice import advise
from .failures import key_of

#: Advice is given once this many examples lack one name. It covers every name that two lack.
_MANY = 3
_MOST_NAMES = 12
#: Each package that is asked for a name has to be imported.
_MOST_PACKAGES = 2


@dataclass
class _UndefinedNames:
    """How many examples lack each name, how they use it, and the import that would define it."""

    counts: Counter[str] = field(default_factory=Counter)
    uses: set[str] = field(default_factory=set)
    imports: dict[str, str] = field(default_factory=dict)


#: One build's tallies, by library and setting. All its checks add to the same ones.
_tallies: WeakKeyDictionary[Reporter, dict[tuple[str, str], _UndefinedNames]] = WeakKeyDictionary()


def advise_setup(context: Context, library: str, names: Sequence[str], setting: str = "") -> None:
    """Count one example that failed on these undefined names, such as ``np`` or ``np.array``."""
    tally = _tallies.setdefault(context.reporter, {}).setdefault(
        (library, setting), _UndefinedNames()
    )
    tally.counts.update(list(dict.fromkeys(map(top_level, names))))
    tally.uses.update(names)
    common = {name: count for name, count in tally.counts.most_common(_MOST_NAMES) if count > 1}
    if max(common.values(), default=0) < _MANY:
        return
    live_library = context.libraries.of(library)
    for name in common.keys() - tally.imports.keys():
        tally.imports[name] = import_for(name, tally.uses, live_library, context)
    _advise(common, tally.imports, live_library, setting, context)


def import_for(name: str, uses: Iterable[str], library: Library, context: Context) -> str:
    """Return the import that would define a name, or "". ``uses`` are such as ``np.array``."""
    attributes = sorted({use.partition(".")[2] for use in uses if use.startswith(f"{name}.")})
    task = FindImport(name=name, attributes=tuple(attributes))
    found = _import_of(task, library)
    # An example that calls `glom(...)` does not mean the package of that name.
    is_doubtful = found == f"import {name}" and not attributes
    return _from_the_site(task, context) if is_doubtful or not found else found


def _import_of(task: FindImport, library: Library) -> str:
    found = library.answer(task, FoundImport)
    return found.statement if found else ""


def _from_the_site(task: FindImport, context: Context) -> str:
    """Return the shortest import of a name from a package that the site documents, or ""."""
    name = task.name
    documented = [path for path in context.site.documented if is_dotted_name(path)]
    tops = Counter(map(top_level, documented)).most_common(_MOST_PACKAGES)
    live = context.libraries.describe([top for top, _ in tops], Detail.EXISTENCE)
    packages = [top for top, _ in tops if live[top].kind is ObjectKind.MODULE]
    in_packages = (path for path in documented if top_level(path) in packages)
    modules = [path.removesuffix(f".{name}") for path in in_packages if path.endswith(f".{name}")]
    for module in (*packages, *sorted(modules, key=lambda path: (path.count("."), path))):
        uses = [f"{module}.{name}.{attribute}" for attribute in task.attributes] or [
            f"{module}.{name}"
        ]
        found = context.libraries.describe([module, *uses], Detail.EXISTENCE)
        if found[module].kind is ObjectKind.MODULE and any(found[use].exists for use in uses):
            return f"from {module} import {name}"
    imports = (
        _import_of(task, context.libraries.of(package)) for package in packages if task.attributes
    )
    return next((statement for statement in imports if statement.endswith(f" as {name}")), "")


def _advise(
    counts: dict[str, int],
    imports: dict[str, str],
    library: Library,
    setting: str,
    context: Context,
) -> None:
    names = ", ".join(f"{name} in {count}" for name, count in counts.items())
    why = f"Many examples fail on names that nothing defines: {names}."
    if unknown := [name for name in counts if not imports[name]]:
        where = setting or "'setup' in copyfrom_libraries"
        why += f"\nDefine {', '.join(unknown)} under {where}."
    found = sorted(imports[name] for name in counts if imports[name])
    so_far = "" if setting else library.settings.setup
    code = "\n".join(filter(None, [so_far.strip(), *found])) if found else None
    advise(context, (setting,) if setting else (key_of(library.name), "setup"), why, code)
