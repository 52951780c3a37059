"""Turn the values of a site's code into paths through its libraries."""

from __future__ import annotations

import functools
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from ...core.names import is_dotted_name, top_level
from ...library.description import Detail
from ...library.libraries import Libraries
from ...library.presence import follow_paths, is_library
from ...worker.protocol import follow
from ...worker.protocol.follow import End, Path, PathQuery
from . import source
from .model import STANDARD, UNKNOWN, CodeRequest, PageClass, Value
from .scopes import Names
from .walker import walk

#: The path of what is surely not a library's. None stands for a value that is unknown.
OUTSIDE: Path = ()
Paths = list[Path | None]
#: Of the pages that make a name, this share must make it in one way for that to be a convention.
_AGREEMENT = 0.6
#: A convention holds for a name from the reader's modules only if so many pages make it.
_PAGES_FOR_AN_IMPORT = 3
_WIDESPREAD = 10
#: How many conventions may rest on one another, as ``query`` on ``User`` on ``Model``.
_ROUNDS = 4


class Reach:
    """Knows what the names mean that a page uses and does not make."""

    def __init__(
        self, libraries: Libraries, own: Collection[str], site: Sequence[CodeRequest]
    ) -> None:
        """``own`` names the libraries that the site describes."""
        self._libraries, self._own = libraries, own
        self._is_followed = functools.cache(lambda top: is_library(top, libraries))
        self._members = functools.cache(self._members_of)
        #: What the libraries' ``setup`` binds, as far as they agree.
        self._setup = Names()
        for name in libraries.settings.libraries:
            walk(source.read(libraries.settings.library(name).setup), names := Names())
            self._setup.stars += names.stars
            for local, value in names.bound.items():
                is_agreed = self._setup.bound.get(local, value) == value
                self._setup.bound[local] = value if is_agreed else UNKNOWN
        #: By name, and then by page or docstring, the values that the site's code gives it.
        self._made: dict[str, dict[str, list[Value]]] = defaultdict(lambda: defaultdict(list))
        for request in site:
            for name, value in request.bindings:
                self._made[name][request.text_name].append(value)
        self._conventions: dict[str, list[Value]] = {}
        #: The names for which a convention was wanted.
        self.wanted: set[str] = set()
        self._sought: set[str] = set()

    @property
    def borrowed(self) -> set[str]:
        """The names for which it has mattered what other pages make. A partial run reads those."""
        return self._sought | {name for name in self.wanted if len(name) > 1}

    def _makers(self, name: str) -> dict[str, list[Value]]:
        """Return the values that each page or docstring of the whole site gives to a name."""
        self._sought.add(name)
        return self._made.get(name, {})

    def meanings(self, name: str, text_name: str | None = None) -> list[Value]:
        """Return the values that the site, or one page or docstring, gives to a name."""
        pages = self._makers(name) if text_name is None else self._made.get(name, {})
        chosen = pages.values() if text_name is None else [pages.get(text_name, [])]
        return list(dict.fromkeys(value for values in chosen for value in values))

    def learn(self, values: Iterable[Value]) -> None:
        """Find the site's conventions for the names that these values start from."""
        waiting = list(values)
        while waiting:
            known = set(self.wanted)
            for value in waiting:
                self.paths(value)
            new = (self._made.get(name, {}) for name in self.wanted - known)
            waiting = [value for pages in new for values in pages.values() for value in values]
        for _ in range(_ROUNDS):
            names = [name for name in sorted(self.wanted) if name in self._made]
            made = {v for name in names for values in self._made[name].values() for v in values}
            kinds = self._kinds(made)
            found = {name: _agreed(self._made[name], kinds) for name in names}
            if found == self._conventions:
                break
            self._conventions = found

    def paths(self, value: Value, through: tuple[str, ...] = ()) -> Paths:
        """Return each path that a value may have. ``through`` are the conventions on the way."""
        if value in (UNKNOWN, STANDARD):
            return [None if value == UNKNOWN else OUTSIDE]
        root = value.root
        if isinstance(root, PageClass):
            meanings = _without_the_class(root, value.steps)
        elif not value.is_imported:
            meanings = [meaning.then(*value.steps) for meaning in self._unbound(value, through)]
            through = (*through, root)
        elif self._leads_in(root):
            return [(*root.split("."), *value.steps)]
        elif top_level(root) in sys.stdlib_module_names or "." not in root:
            return [OUTSIDE]
        else:  # It comes from a module of the reader's.
            name = root.rpartition(".")[2]
            is_usual = len(name) > 1 and len(self._makers(name)) >= _PAGES_FOR_AN_IMPORT
            usual = filter(_is_made, self._convention(name, through) if is_usual else ())
            meanings, through = [each.then(*value.steps) for each in usual], (*through, name)
        paths = (path for meaning in meanings for path in self.paths(meaning, through))
        return list(dict.fromkeys(paths)) or [None]

    def _unbound(self, value: Value, through: tuple[str, ...]) -> list[Value]:
        """Return what a name may mean that its page has not bound."""
        name = str(value.root)
        if name in self._setup.bound and name not in through:
            return [self._setup.bound[name]]
        for module in (*value.stars, *self._setup.stars):
            if not self._leads_in(module) and not name[0].isupper():
                return self._convention(name, through)  # That module may have bound it.
            if self.exports(module, name):
                return [Value(f"{module}.{name}", is_imported=True)]
        if self.exports(value.module, name):
            return [Value(f"{value.module}.{name}", is_imported=True)]
        if (name in self._own and self._leads_in(name)) or name in sys.stdlib_module_names:
            return [Value(name, is_imported=True)]
        convention = self._convention(name, through)
        # What the site's own library exports counts for more than an import on a few pages.
        is_made = bool(convention) and _is_made(convention[0])
        return convention if is_made else self._usual_import(name) or convention

    def _usual_import(self, name: str) -> list[Value]:
        """Return what a name means in the modules from which other pages import ``*``.

        A class may also be one of the libraries that the site is about.
        """
        made = (value for values in self._made.get(name, {}).values() for value in values)
        if not name[0].isupper() and any(made):
            return []
        starred = {str(star.root) for stars in self._makers("*").values() for star in stars}
        modules = starred | set(self._own if name[0].isupper() else ())
        homes = [module for module in modules if self.exports(module, name)]
        is_one = len(set(map(top_level, homes))) == 1 or sum(m in self._own for m in homes) == 1
        home = min(homes, key=lambda module: (module not in self._own, module), default="")
        return [Value(f"{home}.{name}", is_imported=True)] if is_one else []

    def is_widespread(self, name: str) -> bool:
        """Return whether so many pages make a name that a parameter of that name is no doubt."""
        return len(self._makers(name)) >= _WIDESPREAD

    def is_given(self, value: Value) -> bool:
        """Return whether a ``setup`` or the page's current module has an unbound name."""
        name = str(value.root)
        modules = (value.module, *self._setup.stars)
        return name in self._setup.bound or any(self.exports(module, name) for module in modules)

    def exports(self, module: str, name: str) -> bool:
        """Return whether a library's module has a public member of that name."""
        return self._leads_in(module) and name in self._members(module)

    def _convention(self, name: str, through: tuple[str, ...]) -> list[Value]:
        self.wanted.add(name)
        # A single letter means something else in each example.
        return [] if name in through or len(name) == 1 else self._conventions.get(name, [])

    def _leads_in(self, name: str) -> bool:
        is_safe = is_dotted_name(name) and "__main__" not in name.split(".")
        return is_safe and self._is_followed(top_level(name))

    def _members_of(self, module: str) -> frozenset[str]:
        return frozenset(self._libraries.describe([module], Detail.MEMBERS)[module].members)

    def _kinds(self, values: Collection[Value]) -> dict[Value, frozenset[str] | None]:
        """Return what each value can agree in: the name that it imports, or its classes.

        A value has None if it tells nothing, because it comes from a module of the reader's.
        """
        paths = {value: self.paths(value) for value in values if _is_made(value)}
        queries = {PathQuery(path) for own in paths.values() for path in own if path}
        followed = follow_paths(self._libraries, queries)

        def classes(value: Value) -> frozenset[str]:
            endings = [
                e for path in paths[value] if path for e in followed[PathQuery(path)].endings
            ]
            if None in paths[value] or any(ending.end is End.UNKNOWN for ending in endings):
                return frozenset()
            return frozenset(f"{name} {e.on_instance}" for e in endings for name in e.classes)

        def kind(value: Value) -> frozenset[str] | None:
            if value in paths:
                return classes(value)
            if not value.is_imported or value == STANDARD:
                return frozenset()
            root = str(value.root)
            is_known = self._leads_in(root) or top_level(root) in sys.stdlib_module_names
            return frozenset([".".join((root, *value.steps))]) if is_known else None

        return {value: kind(value) for value in values}


