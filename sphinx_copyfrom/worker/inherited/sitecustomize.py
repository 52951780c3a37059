"""Make a Python process that an example starts guard itself and report its inputs.

This folder is put on the ``PYTHONPATH`` of such a process, where this file is a top-level module
and not part of the worker package.
"""

import os
import sys

#: This variable has three lines: the file to report to, and the two arguments of an ``InputLog``.
VARIABLE = "COPYFROM_INPUTS"
#: The first entry that each process reports, by which the parent counts the processes.
GREETING = "+"


def report_input(file: str, name: str) -> None:
    """Append the name of an input to the file that the parent process reads."""
    try:
        with open(file, "ab", buffering=0) as stream:
            stream.write(os.fsencode(name) + b"\0")
    except OSError:  # This process has outlived its example.
        return


def _start() -> None:
    __import__("copyfrom_bytecode").guard()
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    this_module = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # Run the environment's sitecustomize, which this file shadows.
    except ImportError:
        sys.modules[__name__] = this_module
    if VARIABLE in os.environ and sys.version_info >= (3, 10):
        package = sys.modules["_copyfrom_worker"] = type(sys)("_copyfrom_worker")
        package.__path__ = [os.path.dirname(here)]
        inputs = __import__("_copyfrom_worker.dependencies.inputs", fromlist=["InputLog"])
        file, *path_lists = os.environ[VARIABLE].split("\n")
        log = inputs.InputLog(*(paths.split(os.pathsep) for paths in path_lists))
        log.on_new_input = lambda name: report_input(file, name)
        log.add(GREETING)
        __import__("_copyfrom_worker.containment.guard", fromlist=["guard_child"]).guard_child()


if __name__ == "sitecustomize":
    _start()
