"""Whether any parser's time grows faster than its input."""

import contextlib
import random

from sphinx_copyfrom.model.findings import MalformedError
from tests.support.parsers import FRAGMENTS, PARSERS

from .measure import Row, timed

_SMALL, _FACTOR = 2_400, 8
#: Below this a time is mostly noise.
_FLOOR_SECONDS = 0.002


def _seconds(parser, text, tries):
    def parse():
        with contextlib.suppress(MalformedError):
            parser(text)

    return max(_FLOOR_SECONDS, min(timed(parse) for _ in range(tries)))


def growth(folder, repeat):
    """Each fragment repeated, and seeded mixes of three, between a fixed start and end."""
    chance = random.Random(0)
    inputs = [("a", unit, "!") for unit in FRAGMENTS]
    for _ in range(100 * repeat):
        start, *units, end = chance.choices(FRAGMENTS, k=5)
        inputs.append((start, "".join(units[: chance.randint(1, 3)]), end))
    worst = (0, 1, "")
    for name, parser in PARSERS.items():
        for start, unit, end in inputs:
            texts = [start + unit * (n // len(unit)) + end for n in (_SMALL * _FACTOR, _SMALL)]
            for tries in (1, 5):  # One that looks bad is measured again with more care.
                large, small = (_seconds(parser, text, tries) for text in texts)
                if large / small <= 1.5 * _FACTOR:
                    break
            if large / small > worst[0] / worst[1]:
                worst = (large, small, name)
    work = (
        f"the worst of {len(inputs) * len(PARSERS)} parser inputs ({worst[2]}), {_FACTOR}× as long"
    )
    yield Row(work, worst[0] * 1000, worst[1] * 1000, "as it was", "ms", at_most=2 * _FACTOR)
