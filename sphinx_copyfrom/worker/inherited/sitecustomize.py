"""Make a Python process that an example starts guard itself, and tell what it reads.

This folder is put on such a process's ``PYTHONPATH``. It is none of our package there.
"""

import os
import sys

#: It has three lines: the file to tell, and the two arguments of an ``InputLog``.
VARIABLE = "COPYFROM_INPUTS"
#: What each process tells first.
GREETING = "+"


def tell(file: str, name: str) -> None:
    try:
        with open(file, "ab", buffering=0) as stream:
            stream.write(os.fsencode(name) + b"\0")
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
    if VARIABLE in os.environ and sys.version_info >= (3, 10):
        package = sys.modules["_copyfrom_worker"] = type(sys)("_copyfrom_worker")
        package.__path__ = [os.path.dirname(here)]
        inputs = __import__("_copyfrom_worker.dependencies.inputs", fromlist=["InputLog"])
        file, *lists = os.environ[VARIABLE].split("\n")
        log = inputs.InputLog(*(each.split(os.pathsep) for each in lists))
        log.tell = lambda name: tell(file, name)
        log.add(GREETING)
        __import__("_copyfrom_worker.containment.guard", fromlist=["take_over"]).take_over()


if __name__ == "sitecustomize":
    _start()
