"""Make a Python process that an example starts tell what it imports, and distrust old bytecode.

This folder is put on such a process's ``PYTHONPATH``. It is none of our package there.
"""

import os
import sys

#: Names the file to append to: ``+`` for each process, and a line for each module and each place.
VARIABLE = "COPYFROM_IMPORTS"


def place_of(name: str, path: "list[str]") -> str:
    """The folder or file that a top-level name is found as, or nothing."""
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec(name, path)
    places = [*(spec.submodule_search_locations or ()), spec.origin] if spec else [None]
    return os.path.abspath(places[0]) if places[0] else ""


class Informer:
    """A finder that finds nothing."""

    def __init__(self, file: str) -> None:
        self._file = file

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name.isidentifier() and name not in getattr(sys, "stdlib_module_names", ()):
            self.tell(name, place_of(name, sys.path))

    def tell(self, *lines: str) -> None:
        try:
            with open(self._file, "ab", buffering=0) as file:
                file.write(os.fsencode("\n".join(lines) + "\n"))
        except OSError:  # It has outlived its example.
            return


def _start() -> None:
    __import__("copyfrom_bytecode").guard()
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    ourselves = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # The environment's own, which this one has hidden.
    except ImportError:
        sys.modules[__name__] = ourselves
    if VARIABLE in os.environ:
        informer = Informer(os.environ[VARIABLE])
        script = sys.argv[0] if os.path.isfile(sys.argv[0]) else ""
        informer.tell("+", script and os.path.abspath(script))
        sys.meta_path.insert(0, informer)


if __name__ == "sitecustomize":
    _start()
