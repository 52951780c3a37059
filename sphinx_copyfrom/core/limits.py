"""Sizes past which input is refused, each far above real use. The manual quotes the comments."""

#: Characters in a reference.
REFERENCE_CHARACTERS = 1_000
#: Characters in a docstring.
DOCSTRING_CHARACTERS = 1_000_000
#: Characters that one Markdown page may include from other files.
INCLUDED_CHARACTERS = 10_000_000
#: Depth of nesting in Markdown: of includes, of directives, and of lists and quotes.
MARKDOWN_DEPTH = 50
#: Characters in a signature.
SIGNATURE_CHARACTERS = 20_000
#: Characters in a conversion.
CONVERSION_CHARACTERS = 100_000
#: Rows of a mapping.
MAPPING_ROWS = 1_000
#: Overloads of one side of a mapping that differ in more than their annotations.
MAPPING_OVERLOADS = 100
#: Targets of a mapping.
MAPPING_TARGETS = 20
#: Signatures in one fence of a Paddle mapping page.
FENCE_SIGNATURES = 50
#: Bytes that one example may write to ``sys.stdout``.
OUTPUT_BYTES = 4_000_000
#: Bytes that it may write to stderr, from C code and from child processes.
LOG_BYTES = 64_000_000
#: Elements of a result that is compared by value.
VALUE_ELEMENTS = 1_000_000
#: Depth of nesting of such a result.
VALUE_DEPTH = 32
#: Seconds that an import may take, unless ``copyfrom_timeout`` is more.
IMPORT_SECONDS = 15
#: Seconds that one module of a named package may add, unless ``copyfrom_timeout`` is raised.
MODULE_SECONDS = 15
