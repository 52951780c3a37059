"""The findings in the docstrings of real libraries, and a random sample of them to judge.

Run as ``python -m measurements.docstring_findings [COUNT [SEED [PACKAGE=PIN ...]]]``, with pins
such as ``skimage=scikit-image==0.26.0``. ``undocumented`` is counted and drawn apart.
"""

import random
import sys
from collections import Counter

from tests.support.distributions import installed
from tests.support.docstring_sweeps import PINS, public_names, sweep


def main(count="60", seed="1", *given):
    pins = dict(each.split("=", 1) for each in given) or PINS
    folder, findings = installed(*pins.values()), []
    for package in pins:
        results = sweep(public_names(package, [folder]), [folder])
        statuses = Counter(entry.status.value for entry in results.entries["docstrings"])
        kinds = Counter(str(each.kind) for each in results.findings)
        print(f"{package}: {len(results.of)} objects, {dict(statuses)}, findings {dict(kinds)}")
        findings += results.findings
    for kind in ("docstring", "undocumented"):
        own = [each for each in findings if each.kind == kind]
        print(f"\n{min(int(count), len(own))} of {len(own)} findings of the kind {kind}:")
        for each in random.Random(int(seed)).sample(own, min(int(count), len(own))):
            file = each.place.path.removeprefix(f"{folder.resolve()}/")
            print(f"{file}:{each.place.line}: {each.message.splitlines()[0]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
