"""Read the head of a fence or a directive: its language, its options, and whether it is to run."""

from __future__ import annotations

import re
import sys

#: As in ``python``, ``python{1,2}``, ``py title="x"``, ``{.python}`` and ``{ #id .python }``.
_LANGUAGE = re.compile(r"\{(?:[^}]*?\s)??\.([\w+#-]+)|([^\s{,:]*)")
_QUOTED_TITLE = re.compile(r"""\b(?:title|caption)=(["']).*?\1""")
_NOT_RUN = re.compile(r"""(?<=[\s{,.])(?:notest|ignore|test=["']?(?:skip|xfail))(?![\w=-])""")
_REQUIRES = re.compile(r"""(?<=[\s{,])requires=["']?(\d{1,3})\.(\d{1,3})""")
_OPTIONS = re.compile(
    r"---+\n(.*?)^---+$\n?|((?::[\w-]+:(?: .*?)?$\n?)*)", re.DOTALL | re.MULTILINE
)
_OPTION = re.compile(r"^:?([\w-]+):(.*(?:\n[ -].*)*)", re.MULTILINE)
_FRONT_MATTER = re.compile(
    r"---+[ \t]*\n(?=[ \t]*[\w#\"'-]).*?^(?:---+|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)


def front_matter(text: str) -> str:
    """Return the YAML that opens a Markdown page, with the lines round it."""
    found = _FRONT_MATTER.match(text)
    return found[0] if found else ""


def read_info(info: str) -> tuple[str, str]:
    """Return the language of a fence, and why its block is not to be run, if it is not."""
    found = _LANGUAGE.match(info.strip())
    assert found  # The pattern also matches nothing.
    mark = _NOT_RUN.search(_QUOTED_TITLE.sub("", info))
    reason = "its fence says " + mark[0].replace('"', "").replace("'", "") if mark else ""
    least = _REQUIRES.search(info)
    if least and not reason and sys.version_info < (int(least[1]), int(least[2])):
        reason = f"its fence requires Python {least[1]}.{least[2]}"
    return found[1] or found[2], reason


def split_options(text: str) -> tuple[dict[str, str], str]:
    """Return the options at the start of a directive's content, and the rest of the content.

    They are ``:name: value`` lines, or YAML between two ``---`` lines.
    """
    found = _OPTIONS.match(text)
    assert found  # The pattern also matches nothing.
    options = _OPTION.findall(found[1] or found[2] or "")
    return {name: value.strip() for name, value in options}, text[found.end() :]
