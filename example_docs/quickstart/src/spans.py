"""The library that ``intervals`` replaces. It keeps a span as a pair of numbers."""

__all__ = ["chop", "join", "length", "shift", "steps", "validate"]


def join(spans, slack=0, presorted=False):
    joined = []
    for start, end in spans if presorted else sorted(spans):
        if joined and start - joined[-1][1] <= slack:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined


def chop(span, parts=4):
    step = length(span) / parts
    return [(span[0] + step * n, span[0] + step * (n + 1)) for n in range(parts)]


def length(span):
    return span[1] - span[0]


def shift(span, by):
    return span[0] + by, span[1] + by


def steps(start, end, count):
    """The ends of ``count`` equal parts.

    >>> import spans
    >>> spans.steps(0, 10, 4)
    [0.0, 2.5, 5.0, 7.5, 10.0]
    """
    return [start + (end - start) * n / count for n in range(count + 1)]


def validate(span):
    if length(span) < 0:
        raise ValueError(span)
