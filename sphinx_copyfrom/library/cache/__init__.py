"""The cache of a library's answers and runs, and the rules that invalidate it.

``database`` stores entries. ``fingerprints`` and ``input_digests`` compute what their keys are
made of. ``results`` keeps a result while its inputs are unchanged. ``runs`` also reuses runs from
before an edit to the library, if ``revision`` finds from ``outlines`` that the edit cannot affect
them.
"""
