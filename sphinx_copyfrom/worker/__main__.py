"""Entry point, run by its path: ``python __main__.py MODULE``, where the module has a ``main``."""

import gc
import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("it is Python {}.{}".format(*sys.version_info))
    gc.disable()  # Our imports make no garbage. `processes/child.py` turns it on for the library.
    here = os.path.dirname(os.path.realpath(__file__))
    # The names of our files must not hide anything that the library imports.
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    if "COPYFROM_PATH" in os.environ:  # The checkout, for an environment that lacks the library.
        sys.path.append(os.environ["COPYFROM_PATH"])

    import importlib
    import types

    package = sys.modules["_copyfrom_worker"] = types.ModuleType("_copyfrom_worker")
    package.__path__ = [here]
    importlib.import_module(f"_copyfrom_worker.{sys.argv[1]}").main()
