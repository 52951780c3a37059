"""How often each guess about prose has excused a claim, and on how many projects.

Run as ``python -m measurements.guesses REPORT_JSON...``, with one report for each project.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from sphinx_copyfrom.model.guesses import GUESSES


def fired(report):
    entries = (
        entry for section in report.values() if isinstance(section, list) for entry in section
    )
    return Counter(name for e in entries if isinstance(e, dict) for name in e.get("excused_by", ()))


if __name__ == "__main__":
    projects = {
        Path(path).parent.name: fired(json.loads(Path(path).read_bytes())) for path in sys.argv[1:]
    }
    print(f"| Guess | Claims excused | Projects, of {len(projects)} |\n|---|---|---|")
    for guess in GUESSES:
        counts = {
            name: counts[guess.name] for name, counts in projects.items() if counts[guess.name]
        }
        few = f" ({', '.join(counts)})" if 0 < len(counts) < 3 else ""
        print(f"| `{guess.name}` | {sum(counts.values())} | {len(counts)}{few} |")
