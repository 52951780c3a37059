"""The ``explain`` command, which prints the manual's section on one kind of finding."""

from __future__ import annotations

import difflib
import re
import textwrap
from importlib import resources

from ..model.kinds import Kind
from ..plugins import all_kinds
from ..sites.site import UsageError

_FENCE = re.compile(r"^(`{3,}).*\n((?s:.*?))^\1\n", re.MULTILINE)
_COMMENT = re.compile(r"^<!--.*-->\n", re.MULTILINE)


def explain(name: str | None) -> int:
    """Print the section of a kind, or list the kinds if none is named. Return the exit status."""
    kinds = {str(kind): kind for kind in all_kinds()}
    if name is None:
        width = max(map(len, kinds))
        for kind in sorted(kinds.values()):
            print(f"{kind:<{width}}  {kind.cause}")
        print("\nFor a wrong and a corrected example, run: sphinx-copyfrom explain KIND")
        return 0
    # People paste the kind from a warning, where it reads "[copyfrom.example-output]".
    wanted = name.strip("[] ").lower().removeprefix("copyfrom.").replace("_", "-")
    if (found := kinds.get(name) or kinds.get(wanted)) is None:
        raise UsageError(_unknown(name, wanted, sorted(kinds)))
    print(f"{found}\n{'=' * len(found)}\n\n{_as_plain_text(_explanation(found))}")
    return 0


def sections() -> dict[str, str]:
    """Return the Markdown of each section of the manual, by the name of its kind."""
    text = resources.files("sphinx_copyfrom").joinpath("findings.md").read_text(encoding="utf-8")
    _, *parts = re.split(r"^## (\S+)\n\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _explanation(kind: Kind) -> str:
    """Return a plug-in's own text, else the manual's section, else the kind's cause and cure."""
    return kind.explanation or sections().get(kind) or f"{kind.cause} {kind.cure}"


def _as_plain_text(markdown: str) -> str:
    """Return Markdown without its comments, and with each fenced block indented instead."""
    text = _COMMENT.sub("", markdown.strip() + "\n")
    return _FENCE.sub(lambda fence: textwrap.indent(fence[2], "    "), text).rstrip()


def _unknown(name: str, wanted: str, kinds: list[str]) -> str:
    """Return the message for a name that is no kind, with the kinds that are near it."""
    near = [kind for kind in kinds if wanted and wanted in kind]
    near = near or difflib.get_close_matches(wanted, kinds, cutoff=0.7)
    question = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
    return f"{name!r} is not a kind of finding.{question} `sphinx-copyfrom explain` lists them all."
