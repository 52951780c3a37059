"""Check and fix a share of PaddlePaddle's pages of 2026, and draw findings and diffs to label.

python -m measurements.todays_site [--share 0.2] [--seed N] [--draw 40] [--folder DIR]
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.paddle_rules import broken_rules
from tests.support.paddle_site import TODAY, todays_project

INDEX = TODAY / "mapping/pytorch_api_mapping_cn.md"


def apply_fixes(project, build):
    """The rules of the format that each mapping page breaks, of those that the patch changes."""

    def pages():
        files = project.root.glob("docs/mapping/api_difference/*/*.md")
        return {file: file.read_text(encoding="utf-8") for file in files}

    before = pages()
    done = project.run(["git", "apply", "--whitespace=nowarn", str(build.reports / "fixes.patch")])
    assert done.returncode == 0, done.stderr
    changed = {file: text for file, text in pages().items() if before.get(file) != text}
    return {file.stem: list(broken_rules(file.parent.name, text)) for file, text in changed.items()}


def measure(root, share, seed, draw):
    chance = random.Random(seed)
    files = sorted([*TODAY.glob("api/**/*.rst"), *TODAY.glob("mapping/api_difference/*/*.md")])
    project = todays_project(root, [*chance.sample(files, round(share * len(files))), INDEX])
    build = project.build(builder="copyfrom")
    # The index is always there, so only the same share of its findings may be drawn.
    findings = [f for f in build.findings if INDEX.stem not in f["page"] or chance.random() < share]
    for each in chance.sample(findings, min(draw, len(findings))):
        print(f"--- {each['page']}:{each['line']} [{each['kind']}]\n{each['message']}")
    patch = (build.reports / "fixes.patch").read_text(encoding="utf-8")
    diffs = re.split(r"(?m)^(?=diff --git )", patch)[1:]
    print(*chance.sample(diffs, min(draw, len(diffs))), sep="")
    print(f"{len(findings)} findings: {dict(Counter(each['kind'] for each in findings))}")
    for section in ("mappings", "conversions", "aliases", "missing_apis"):
        print(f"{section}: {dict(Counter(build.statuses(section)))}")
    broken = apply_fixes(project, build)
    faulty = {name: rules for name, rules in broken.items() if rules}
    print(f"{len(diffs)} diffs. {len(faulty)} of {len(broken)} changed mapping pages break a rule.")
    print(*faulty.items(), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m measurements.todays_site")
    parser.add_argument("--share", type=float, default=1.0, help="of the pages, drawn at random")
    parser.add_argument("--seed", type=int, default=0, help="another number draws another sample")
    parser.add_argument("--draw", type=int, default=40, help="findings and diffs to print")
    parser.add_argument("--folder", type=Path, help="keep the site here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(given.folder or Path(folder), given.share, given.seed, given.draw)
