"""Draft mapping pages for PaddlePaddle's site, translate their marks, and check them.

unshare -n python -m measurements.mapping_drafts [--count 20] [--seed N] [--folder DIR]

The pairs of APIs are drawn from the site's pages of 2026.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from sphinx_copyfrom.library.libraries import Libraries
from sphinx_copyfrom.model.settings import read_settings
from sphinx_copyfrom.model.translation import MARK
from sphinx_copyfrom.paddle.defaults import with_defaults
from sphinx_copyfrom.paddle.mapping_draft import NoDraftError, checked_draft
from tests.support.paddle_rules import broken_rules
from tests.support.paddle_site import TODAY, todays_project


def translated(text):
    """The page with a Chinese phrase in place of each mark and its text."""
    return re.sub(rf"{MARK}[^，。\n]*", "译文", text)


def pairs(seed):
    files = sorted(TODAY.glob("mapping/api_difference/*/torch.*.md"))
    for file in random.Random(seed).sample(files, len(files)):
        text = file.read_text(encoding="utf-8").replace("\\_", "_")
        if target := re.search(r"(?m)^### \[(paddle\.[\w.]+)\]", text):
            yield file.stem, target[1]


def measure(root, count, seed):
    """What is wrong with each of so many drafts."""
    project, faults, categories = todays_project(root, []), {}, Counter()
    settings = read_settings(with_defaults({}), root)
    with Libraries(settings) as libraries:
        for source, target in pairs(seed):
            if len(faults) == count:
                break
            try:
                writer, _ = checked_draft(source, target, libraries)
            except NoDraftError as error:
                print(f"No draft for {source} and {target}: {error}")
                continue
            project.write(f"drafts/{source}.md", writer.text)
            page = project.write(f"docs/{writer.page}.md", translated(writer.text))
            faults[writer.page] = list(broken_rules(page.parent.name, translated(writer.text)))
            categories[page.parent.name] += 1
    for finding in project.build(builder="copyfrom").findings:
        faults[finding["page"]].append(finding["message"])
    print(dict(categories))
    return faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m measurements.mapping_drafts")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="another number draws another sample")
    parser.add_argument("--folder", type=Path, help="keep the drafts here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = measure(given.folder or Path(folder), given.count, given.seed)
    for name, messages in found.items():
        print(*(f"--- {name}\n{message}\n" for message in messages), sep="", end="")
    print(f"{sum(not messages for messages in found.values())} of {len(found)} drafts pass.")
