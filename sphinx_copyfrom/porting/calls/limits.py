"""Limits on how much is tried for one mapping."""

#: The elements of one argument, past which a call is dropped.
ARGUMENT_ELEMENTS = 20_000
#: The elements of one result, past which only its shape is compared.
RESULT_ELEMENTS = 100_000
CALLS_RECORDED = 12
#: The calls that are tried of each side's docstring, and the inputs tried for a conversion.
CALLS_TRIED = 6
INPUTS_TRIED = 3
#: How many flags, numbers and optional arrays of one mapping are varied in separate calls.
FLAGS_FLIPPED = 4
NUMBERS_VARIED = 4
ARRAYS_ADDED = 4
#: How often a call that differs is made again, in a new process, to rule out chance.
REPETITIONS = 25
