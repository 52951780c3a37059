"""Run `fix` twice on 200 generated pages, and see that it changes only what it should."""

import sys
import tempfile

from tests.support.generated_site import fix_twice
from tests.support.project import Project


def main(count="200", seed="1"):
    is_faulty = False
    for site, with_doctest in (("plain", False), ("with sphinx.ext.doctest", True)):
        with tempfile.TemporaryDirectory() as folder:
            project = Project(folder)
            counts, faulty = fix_twice(project, int(count) // 2, f"{seed} {site}", with_doctest)
        print(f"{site}: {', '.join(f'{n} {outcome}' for outcome, n in counts.most_common())}")
        for path, faults in faulty.items():
            print(f"  {path}: {', '.join(faults)}")
        is_faulty |= bool(faulty)
    return int(is_faulty)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
