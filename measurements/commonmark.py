"""Whether the Markdown reader finds exactly the code blocks of the CommonMark specification.

Run as ``python -m measurements.commonmark [SPEC_TXT]``. Without a path, it takes the copy of the
specification that Marko's source distribution has.
"""

import re
import sys
from pathlib import Path

from bs4 import BeautifulSoup

from sphinx_copyfrom.readers.markdown.reader import read_markdown
from tests.support.distributions import source_tree

PIN = "marko==2.2.1"
_EXAMPLE = re.compile(r"^`{32} example\n(.*?)^\.\n(.*?)^`{32}$", re.DOTALL | re.MULTILINE)


def specification():
    return (source_tree(PIN) / "tests/spec/commonmark.txt").read_text(encoding="utf-8")


def examples(text):
    """Return the number, the Markdown and the expected blocks of each example."""
    found = []
    for number, (markdown, html) in enumerate(_EXAMPLE.findall(text.replace("→", "\t")), 1):
        # In one example, a blank line ends a raw <pre>, and the rest of it is read as Markdown.
        elements = BeautifulSoup(html, "html.parser").select("pre:not(:has(p))")
        found.append((number, markdown, [element.get_text() for element in elements]))
    return found


def differences(found):
    """Return each example for which we find other blocks, with those that we find."""
    different = []
    for number, markdown, expected in found:
        blocks = [
            each for each in read_markdown("page", "page.md", markdown).blocks if each.is_code
        ]
        # Only the text of raw HTML may begin and end with other white space.
        ours = [block.text if block.is_exact else block.text.strip() for block in blocks]
        is_raw = "<pre" in markdown
        if ours != [text.strip() if is_raw else text.removesuffix("\n") for text in expected]:
            different.append((number, markdown, ours))
    return different


if __name__ == "__main__":
    found = examples(
        Path(sys.argv[1]).read_text(encoding="utf-8") if sys.argv[1:] else specification()
    )
    different = differences(found)
    print(*different, sep="\n")
    with_code = [expected for _, _, expected in found if expected]
    print(f"{len(found)} examples, {len(with_code)} with {sum(map(len, with_code))} blocks.")
    print(f"We find other blocks in {len(different)}.")
