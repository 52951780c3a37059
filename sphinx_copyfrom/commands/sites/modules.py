"""Read a module as a page that shows the docstrings of all its public objects."""

from __future__ import annotations

import ast
import filecmp
import functools
import importlib
import inspect
import sys
import traceback
from collections.abc import Collection, Iterator, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docstrings import prepare_docstring

from ...checks import unread
from ...core.trees import is_installed
from ...pages import docstrings, records
from ...worker.describe.origins import attribute
from ..project import UsageError
from . import outline

EVENT = "autodoc-process-docstring"
_RUNS_THE_BUILD = ("docutils", "sphinx", "sphinx_copyfrom")
_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@functools.cache
def locate(file: Path) -> tuple[Path, str]:
    """The folder from which a file is imported, and its name there."""
    base = next(each for each in file.parents if not (each / "__init__.py").is_file())
    # A namespace package has no __init__.py.
    base = next((each for each in base.parents[:2] if each.name == "src"), base)
    return base, ".".join(file.relative_to(base).with_suffix("").parts).removesuffix(".__init__")


def make_importable(file: Path) -> None:
    base, name = locate(file)
    top = name.partition(".")[0]
    if _is_built_elsewhere(base / top):
        return
    if str(base) not in sys.path:
        sys.path.insert(0, str(base))
    loaded = attribute(sys.modules.get(top), "__file__")
    if loaded and not Path(loaded).resolve().is_relative_to(base):  # Sphinx uses another copy.
        if top in _RUNS_THE_BUILD:
            raise UsageError(
                f"This command itself runs on the {top} in {Path(loaded).parent}. To check the one "
                f"in {base}, install that with `pip install --editable`."
            )
        for each in [each for each in sys.modules if each.partition(".")[0] == top]:
            del sys.modules[each]


@functools.cache
def _is_built_elsewhere(package: Path) -> bool:
    """Whether ``pip install .`` has copied it as it is, and compiled modules that it lacks."""
    spec = PathFinder.find_spec(
        package.name, [each for each in sys.path if is_installed(Path(each))]
    )
    copy = Path(next(iter((spec and spec.submodule_search_locations) or ()), package))
    names = [each.relative_to(copy) for each in copy.rglob("*") if copy != package]
    compiled = (name for name in names if name.suffix in (".so", ".pyd"))
    sources = (name for name in names if name.suffix == ".py" and (package / name).exists())
    return any(not (package / name).exists() for name in compiled) and all(
        filecmp.cmp(copy / name, package / name, shallow=False) for name in sources
    )


@functools.cache
def _tree(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # Its import will say why.
        return ast.Module([], [])


def scripts(files: Sequence[Path], unnamed: Collection[Path], root: Path) -> list[Path]:
    """Those whose import would do some work. What the other files import is no script."""
    suspects = [each for each in files if each in unnamed and _is_script(each)]
    tools = [each for each in files if each in unnamed and _is_tool(each, root)]
    for file in (each for each in files if suspects and each not in suspects + tools):
        _import(locate(file)[1])
    return sorted({*filter(_is_script, suspects), *tools})


def _is_tool(file: Path, root: Path) -> bool:
    """A program in a folder such as ``tools/``, which is no place for a library."""
    base, name = locate(file)
    is_apart = name == file.stem and base not in (root, root / "src", root / "lib")
    return is_apart and any(
        isinstance(each, ast.If) and "__main__" in ast.unparse(each.test)
        for each in _tree(file).body
    )


def _is_script(file: Path) -> bool:
    name = locate(file)[1]
    if file.name == "__init__.py":
        return False
    if "." in name:
        _import(name.rpartition(".")[0])
    return name not in sys.modules and any(
        isinstance(each, ast.For | ast.While | ast.With)
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Call))
        for each in _tree(file).body
    )


@functools.cache
def _import(name: str) -> ModuleType | str:
    """The module, or what was raised. Test helpers raise more than exceptions."""
    try:
        return importlib.import_module(name)
    except KeyboardInterrupt:
        raise
    except BaseException:
        return traceback.format_exc()


