"""Print, as JSON, how a project's own runner fares on a seeded sample of its docstrings.

Usage: own_runners.py LIBRARY COUNT
"""

import doctest
import importlib
import inspect
import json
import os
import random
import signal
import sys
import tempfile

from corpus import public

MOST_SECONDS = 120


def sklearn_runner():
    """As scipy_doctest's pytest plugin runs them under sklearn/conftest.py."""
    from scipy_doctest import DTConfig, DTParser, DTRunner

    config = DTConfig(strict_check=True)
    return DTParser(config), DTRunner(config=config, optionflags=config.optionflags), lambda _: {}


def sympy_runner():
    """As SymPyDocTests.test_file runs them."""
    from sympy.testing import runtests

    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.IGNORE_EXCEPTION_DETAIL
    runner = runtests.SymPyDocTestRunner(optionflags=flags)
    runner._checker = runtests.SymPyOutputChecker()
    runtests.setup_pprint()
    return doctest.DocTestParser(), runner, lambda _: {}


def xarray_runner():
    """As pytest --doctest-modules runs them under xarray's conftest.py."""
    import numpy
    import pandas
    import xarray
    from _pytest.doctest import _get_checker

    def names(home):
        numpy.random.seed(0)
        return {**vars(home), "np": numpy, "pd": pandas, "xr": xarray}

    runner = doctest.DocTestRunner(_get_checker(), optionflags=doctest.ELLIPSIS)
    return doctest.DocTestParser(), runner, names


def modules_of(library):
    top = importlib.import_module(library)
    if library != "sklearn":
        return [top]
    # It has its API in subpackages.
    names = sorted(set(top._submodules) - {"experimental", "externals"})
    return [importlib.import_module(f"sklearn.{name}") for name in names]


def passes(name, target, parser, runner, names):
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0
    failed = 1
    try:
        os.dup2(2, 1)
        signal.alarm(MOST_SECONDS)
        function = getattr(target, "fget", target)
        home = inspect.getmodule(function) or sys.modules[name.partition(".")[0]]
        test = parser.get_doctest(inspect.getdoc(target), names(home), name, None, 0)
        failed = runner.run(test, out=lambda text: None).failed
    finally:
        os._exit(bool(failed))


def main(library, count):
    found = {}
    for module in modules_of(library):
        for name, target in public(module):
            if "\n>>> " in "\n" + "\n".join(map(str.strip, target.__doc__.split("\n"))):
                found.setdefault(target.__doc__, (name, target))
    everything = sorted(found.values(), key=lambda pair: pair[0])
    random.Random(1).shuffle(everything)
    tools = globals()[f"{library}_runner"]()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        results = {name: passes(name, target, *tools) for name, target in everything[: int(count)]}
    print(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
