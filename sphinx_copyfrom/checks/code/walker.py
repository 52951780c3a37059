"""Go through a block's statements in order, and note what each one uses and binds."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ...model import guesses
from ...worker.identifiers import bound_by, dotted_name, imported_by
from ...worker.protocol import follow
from .model import STANDARD, UNKNOWN, Call, PageClass, Unbound, Use, Value, Word
from .scopes import COMPREHENSIONS, FUNCTIONS, SUPER, Names, Scope, item_of, names_bound_by
from .source import Source

#: Code under these expects that a name may be absent, or that a call may fail.
_CATCHES = re.compile(r"(?:Import|ModuleNotFound|Attribute|Type)Error|\b(?:Base)?Exception\b")
_EXPECTS = re.compile(r"raises|suppress", re.IGNORECASE)
_ASKS = re.compile(r"hasattr|getattr|version|platform|TYPE_CHECKING|\bos\.name", re.IGNORECASE)


@dataclass
class Walked:
    """What a block uses and binds. Lines count from 1 in the block."""

    uses: list[Use] = field(default_factory=list)
    bindings: list[tuple[str, Value]] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)
    parameters: list[str] = field(default_factory=list)
    unbound: list[Unbound] = field(default_factory=list)
    #: The guesses for which some uses were left out.
    excused_by: set[str] = field(default_factory=set)


def walk(source: Source, names: Names) -> Walked:
    """Return what a block uses and binds. ``names`` gains what it binds at its top level."""
    walker = _Walker(source)
    try:
        walker.visit_all(source.tree.body, Scope(names, names.bound))
        for body, scope in walker.functions:
            walker.visit_all(body, scope)
    except RecursionError:
        return Walked()
    for name, value in dict(walker.found.bindings).items():
        if names.bound.get(name) == value and not (value.is_imported and not value.steps):
            names.bound[name] = replace(value, carried=(name, len(value.steps)))
    walker.found.uses.sort(key=lambda use: use.line)
    return walker.found


def _guards(node: ast.AST) -> bool:
    match node:
        case ast.Try(handlers=handlers) | ast.TryStar(handlers=handlers):
            return any(not h.type or _CATCHES.search(ast.unparse(h.type)) for h in handlers)
        case ast.With(items):
            return any(_EXPECTS.search(ast.unparse(item)) for item in items)
        case ast.If(test) | ast.IfExp(test) | ast.BoolOp(values=[test, *_]):
            return bool(_ASKS.search(ast.unparse(test)))
    return False


class _Walker:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.found = Walked()
        #: The bodies of functions, which see the names as they are once the block has run.
        self.functions: list[tuple[Sequence[ast.AST], Scope]] = []

    def visit_all(self, nodes: Iterable[ast.AST | None], scope: Scope) -> None:
        for node in filter(None, nodes):
            self._visit(node, self._within(node, scope))

    def _within(self, node: ast.AST, scope: Scope) -> Scope:
        """Return the scope with what the node, and the comments beside it, say about its code."""
        if _guards(node):
            return replace(scope, is_guarded=True)
        if not isinstance(node, ast.stmt):
            return scope
        source, lines = self._source, range(node.lineno, (node.end_lineno or 0) + 1)
        if not source.not_run.isdisjoint(lines):
            scope = replace(scope, is_unreached=True)
        if not source.failing.isdisjoint(lines) and not isinstance(node, FUNCTIONS | ast.ClassDef):
            return replace(scope, is_guarded=True)
        if hasattr(node, "body") or scope.is_guarded or source.said_to_fail.isdisjoint(lines):
            return scope
        return replace(scope, is_guarded=True, is_said_to_fail=True)

    def _visit(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.Import() | ast.ImportFrom():
                self._import(node, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                self._function(node, scope)
            case ast.ClassDef():
                self._class(node, scope)
            case ast.Assign(targets, value):
                self._assign(targets, value, scope.value_of(value), scope)
            case ast.NamedExpr(target, value):
                self._assign([target], value, scope.value_of(value), scope)
            case ast.AnnAssign(target, annotation, value):
                self.visit_all([annotation], scope)
                declared = UNKNOWN if scope.is_class else scope.annotated(annotation)
                self._assign([target], value, declared, scope)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                step = follow.ENTER if isinstance(node, ast.With) else follow.ASYNC_ENTER
                for item in items:
                    entered = scope.value_of(item.context_expr).then(step)
                    self._assign([item.optional_vars], item.context_expr, entered, scope)
                self.visit_all(body, scope)
            case ast.For() | ast.AsyncFor() | ast.While():
                self._loop(node, scope)
            case ast.If(test, body, orelse):
                self.visit_all([test], scope)
                self._branches([body, orelse], scope)
            case ast.Try() | ast.TryStar():
                self._branches([[*node.body, *node.orelse], *([h] for h in node.handlers)], scope)
                self.visit_all(node.finalbody, scope)
            case ast.ExceptHandler(caught, name, body):
                self._assign(
                    [ast.Name(name)] if name else [], caught, scope.annotated(caught), scope
                )
                self.visit_all(body, scope)
            case ast.Match(subject, cases):
                self.visit_all([subject], scope)
                self._branches([[], *([case] for case in cases)], scope)
            case ast.Global(names):
                scope.page.bound.update(dict.fromkeys(names, UNKNOWN))
            case ast.Call(function, arguments, keywords):
                self._use(function, scope, _call(node))
                self.visit_all([*arguments, *keywords], scope)
            case ast.Name(_, ast.Load()) | ast.Attribute(ctx=ast.Load()):
                self._use(node, scope, None)
            case ast.Subscript(owner, ast.Constant(str()), ast.Load()):
                self.visit_all([owner], scope)
                if (held := scope.value_of(node)) != UNKNOWN:
                    self._add(Use(held, 1, (), node.lineno), scope)
            case _ if isinstance(node, COMPREHENSIONS):
                self._comprehension(node, scope)
            case _:
                self.visit_all(ast.iter_child_nodes(node), scope)
                scope.bound.update((name, UNKNOWN) for name, _ in bound_by(node))

    # Statements that bind names.

    def _assign(
        self, targets: Sequence[ast.expr | None], node: ast.expr | None, value: Value, scope: Scope
    ) -> None:
        self.visit_all([node], scope)
        for target in filter(None, targets):
            self._bind(target, value, scope)

    def _bind(self, target: ast.expr, value: Value, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                self._bind_name(name, value, scope)
            case ast.Tuple(parts) | ast.List(parts):
                has_star = any(isinstance(part, ast.Starred) for part in parts)
                for number, part in enumerate(parts):
                    self._bind(part, UNKNOWN if has_star else item_of(value, str(number)), scope)
            case ast.Attribute(owner, name):
                self.visit_all([owner], scope)
                self.found.attributes.append(name)
                if (attribute := scope.value_of(owner).then(name)) not in (UNKNOWN, STANDARD):
                    is_the_same = scope.page.patched.get(attribute, value) == value
                    scope.page.patched[attribute] = value if is_the_same else UNKNOWN
            case _:
                self.visit_all([target], scope)

    def _bind_name(self, name: str, value: Value, scope: Scope) -> None:
        scope.bound[name] = value
        if scope.is_class:
            self.found.attributes.append(name)
        else:
            self.found.bindings.append((name, value))

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for alias in node.names:
            local, full = imported_by(node, alias)
            words: list[Word] = []
            if alias.name == "*":
                full = full.removesuffix(".*")
                scope.page.stars = (full, *scope.page.stars)
                self.found.bindings.append(("*", Value(full, is_imported=True)))
            else:
                value = Value(full, is_imported=True) if full else _from_elsewhere(alias.name)
                self._bind_name(local, UNKNOWN if scope.is_guarded else value, scope)
                full = alias.name if isinstance(node, ast.Import) else full
                ends = (match.end() for match in re.finditer(rb"[^.]+", alias.name.encode()))
                words = [self._word(alias.lineno, alias.col_offset + end) for end in ends]
            if full:
                value, parts = Value(full, is_imported=True), full.count(".") + 1
                self._add(Use(value, parts, tuple(words), alias.lineno, is_import=True), scope)

    def _function(self, node: FUNCTIONS, scope: Scope) -> Scope:
        """Note a definition, and return the scope in which its body will be read."""
        arguments, decorators = node.args, getattr(node, "decorator_list", [])
        body: Sequence[ast.AST] = node.body if isinstance(node.body, list) else [node.body]
        named = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
        parameters = [*named, *filter(None, (arguments.vararg, arguments.kwarg))]
        inner = scope.inner([*(each.arg for each in parameters), *names_bound_by(body)])
        inner = replace(inner, is_unreached=True)
        for parameter in named:
            inner.bound[parameter.arg] = scope.annotated(parameter.annotation)
        self.found.parameters += (parameter.arg for parameter in named)
        hints = [*(each.annotation for each in parameters), getattr(node, "returns", None)]
        self.visit_all([*decorators, *arguments.defaults, *arguments.kw_defaults, *hints], scope)
        if not isinstance(node, ast.Lambda):
            inner = replace(inner, method=node.name) if scope.is_class else inner
            # The outermost decorator decides what the name holds, as `@click.group()` does.
            held = scope.value_of(decorators[0]).then(follow.CALL) if decorators else UNKNOWN
            # It may be a fixture, whose name says nothing against the site's convention.
            self._bind_name(node.name, _from_elsewhere(node.name) if decorators else held, scope)
            scope.bound[node.name] = UNKNOWN if scope.is_class else held
        self.functions.append((body, inner))
        return inner

    def _class(self, node: ast.ClassDef, scope: Scope) -> None:
        self.visit_all([*node.decorator_list, *node.bases, *node.keywords], scope)
        inherited = _inherited(node, scope)
        inner, methods = scope.inner(is_class=True), []
        for statement in node.body:
            if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
                methods.append((statement, self._function(statement, inner)))
            else:
                self.visit_all([statement], inner)
        # A class that held other classes of the page could be nested without end.
        own = {n: UNKNOWN if isinstance(v.root, PageClass) else v for n, v in inner.bound.items()}
        made = Value(replace(inherited, members=tuple((dict(inherited.members) | own).items())))
        for method, body in methods:
            marks = {dotted_name(decorator) for decorator in method.decorator_list}
            steps = () if "classmethod" in marks or method.name == "__new__" else (follow.INSTANCE,)
            if "staticmethod" not in marks and method.args.args:
                body.bound[method.args.args[0].arg] = made.then(*steps)
                body.bound[SUPER] = Value(inherited).then(*steps)
        self._bind_name(node.name, made, scope)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, scope: Scope) -> None:
        if isinstance(node, ast.While):
            self.visit_all([node.test], scope)
        else:
            step = follow.ITERATE if isinstance(node, ast.For) else follow.ASYNC_ITERATE
            self._assign([node.target], node.iter, item_of(scope.value_of(node.iter), step), scope)
        # What the body binds may be seen by its earlier lines in the next turn.
        rebound = scope.bound.keys() & set(names_bound_by(node.body))
        scope.bound.update(dict.fromkeys(rebound, UNKNOWN))
        self._branches([[*node.body, *node.orelse], []], scope)

    def _comprehension(self, node: COMPREHENSIONS, scope: Scope) -> None:
        inner = replace(scope.inner(), outer=scope)
        for loop in node.generators:
            step = follow.ASYNC_ITERATE if loop.is_async else follow.ITERATE
            self._assign([loop.target], loop.iter, item_of(inner.value_of(loop.iter), step), inner)
            self.visit_all(loop.ifs, inner)
        parts = ast.iter_child_nodes(node)
        self.visit_all((part for part in parts if isinstance(part, ast.expr)), inner)

    def _branches(self, branches: Sequence[Sequence[ast.AST]], scope: Scope) -> None:
        """Read alternatives. Afterwards a name is known only if they agree on it."""
        changed = {name for branch in branches for name in names_bound_by(branch)}
        before = {name: scope.bound[name] for name in changed if name in scope.bound}
        after: dict[str, Value] = {}
        for branch in branches:
            scope.bound.update(before)
            self.visit_all(branch, scope)
            for name in changed & scope.bound.keys():
                value = scope.bound.pop(name)
                after[name] = value if after.get(name, value) == value else UNKNOWN
        scope.bound.update(after)

    # Uses.

    def _use(self, node: ast.expr, scope: Scope, call: Call | None) -> None:
        """Note a name or a chain of attributes, and read the expression that it starts from."""
        chain = [node]
        while isinstance(chain[0], ast.Attribute):
            chain.insert(0, chain[0].value)
        root = chain[0]
        if not isinstance(root, ast.Name):
            self.visit_all([root], scope)
        elif scope.look_up(root.id) is None and not scope.is_guarded:
            attribute = dotted_name(chain[1]).partition(".")[2] if chain[1:] else ""
            method = scope.method if root.id == "self" else ""
            self.found.unbound.append(Unbound(scope.value_of(root), root.lineno, attribute, method))
        # An attribute that the page itself has set is not the library's, but what follows may be.
        values = [scope.value_of(part) for part in chain]
        start = max(
            (
                n
                for n in range(1, len(chain))
                if values[n] != values[n - 1].then(_attribute(chain[n]))
            ),
            default=0,
        )
        value, words = values[-1], [self._end_of(part) for part in chain[start + 1 :]]
        written, line = len(words), words[0].line if words else node.lineno
        is_named = isinstance(root, ast.Name) and not start and value != UNKNOWN
        if (
            is_named
            and not values[0].steps
            and f".{values[0].root}".endswith(f".{dotted_name(root)}")
        ):
            words.insert(0, self._end_of(root))
        if written or (is_named and all(map(str.isidentifier, value.steps))):
            self._add(
                Use(value, written, tuple(words), line, call=call, carried=value.carried), scope
            )

    def _end_of(self, node: ast.expr) -> Word:
        return self._word(node.end_lineno or 1, node.end_col_offset or 0)

    def _word(self, line: int, end: int) -> Word:
        text = "".join(self._source.lines[line - 1 : line]).rstrip()
        return Word(line, -len(text.encode(errors="replace")[end:].decode(errors="replace")))

    def _add(self, use: Use, scope: Scope) -> None:
        if use.value == STANDARD:
            return
        if not scope.is_guarded:
            release = next(iter(self._source.releases[use.line - 1 : use.line]), None)
            self.found.uses.append(replace(use, release=release, is_unreached=scope.is_unreached))
        elif scope.is_said_to_fail and use.value.is_imported:
            self.found.excused_by.add(guesses.COMMENT_SAYS_FAILS.name)


def _from_elsewhere(name: str) -> Value:
    """Return the value of a name that is bound to something which the page does not show."""
    return Value(f".{name}", is_imported=True)


def _attribute(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else ""


def _inherited(node: ast.ClassDef, scope: Scope) -> PageClass:
    """Return a class as it would be with an empty body."""
    bases: dict[Value, None] = {}
    members: dict[str, Value] = {}
    for written in reversed(node.bases):
        base = scope.value_of(written.value if isinstance(written, ast.Subscript) else written)
        if isinstance(base.root, PageClass) and not base.steps:
            bases |= dict.fromkeys(base.root.bases)
            members |= base.root.members
        elif dotted_name(written) != "object":
            bases[UNKNOWN if isinstance(base.root, PageClass) else base] = None
    # A decorator or a metaclass of the page may add anything.
    is_changed = node.decorator_list or any(each.arg == "metaclass" for each in node.keywords)
    return PageClass(node.name, (*bases, UNKNOWN) if is_changed else (*bases,), (*members.items(),))


def _call(node: ast.Call) -> Call:
    values = [*node.args, *(keyword.value for keyword in node.keywords)]
    has_dots = any(isinstance(value, ast.Constant) and value.value is ... for value in values)
    keywords = tuple(keyword.arg for keyword in node.keywords if keyword.arg)
    positional = sum(not isinstance(argument, ast.Starred) for argument in node.args)
    return Call(positional, keywords, has_dots or len(keywords) < len(node.keywords))
