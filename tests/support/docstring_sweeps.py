"""Check all the public docstrings of a package through the engine, with no site.

Run as a module, it prints the names of a package's public functions, classes and methods.
"""

import contextlib
import importlib
import inspect
import json
import pkgutil
import re
import subprocess
import sys
from unittest import mock

from sphinx_copyfrom.checks.docstrings import DocstringCheck
from sphinx_copyfrom.checks.docstrings.model import DocstringRequest
from sphinx_copyfrom.engine.registry import Registry
from sphinx_copyfrom.engine.step import judge
from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.findings import Place
from sphinx_copyfrom.model.settings import Settings

from .project import ROOT

#: By the name that is imported. The last two write in Google's style.
PINS = {
    "networkx": "networkx==3.6.1",
    "pandas": "pandas==3.1.2",
    "sklearn": "scikit-learn==1.9.1",
    "matplotlib": "matplotlib==3.11.2",
    "werkzeug": "werkzeug==3.1.4",
    "rich": "rich==15.0.0",
    "optuna": "optuna==5.1.0",
}
_NOT_PUBLIC = re.compile(r"\.(?:_|tests?\b|testing\b|conftest|externals?\b|backends\b|setup\b)")


def _modules(module):
    yield module
    for each in pkgutil.iter_modules(getattr(module, "__path__", []), f"{module.__name__}."):
        if not _NOT_PUBLIC.search(each.name):
            try:
                yield from _modules(importlib.import_module(each.name))
            except Exception:  # It needs a package that is not installed.
                continue


def _walk(package):
    found = {}

    def note(name, target):
        target = getattr(target, "__func__", target)
        is_own = str(getattr(target, "__module__", "")).partition(".")[0] == package
        if "._" in name or not (is_own and callable(target)) or id(target) in found:
            return
        found[id(target)] = name, target
        for member in dir(target) if inspect.isclass(target) else ():
            note(f"{name}.{member}", inspect.getattr_static(target, member, None))

    modules = _modules(importlib.import_module(package))
    for module in sorted(modules, key=lambda each: each.__name__.count(".")):
        for name, target in list(vars(module).items()):
            home = f"{callable(target) and getattr(target, '__module__', '')}."
            is_here = home.startswith(f"{module.__name__}.") or "._" in home
            if name in vars(module).get("__all__", [name] * is_here):
                note(f"{module.__name__}.{name}", target)
    return sorted(name for name, _ in found.values())


def public_names(package, path):
    command = [sys.executable, "-m", __name__, package, *map(str, path)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@contextlib.contextmanager
def libraries_on(path):
    """With these folders first on their path, which they take from this process."""
    with (
        mock.patch.object(sys, "path", [*map(str, path), *sys.path]),
        Libraries(Settings(check_docstrings=True)) as libraries,
    ):
        yield libraries


def sweep(names, path):
    requests = [DocstringRequest(Place("api", "", n), name) for n, name in enumerate(names, 1)]
    with libraries_on(path) as libraries:
        return judge(requests, Registry([DocstringCheck()]), libraries)


if __name__ == "__main__":
    sys.path[:0] = sys.argv[2:]
    print("", json.dumps(_walk(sys.argv[1])), sep="\n")
