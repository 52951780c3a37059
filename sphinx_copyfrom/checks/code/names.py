"""Follow the names in a block to the imports that bound them, by Python's rules of scope."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ...model import guesses
from ...worker.identifiers import bound_by, dotted_name, imported_by
from .model import Call, Use, Word
from .scopes import FUNCTIONS, Meaning, Scope, bindings
from .source import Source

_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_BRANCHES = ast.If | ast.Try | ast.TryStar | ast.For | ast.AsyncFor | ast.While | ast.Match
#: Code under these expects that a name may be absent, or that a call may fail.
_CATCHES = re.compile(r"(?:Import|ModuleNotFound|Attribute|Type)Error|\b(?:Base)?Exception\b")
_EXPECTS = re.compile(r"raises|suppress", re.IGNORECASE)
_ASKS = re.compile(r"hasattr|getattr|version|platform|TYPE_CHECKING|\bos\.name", re.IGNORECASE)


@dataclass
class Names:
    """What the blocks so far have bound."""

    bound: dict[str, Meaning] = field(default_factory=dict)
    stars: tuple[str, ...] = ()
    #: Attributes that the code itself has set.
    patched: set[str] = field(default_factory=set)

    def copy(self) -> Names:
        return Names(dict(self.bound), self.stars, set(self.patched))


def follow(source: Source, names: Names) -> tuple[list[Use], tuple[str, ...]]:
    """Return the uses in a block, and the guesses for which some were left out.

    Lines count from 1 in the block. ``names`` gains what the block binds.
    """
    walker = _Walker(source, names)
    try:
        walker.walk(source.tree.body, Scope(names.bound))
        while walker.later:
            walker.walk(*walker.later.pop())
    except RecursionError:
        return [], ()
    return sorted(walker.uses, key=lambda use: use.line), tuple(walker.excused_by)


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
    def __init__(self, source: Source, names: Names) -> None:
        self._source, self._names = source, names
        self.uses: list[Use] = []
        self.excused_by: set[str] = set()
        #: The bodies of functions, which see the names as they are once the block has run.
        self.later: list[tuple[Sequence[ast.AST], Scope]] = []

    def walk(self, nodes: Iterable[ast.AST], scope: Scope) -> None:
        for node in nodes:
            self._visit(node, self._within(node, scope))

    def _within(self, node: ast.AST, scope: Scope) -> Scope:
        is_simple = isinstance(node, ast.stmt) and not hasattr(node, "body")
        lines = range(node.lineno, (node.end_lineno or 0) + 1) if isinstance(node, ast.stmt) else ()
        if _guards(node) or (is_simple and not self._source.failing.isdisjoint(lines)):
            scope = replace(scope, is_guarded=True)
        elif is_simple and not scope.is_guarded and not self._source.said_to_fail.isdisjoint(lines):
            scope = replace(scope, is_guarded=True, is_said_to_fail=True)
        if isinstance(node, _BRANCHES):
            seen: dict[str, Meaning] = {}
            unsure = {
                name
                for name, full in bindings([node])
                if not full or seen.setdefault(name, scope.bound.get(name, full)) != full
            }
            scope.bound.update(dict.fromkeys(unsure, ""))
            scope = replace(scope, unsure=scope.unsure | unsure)
        return scope

    def _visit(self, node: ast.AST, scope: Scope) -> None:
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Import | ast.ImportFrom):
            return self._import(node, scope)
        if isinstance(node, FUNCTIONS):
            body: Sequence[ast.AST] = node.body if isinstance(node.body, list) else [node.body]
            own = [each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)]
            inner = scope.inner([*own, *(name for name, _ in bindings(body))])
            for each in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
                inner.bound[each.arg] = self._class(each.annotation, scope)
            self.later.append((body, inner))
            children = [*getattr(node, "decorator_list", ()), node.args]
        elif isinstance(node, ast.ClassDef):
            self.walk([*node.decorator_list, *node.bases, *node.keywords], scope)
            self.walk(node.body, scope.inner(is_class=True))
            children = []
        elif isinstance(node, _COMPREHENSIONS):
            targets = (each.target for each in node.generators)
            scope = Scope(
                {name: "" for name, _ in bindings(targets)}, scope, is_guarded=scope.is_guarded
            )
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.NamedExpr):
            return self._assign(node, scope)
        elif isinstance(node, ast.Global):
            self._names.bound.update(dict.fromkeys(node.names, ""))
        elif isinstance(node, ast.Call):
            self._method(node, scope)
            if self._use(node.func, scope, _call(node)):
                children.remove(node.func)
        elif isinstance(node, ast.Name | ast.Attribute) and self._use(node, scope, None):
            children = []
        self.walk(children, scope)
        return scope.bound.update(() if isinstance(node, ast.arg) else bound_by(node))

    def _assign(
        self, node: ast.Assign | ast.AnnAssign | ast.AugAssign | ast.NamedExpr, scope: Scope
    ) -> None:
        # The value is worked out before the name is bound.
        held = self._class(node.value.func, scope) if isinstance(node.value, ast.Call) else ""
        if isinstance(node, ast.AnnAssign):
            held = self._class(node.annotation, scope)
        self.walk(reversed(list(ast.iter_child_nodes(node))), scope)
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        for name in (each.id for each in targets if isinstance(each, ast.Name)):
            if name not in scope.unsure and not isinstance(node, ast.AugAssign):
                scope.bound[name] = held

    def _class(self, node: ast.expr | None, scope: Scope) -> Meaning:
        """What a constructor or an annotation names. Only the library can tell if it is a class."""
        return (node and self._meant(node, scope)) or ""

    def _method(self, call: ast.Call, scope: Scope) -> None:
        match call.func:
            case ast.Attribute(ast.Name(name), method) as node:
                cls = scope.meaning(name) if dotted_name(node) not in self._names.patched else ""
            case ast.Attribute(ast.Call(maker), method) as node:
                cls = self._class(maker, scope)
            case _:
                return
        if isinstance(cls, Use) and f"{cls.name}.{method}" not in self._names.patched:
            word = self._word(node.end_lineno or 1, node.end_col_offset or 0)
            use = replace(cls, name=f"{cls.name}.{method}", words=(word,), line=word.line)
            self._add(replace(use, call=_call(call), on_instance=True), scope)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for alias in node.names:
            local, full = imported_by(node, alias)
            words: list[Word] = []
            if alias.name == "*":
                full = full.removesuffix(".*")
                self._names.stars = (full, *self._names.stars)
            else:
                is_sure = local not in scope.unsure and not scope.is_guarded
                scope.bound[local] = full if is_sure else ""
                full = alias.name if isinstance(node, ast.Import) else full
                ends = (match.end() for match in re.finditer(rb"[^.]+", alias.name.encode()))
                words = [self._word(alias.lineno, alias.col_offset + end) for end in ends]
            if full:
                self._add(Use(full, full.count(".") + 1, tuple(words), alias.lineno, True), scope)

    def _use(self, node: ast.expr, scope: Scope, call: Call | None) -> bool:
        """Whether the node is a dotted name."""
        use = self._meant(node, scope)
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            self._names.patched.add(use.name if use else dotted_name(node))
        elif use:
            self._add(replace(use, call=call), scope)
        return bool(dotted_name(node))

    def _meant(self, node: ast.expr, scope: Scope) -> Use | None:
        """None unless it is a dotted name that may lead into a library."""
        chain = [node]
        while isinstance(chain[0], ast.Attribute):
            chain.insert(0, chain[0].value)
        root = chain[0]
        if not isinstance(root, ast.Name) or not isinstance(root.ctx, ast.Load):
            return None
        meaning = scope.meaning(root.id)
        is_builtin = meaning is None and root.id in vars(builtins)
        if meaning == "" or isinstance(meaning, Use) or is_builtin:
            return None
        parts = [meaning or root.id, *dotted_name(node).split(".")[1:]]
        if any(".".join(parts[: n + 1]) in self._names.patched for n in range(len(parts))):
            return None
        is_renamed = parts[0].rpartition(".")[2] != root.id
        words = [self._word(n.end_lineno or 1, n.end_col_offset or 0) for n in chain[is_renamed:]]
        imported = meaning.count(".") + 1 if meaning else 0
        stars = () if meaning else self._names.stars
        return Use(".".join(parts), imported, tuple(words), node.lineno, stars=stars)

    def _word(self, line: int, end: int) -> Word:
        text = "".join(self._source.lines[line - 1 : line]).rstrip()
        return Word(line, -len(text.encode(errors="replace")[end:].decode(errors="replace")))

    def _add(self, use: Use, scope: Scope) -> None:
        if not scope.is_guarded:
            release = next(iter(self._source.releases[use.line - 1 : use.line]), None)
            self.uses.append(replace(use, release=release))
        elif scope.is_said_to_fail and use.imported:
            self.excused_by.add(guesses.COMMENT_SAYS_FAILS.name)


def _call(node: ast.Call) -> Call:
    values = [*node.args, *(each.value for each in node.keywords)]
    has_dots = any(isinstance(each, ast.Constant) and each.value is ... for each in values)
    keywords = tuple(each.arg for each in node.keywords if each.arg)
    positional = sum(not isinstance(each, ast.Starred) for each in node.args)
    return Call(positional, keywords, has_dots or len(keywords) < len(node.keywords))
