"""Arithmetic on closed intervals: a small library for the example site to document."""

from dataclasses import dataclass

__all__ = ["Interval", "grid", "merge", "sample", "split"]
__version__ = "2.1.0"


@dataclass(frozen=True, order=True)
class Interval:
    """The numbers from ``low`` to ``high``.

    Examples
    --------
    >>> from intervals import Interval
    >>> week = Interval(1, 7)
    >>> week.width
    6

    The ends must be in order.

    >>> Interval(week.high, week.low)
    Traceback (most recent call last):
      ...
    ValueError: 7 is above 1
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError(f"{self.low} is above {self.high}")

    @property
    def width(self) -> float:
        return self.high - self.low


def merge(intervals: list[Interval], gap: float = 0) -> list[Interval]:
    """Join intervals that are at most ``gap`` apart.

    Examples:
        .. code-block:: python
            :name: overlapping

            >>> from intervals import Interval, merge
            >>> merge([Interval(1, 3), Interval(2, 5)])
            [Interval(low=1, high=5)]

        .. code-block:: python
            :name: with-gap

            >>> from intervals import Interval, merge
            >>> meetings = [Interval(9, 10), Interval(10.25, 11)]
            >>> merge(meetings, gap=0.5)
            [Interval(low=9, high=11)]
    """
    merged: list[Interval] = []
    for each in sorted(intervals):
        if merged and each.low - merged[-1].high <= gap:
            merged[-1] = Interval(merged[-1].low, max(merged[-1].high, each.high))
        else:
            merged.append(each)
    return merged


def split(interval: Interval, parts: int = 2) -> list[Interval]:
    """Cut an interval into equal parts.

    >>> from intervals import Interval, split
    >>> [part.high for part in split(Interval(0, 1), 3)]
    [0.333, 0.667, 1.0]
    """
    ends = grid(interval.low, interval.high, parts)
    return list(map(Interval, ends, ends[1:]))


def grid(low: float, high: float, parts: int) -> list[float]:
    """The points that cut the numbers from ``low`` to ``high`` into equal parts.

    >>> from intervals import grid
    >>> grid(0, 1, 2)
    [0.0, 0.5, 1.0]
    """
    return [low + (high - low) * n / parts for n in range(parts + 1)]


def sample(interval: Interval) -> float:
    """Draw a number from an interval.

    >>> from intervals import Interval, sample
    >>> sample(Interval(0, 10))  # may vary
    4.217
    >>> 0 <= sample(Interval(0, 10)) <= 10
    True
    """
    import random

    return random.uniform(interval.low, interval.high)
