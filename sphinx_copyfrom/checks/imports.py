"""What a page was to show, and no other check can see because Sphinx left it out."""

from __future__ import annotations

import logging
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sphinx.application import Sphinx
from sphinx.util.logging import is_suppressed_warning

from ..core.names import top_level
from ..engine.check import Check, Context
from ..library.description import Detail
from ..model.findings import Place, Problem, quote, shorten
from ..model.kinds import IMPORT
from ..sphinx import records
from ..sphinx.read import cells, dropped
from ..worker.run import packages

#: How autodoc and autosummary begin their warnings.
_FAILED = re.compile(
    r"failed to import (?:\w+ )?'?(?P<name>[\w.]*\w)'?(?: from module '(?P<module>[\w.]+)')?"
)
_RAISED = re.compile(r"^(?:\* )?((?:\w+\.)*\w*(?:Error|Exception|Exit|Skipped)\b(?::.*)?)$", re.M)
#: In the name of a module that is private, or of one platform.
_NOT_FOR_ALL = re.compile(r"\._|[._](?:win(?:32|dows)?|osx|macosx?|darwin|linux)(?![a-z])")
_ABSENT = re.compile(r"has no attribute|^AttributeError|^ValueError: not enough values|^KeyError")


@dataclass(frozen=True)
class NotImported:
    place: Place
    name: str
    #: The exception's last line.
    raised: str
    #: Whether a page or the command line names it. Else it was only met in a folder.
    is_wanted: bool = True
    #: Whether it may be a program, which need not work without its arguments and its files.
    may_be_script: bool = False
    #: Whether ``raised`` has only the exception's class, since its text may be private.
    lacks_text: bool = False

    @property
    def is_for_elsewhere(self) -> bool:
        """Whether it seems to be a program or for another platform, and so is not at fault."""
        if self.is_wanted or self.raised.startswith(("SyntaxError", "IndentationError")):
            return False
        if self.may_be_script:
            return True
        absent = _absent_module(self.raised)
        is_standard = top_level(absent) in sys.stdlib_module_names
        return is_standard or any(map(_NOT_FOR_ALL.search, (self.name, absent)))


def telling_line(name: str, said: str) -> str:
    """Return the exception that explains a failed import.

    Autosummary lists what each of its guesses raised. Most say only that it guessed wrong.
    """
    raised: list[str] = _RAISED.findall(said)[::-1] or [said.strip()]
    return next((each for each in raised if not _is_about(name, each)), min(raised))


def _from_autodoc(place: Place, name: str, said: str) -> NotImported:
    """Return what may be stored of a warning. The library is later asked for the rest."""
    raised = telling_line(name, said).rpartition("\n")[2]
    if _is_about(name, raised) or _absent_module(raised):
        return NotImported(place, name, raised)
    return NotImported(place, name, raised.partition(":")[0], lacks_text=True)


def _is_about(name: str, raised: str) -> bool:
    """Whether the name is wrong, and not something that its module needs."""
    module = _absent_module(raised)
    # Autosummary also tries the name below the current module.
    is_guess = "." in module and module.rpartition(".")[2] in name.split(".")
    return bool(_ABSENT.search(raised)) or is_guess or f"{name}.".startswith(f"{module}.")


def _absent_module(raised: str) -> str:
    found = re.search(r"(?i)no module named '?([\w.]*\w)", raised)
    return found[1] if found else ""


class _Warnings(logging.Handler):
    """In a build they fail ``-W`` by themselves. ``check`` shows no warning of Sphinx's."""

    def __init__(self, app: Sphinx) -> None:
        super().__init__(logging.WARNING)
        self._app = app

    def emit(self, record: logging.LogRecord) -> None:
        env, said = self._app.env, record.getMessage()
        kind = getattr(record, "type", ""), getattr(record, "subtype", "")
        found = _FAILED.search(said)
        if not (found and env.current_document.docname):
            return
        if not is_suppressed_warning(*kind, env.config.suppress_warnings):
            name = ".".join(filter(None, (found["module"], found["name"])))
            records.ask(env, _from_autodoc(_place_of(self._app, name), name, said))


def _place_of(app: Sphinx, name: str) -> Place:
    """Autodoc's warning has no line."""
    lines = records.source_text(app.env).split("\n")
    named = re.compile(rf"(?:auto\w+(?:::|\}})|^) +[\w.~]*\b{name.rpartition('.')[2]}\b")
    line = next((number for number, text in enumerate(lines, 1) if named.search(text)), 1)
    return records.place_of(app.env, None, line)


class Unread(Check[NotImported, None]):
    request_types = (NotImported,)
    order = 950

    def setup(self, app: Sphinx) -> None:
        app.connect("doctree-read", dropped.report)
        if cells.is_command(app):
            logging.getLogger("sphinx.sphinx.ext").handlers = [_Warnings(app)]

    def judge(
        self, requests: Sequence[NotImported], context: Context
    ) -> Mapping[NotImported, None]:
        failures = [each for each in requests if not context.skips.why(each.place, each.name)]
        for each in failures:
            if not each.is_for_elsewhere:
                _report(each, context)
        if left := [each.name for each in failures if each.is_for_elsewhere]:
            names = shorten(", ".join(left), 300)
            context.remark(f"Not checked, since they cannot be imported here: {names}.")
        return dict.fromkeys(requests)


def _report(failure: NotImported, context: Context) -> None:
    place, name, raised = failure.place, failure.name, failure.raised
    if failure.lacks_text:
        error = context.libraries.describe([name], Detail.EXISTENCE)[name].error
        raised = telling_line(name, error or f"{raised} (sphinx-build shows its text)")
    library, package = top_level(name), _absent_module(raised)
    said = f"{name} cannot be imported, so its docstrings are not checked:\n{quote(raised)}\n"
    is_a_file = place.path.endswith(".py")
    if package != library and not is_a_file and _is_about(name, raised):
        context.reporter.add(place, name, Problem(IMPORT, f"{said}Correct the name.", name))
        return
    absent = packages.absent(ModuleNotFoundError(name=package), library)
    if absent and absent.extra:
        context.remark(f"Some modules need {package}: install {absent.extra} to check them.")
    elif not (package and context.settings.library(top_level(package)).optional):
        advice = f"Install {package}, or check its spelling." if package else "Cure that error."
        # All that fails for the same reason is one finding.
        problem = Problem(IMPORT, said + advice, re.sub(r" \(.*", "", raised))
        context.reporter.add_once(place, library, problem)


CHECK = Unread()