def read(app: Sphinx, file: Path, is_named: bool) -> Iterator[nodes.Element]:
    name = locate(file)[1]
    module = _import(name)
    if isinstance(module, str):
        app.env.note_reread()  # Any file may be the cause.
        place = records.place_of(app.env, None, 1)
        records.ask(app.env, unread.not_imported(place, name, module, is_named))
        return
    for what, shown, cls, target in _objects(module, file):
        text = attribute(target, "__doc__")
        lines = prepare_docstring(text) if isinstance(text, str) and text.strip() else []
        app.events.emit(EVENT, what, shown, target, {}, lines)
        if lines:
            source = f"{file}:docstring of {docstrings.of_page(app.env)[-1].label}"
            # A docstring counts as shown once a node is from it.
            start = nodes.paragraph()
            start.source, start.line = source, 1
            yield start
            with_names = app.config.copyfrom_check_names
            yield from outline.of_docstring("\n".join(lines), source, name, cls, with_names)


def _objects(module: ModuleType, file: Path) -> Iterator[tuple[str, str, str, object]]:
    """Each as autodoc would announce it: its kind, its name, its class's name, and itself."""
    yield "module", module.__name__, "", module
    listed = vars(module).get("__all__")
    for name, target in _named(module):
        is_public = name in listed if isinstance(listed, list | tuple) else name[0] != "_"
        if is_public and callable(target) and _is_defined_in(module, file, name, target):
            yield from _with_members(_public_module(module.__name__, name, target), name, target)


def _named(owner: object) -> list[tuple[str, Any]]:
    """Code that fills a namespace may use keys that are no names."""
    return [(k, v) for k, v in vars(owner).items() if isinstance(k, str) and k.isidentifier()]


def _is_defined_in(module: ModuleType, file: Path, name: str, target: object) -> bool:
    if not (inspect.isclass(target) or isinstance(attribute(target, "__name__"), str)):
        return False  # An instance has only its class's docstring.
    owner = attribute(target, "__module__")
    if owner == module.__name__:
        return attribute(target, "__name__") == name or name in _defined(file)
    if not isinstance(owner, str) or owner.partition(".")[0] != module.__name__.partition(".")[0]:
        return owner is None and name in _defined(file)
    # A compiled object has no file of its own, so it goes with the module that offers it.
    if not _has_source(owner):
        return _public_module(owner, name, target) in (owner, module.__name__)
    # A decorator may have rewritten __module__.
    return attribute(target, "__name__") == name and name in _defined(file)


def _has_source(module: str) -> bool:
    """Cython and mypyc leave it beside what they have compiled."""
    file = Path(str(attribute(sys.modules.get(module), "__file__")))
    return file.with_name(f"{file.name.partition('.')[0]}.py").is_file()


@functools.cache
def _defined(file: Path) -> set[str]:
    return {each.name for each in _tree(file).body if isinstance(each, _DEFINITIONS)}


def _public_module(module: str, name: str, target: object) -> str:
    """An object of a private module goes by the name that a package above gives it."""
    parts = module.split(".")
    public = next((n for n, part in enumerate(parts) if part[0] == "_"), 0)
    above = (".".join(parts[:length]) for length in range(public, 0, -1))
    return next(
        (each for each in above if attribute(sys.modules.get(each), name) is target), module
    )


def _with_members(module: str, name: str, target: Any) -> Iterator[tuple[str, str, str, object]]:
    if not inspect.isclass(target):
        yield "function", f"{module}.{name}", "", target
        return
    yield "class", f"{module}.{name}", name, target
    for key, member in _named(target):
        if key[0] == "_" and not (key.endswith("__") and inspect.isfunction(member)):
            continue
        shown = f"{module}.{name}.{key}"
        if inspect.isclass(member):
            if member.__qualname__ == f"{target.__qualname__}.{key}":
                yield from _with_members(module, f"{name}.{key}", member)
        elif isinstance(member, property | functools.cached_property):
            yield "property", shown, name, member
        elif inspect.isroutine(member) and _has_own_docstring(target, key):
            yield "method", shown, name, attribute(target, key)


def _has_own_docstring(cls: type, key: str) -> bool:
    """Not a method that ``dataclass``, ``Enum`` or ``attrs`` has put there."""
    method = attribute(cls, key)
    file = attribute(attribute(method, "__code__"), "co_filename") or ""
    package = str(attribute(method, "__module__") or cls.__module__).partition(".")[0]
    return not file.startswith("<") and package == cls.__module__.partition(".")[0]
