"""Print, as JSON, how the standard doctest fares on each public docstring of some modules.

Usage: corpus.py SETUP MODULE...
"""

import doctest
import importlib
import inspect
import json
import os
import sys
import tempfile


def public(module):
    """Each public object that has prompts in a docstring of its own, once."""
    seen = set()
    waiting = [(module.__name__, module)]
    for name, target in waiting:
        doc = getattr(target, "__doc__", None)
        is_described = callable(target) or inspect.ismodule(target) or hasattr(target, "__get__")
        if is_described and isinstance(doc, str) and ">>>" in doc and doc not in seen:
            seen.add(doc)
            yield name, target
        if target is module or (
            inspect.isclass(target) and name.count(".") <= module.__name__.count(".") + 1
        ):
            for member in getattr(target, "__all__", None) or dir(target):
                try:
                    found = getattr(target, member, None)
                except ImportError:  # It has to be switched on first.
                    continue
                if not member.startswith("_") and not inspect.ismodule(found):
                    waiting.append((f"{name}.{member}", found))


def passes(name, target, module, setup):
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0
    failed = 1
    try:
        os.dup2(2, 1)
        home = sys.modules.get(getattr(target, "__module__", None) or "", module)
        names = dict(vars(module if home.__name__ == "builtins" else home))
        exec(setup, names)
        test = doctest.DocTestParser().get_doctest(inspect.getdoc(target), names, name, None, 0)
        failed = doctest.DocTestRunner().run(test, out=lambda text: None).failed
    finally:
        os._exit(bool(failed))


def main(setup, *modules):
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for module in map(importlib.import_module, modules):
            for name, target in public(module):
                verdict = passes(name, target, module, setup)
                results[name] = {"passes": verdict, "doc": inspect.getdoc(target)}
    print(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
