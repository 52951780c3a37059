"""The subtypes of warning that finding and running an example can give."""

from __future__ import annotations

from ..model.kinds import Kind

MISSING_EXAMPLE = Kind(
    "missing-example",
    "The docstring has no example, none with that name or number, or two with one name.",
    "Correct the selector, or add the example to the docstring.",
)
EXAMPLE_ERROR = Kind(
    "example-error",
    "A statement raises, usually because the library changed and its example did not.",
    "Fix the docstring at the line given.",
)
EXAMPLE_OUTPUT = Kind(
    "example-output",
    "A statement prints something other than what the docstring shows.",
    "Update the docstring, or mark random output with `# may vary`.",
)
EXAMPLE_TIMEOUT = Kind(
    "example-timeout",
    "An example loops, waits for something, or is slow.",
    "Shorten it, or add `# doctest: +TIMEOUT(seconds)`.",
)
EXAMPLE_CRASH = Kind(
    "example-crash",
    "An example exits early, is killed by a signal, or passes the memory or output limit.",
    "Fix the statement named, or raise `copyfrom_memory_mb`.",
)
EXAMPLE_NETWORK = Kind(
    "example-network",
    "An example fails because it may not use the network.",
    "Add `# doctest: +SKIP('why')`, or set `copyfrom_network`.",
)
EXAMPLE_WRITE = Kind(
    "example-write",
    "An example fails because it may not change a file outside its scratch folder.",
    "Write to a relative path, add `# doctest: +SKIP('why')`, or set `copyfrom_writable`.",
)
EXAMPLE_DEPRECATED = Kind(
    "example-deprecated",
    "A statement of an example uses something that warns of being deprecated.",
    "Show what takes its place, or add `# doctest: +IGNORE_WARNINGS`.",
)

#: Maps each kind of refusal to the reference of its one finding, and what its examples do.
REFUSALS = {
    EXAMPLE_NETWORK: ("network", "need the network"),
    EXAMPLE_WRITE: ("writes", "write outside their scratch folder"),
}
#: The kinds of finding that running any example can give.
OF_A_RUN = (EXAMPLE_ERROR, EXAMPLE_OUTPUT, EXAMPLE_TIMEOUT, EXAMPLE_CRASH, *REFUSALS)
