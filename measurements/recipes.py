"""Hold 150 docstrings each of scikit-learn, SymPy and xarray against their own runners."""

import sys
import tempfile

from tests.support.project import Project
from tests.support.recipes import PINS, failures, own_verdicts, recipe

COUNT = 150


def main(libraries=()):
    wrong = 0
    for library in libraries or PINS:
        with tempfile.TemporaryDirectory() as folder:
            project = Project(folder)
            theirs = own_verdicts(project, library, COUNT)
            bare, ours = failures(project, ""), failures(project, recipe(library))
        passed = [name for name, passes in theirs.items() if passes]
        missed = [name for name, passes in theirs.items() if not passes and name not in ours]
        print(
            f"{library}: its runner passes {len(passed)} of {len(theirs)}. Of those we fail "
            f"{sum(name in bare for name in passed)} with no settings, and "
            f"{sum(name in ours for name in passed)} with the recipe. "
            f"Failed there and not here: {', '.join(missed) or 'none'}.",
            flush=True,
        )
        for name in ours.keys() & passed:
            wrong += 1
            print(ours[name], flush=True)
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
