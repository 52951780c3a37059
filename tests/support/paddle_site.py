"""Where PaddlePaddle's real pages are, and how tests and benchmarks take a part of them."""

import csv
import os
import re
import shutil
import textwrap
from pathlib import Path

from .project import ROOT, Project, offline

#: A folder with api/, mapping/ and expected/. None of it is part of this project.
SITE = Path(os.environ.get("PADDLE_DOCS", ROOT.parent / "shared/paddle"))
#: The same site in May 2026, with api/ and mapping/, and the extensions that read its Markdown.
TODAY = SITE.with_name(f"{SITE.name}-2026")
ITS_PARSER = ("recommonmark", "sphinx_markdown_tables")


def expected(name):
    with open(SITE / f"expected/{name}.tsv", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def copy_pages(files, target):
    for file in files:
        copy = target / file.relative_to(TODAY if file.is_relative_to(TODAY) else SITE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def todays_project(root, files, **settings):
    project = Project(root).conf(["sphinx_copyfrom.paddle", *ITS_PARSER], **settings)
    project.prefix = offline()
    project.page("")
    copy_pages(files, project.root / "docs")
    return project


def expand_markers(folder, libraries):
    """Write each example into its page, as the site's own scripts do. Returns how many."""
    from sphinx_copyfrom.checks.examples.markers.model import ExampleRequest
    from sphinx_copyfrom.engine.step import judge
    from sphinx_copyfrom.model.findings import NOWHERE
    from sphinx_copyfrom.plugins import all_checks

    marker = re.compile(r"^( *)COPY-FROM: *(\S+)$", re.MULTILINE)
    texts = {file: file.read_text(encoding="utf-8") for file in folder.rglob("*.rst")}
    refs = [found[2] for text in texts.values() for found in marker.finditer(text)]
    results = judge([ExampleRequest(NOWHERE, ref) for ref in refs], all_checks(), libraries).of
    shown = {request.text: result for request, result in results.items() if result.code}

    def block(found):
        if found[2] not in shown:
            return ""
        result = shown[found[2]]
        text = f"\n.. code-block:: {result.language}\n\n{textwrap.indent(result.code, '    ')}\n"
        return textwrap.indent(text, found[1])

    for file, text in texts.items():
        file.write_text(marker.sub(block, text), encoding="utf-8")
    return sum(ref in shown for ref in refs)