def _is_made(value: Value) -> bool:
    """Return whether code has made the value, and has not only imported or renamed it."""
    return isinstance(value.root, PageClass) or not all(map(str.isidentifier, value.steps))


def _agreed(
    pages: dict[str, list[Value]], kinds: dict[Value, frozenset[str] | None]
) -> list[Value]:
    """Return the meanings of a name if the pages that make it agree, or else none."""
    voters = [
        told
        for values in pages.values()
        if (told := [kinds[v] for v in values if kinds[v] is not None])
    ]
    votes = Counter(kind for told in voters for kind in {k for own in told for k in own or ()})
    winner, count = max(votes.items(), key=lambda vote: vote[::-1], default=("", 0))
    known = [value for values in pages.values() for value in values if kinds[value]]
    agreeing = [value for value in known if winner in (kinds[value] or ())]
    if not agreeing or count < _AGREEMENT * len(voters):
        return []
    if not _is_made(agreeing[0]):
        return agreeing[:1]
    # The other meanings stay too, since an attribute is missing only if all of them lack it.
    distinct = {v if isinstance(v.root, PageClass) else kinds[v]: v for v in (*agreeing, *known)}
    return [value for value in distinct.values() if _is_made(value)] if count > 1 else []


def _without_the_class(cls: PageClass, steps: tuple[str, ...]) -> list[Value]:
    """Return what steps from a class of the page may lead to, through its members or its bases."""
    on_instance = steps[:1] in ((follow.CALL,), (follow.INSTANCE,))
    rest, members = steps[1:] if on_instance else steps, dict(cls.members)
    if rest and rest[0] in members:
        if not rest[1:]:
            return [STANDARD]
        # A descriptor or a metaclass may give an instance another value than the class has.
        member = UNKNOWN if on_instance else members[rest[0]]
        return [member.then(follow.CLASS_ATTRIBUTE, *rest[1:])]
    if "__getattr__" in members or (rest and not rest[0].isidentifier()):
        return [UNKNOWN]
    made = (follow.SUBCLASS, follow.CALL) if on_instance else (follow.SUBCLASS,)
    return [base.then(*made, *rest) for base in cls.bases] or [STANDARD]
