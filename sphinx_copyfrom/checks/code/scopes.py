"""Python's scopes, and the value that an expression has in one."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ...worker.identifiers import bound_by
from ...worker.protocol import follow
from .model import STANDARD, UNKNOWN, Value

FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_LITERALS = ast.Constant | ast.JoinedStr | ast.List | ast.Tuple | ast.Set | ast.Dict
#: The key under which a method's scope has what ``super()`` gives.
SUPER = "super()"


@dataclass
class Names:
    """What the blocks so far have bound."""

    bound: dict[str, Value] = field(default_factory=dict)
    stars: tuple[str, ...] = ()
    #: The module that the page is describing.
    module: str = ""
    #: The attributes that the code itself has set, with their values.
    patched: dict[Value, Value] = field(default_factory=dict)

    def copy(self) -> Names:
        return replace(self, bound=dict(self.bound), patched=dict(self.patched))


@dataclass(frozen=True)
class Scope:
    """The names of a page, a class or a function, and what holds for the code being read in it."""

    page: Names
    bound: dict[str, Value]
    outer: Scope | None = None
    #: The names that belong to it, although they may not be bound yet.
    local: frozenset[str] = frozenset()
    is_class: bool = False
    #: The name of the method whose body this is, or is in.
    method: str = ""
    #: Whether the code expects that a name may be absent, or that a call may fail.
    is_guarded: bool = False
    #: Whether it is guarded only by a comment which says that the statement fails.
    is_said_to_fail: bool = False
    #: Whether a run of the block may pass the code by.
    is_unreached: bool = False

    def inner(self, local: Iterable[str] = (), is_class: bool = False) -> Scope:
        """Return the scope of a function, a comprehension or a class inside this one."""
        outer = self.outer if self.is_class else self
        return replace(self, bound={}, outer=outer, local=frozenset(local), is_class=is_class)

    def look_up(self, name: str) -> Value | None:
        """Return the value of a name, or None if nothing has bound it."""
        if name in self.bound or name in self.local:
            return self.bound.get(name, UNKNOWN)
        if self.outer:
            return self.outer.look_up(name)
        return STANDARD if name in vars(builtins) or name.startswith("__") else None

    def value_of(self, node: ast.expr | None) -> Value:
        """Return the value of an expression."""
        match node:
            case ast.Name(name):
                unbound = Value(name, stars=self.page.stars, module=self.page.module)
                return self.look_up(name) or unbound
            case ast.Attribute(owner, name):
                value = self.value_of(owner).then(name)
                return self.page.patched.get(value, value)
            case ast.Call(ast.Name("super")):
                return self.look_up(SUPER) or UNKNOWN
            case ast.Call(function):
                called = self.value_of(function)
                # A builtin such as `next` may return an object of the library.
                return UNKNOWN if called == STANDARD else called.then(follow.CALL)
            case ast.Await(awaited):
                return self.value_of(awaited).then(follow.AWAIT)
            case ast.Subscript(owner, index) if not isinstance(index, ast.Slice):
                is_key = isinstance(index, ast.Constant) and isinstance(index.value, str)
                step = follow.key_step(vars(index)["value"]) if is_key else follow.INDEX
                return item_of(self.value_of(owner), step)
            case ast.NamedExpr(_, assigned):
                return self.value_of(assigned)
            case ast.Constant(constant) if constant is None or constant is ...:
                return UNKNOWN  # It stands in for a value that comes later.
        return STANDARD if isinstance(node, _LITERALS | COMPREHENSIONS) else UNKNOWN

    def annotated(self, node: ast.expr | None) -> Value:
        """Return the value of a variable with this annotation."""
        match node:
            case ast.Name() | ast.Attribute():
                return self.value_of(node).then(follow.INSTANCE)
            case ast.BinOp(only, ast.BitOr(), ast.Constant(None)):
                return self.annotated(only)
            case ast.Subscript(ast.Name("Optional"), only):
                return self.annotated(only)
        return UNKNOWN


def item_of(container: Value, step: str) -> Value:
    """Return the value of an item. A container of Python's own may hold anything."""
    return UNKNOWN if container == STANDARD else container.then(step)


def names_bound_by(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yield the names that these nodes bind in their own scope."""
    for node in nodes:
        yield from (name for name, _ in bound_by(node))
        if not isinstance(node, FUNCTIONS | ast.ClassDef | COMPREHENSIONS):
            yield from names_bound_by(ast.iter_child_nodes(node))
