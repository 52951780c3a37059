"""Sizes past which input is refused. Each is far above real use."""

REFERENCE_CHARACTERS = 1_000
DOCSTRING_CHARACTERS = 1_000_000
SIGNATURE_CHARACTERS = 20_000
CONVERSION_CHARACTERS = 100_000
MAPPING_ROWS = 1_000
#: Overloads of one side of a mapping that differ in more than their annotations.
MAPPING_OVERLOADS = 100
MAPPING_TARGETS = 20
#: Signatures in one fence of a Paddle mapping page.
FENCE_SIGNATURES = 50
#: What one example may write to ``sys.stdout``.
OUTPUT_BYTES = 4_000_000
#: What it may write to stderr, from C code and from child processes.
LOG_BYTES = 64_000_000
#: A conversion's result that is larger or deeper is not compared by value.
VALUE_ELEMENTS = 1_000_000
VALUE_DEPTH = 32
#: An import gets ``copyfrom_timeout``, but never less than this.
IMPORT_SECONDS = 15
