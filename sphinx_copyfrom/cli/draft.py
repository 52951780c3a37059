"""The ``draft`` command, which prints a first page for an object of a library."""

from __future__ import annotations

import sys

from ..checks.pages.draft import DraftWriter
from ..checks.pages.outline import outline_of
from ..core.names import is_dotted_name, plain
from ..core.text import printable
from ..engine.reporter import missing_problem
from ..library.description import Detail, ObjectKind
from ..library.libraries import Libraries
from ..sites.site import UsageError
from .conf import Conf


def draft(text: str, conf: Conf, is_markdown: bool) -> int:
    """Print the page, in the format of the site's plug-in if it has one. Return the exit status."""
    name = plain(text).strip()
    if not is_dotted_name(name):
        raise UsageError(f"'{text}' is not a dotted name.")
    in_site_format = conf.plugin_command("draft")
    if in_site_format and is_markdown:
        raise UsageError("This site has a format of its own for API pages. Leave out --markdown.")
    with Libraries(conf.settings) as libraries:
        found = libraries.describe([name], Detail.EXISTENCE)[name]
        if not found.exists:
            # The reason goes to stderr, since stdout is usually sent to the new page.
            problem = (
                missing_problem([found]) if found.kind is ObjectKind.MISSING else found.problem
            )
            print(printable(problem.message if problem else found.why_unchecked), file=sys.stderr)
            return 1
        outline = outline_of(name, libraries)
    if in_site_format:
        page = in_site_format(outline, conf.settings)
    else:
        is_translated = not str(conf.values.get("language") or "en").lower().startswith("en")
        page = DraftWriter(is_markdown, is_translated).page(outline)
    print(printable(page), end="")
    return 0
