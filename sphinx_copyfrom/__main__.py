"""The command as a process of its own. A program that calls ``cli.main`` keeps its settings."""

import atexit
import gc
import sys

from .cli import main


def run() -> None:
    # A small check is mostly imports. Searching them for garbage, and again at the exit, would take
    # a fifth of its time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    sys.exit(main())


if __name__ == "__main__":
    run()
