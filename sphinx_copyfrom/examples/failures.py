"""Write the messages for the ways in which running code can fail, in examples and conversions."""

from __future__ import annotations

import re

from ..core import limits
from ..library.library import Library
from ..library.outcome import Outcome
from ..library.private_inputs import withheld
from ..model.findings import Problem, RaisedError, cause_in, quote, shorten
from ..model.kinds import IMPORT, SYNTAX, Kind
from ..model.settings import EVERY_LIBRARY, Settings
from ..worker.protocol.jobs import Ending, NetworkRefused, Raised, Refusal, SetupFailed
from ..worker.protocol.run import WHOLE_RUN, CheckerFailed, Confirmed, UnknownFlag
from .consequences import UNDEFINED
from .flags import not_a_flag
from .kinds import EXAMPLE_CRASH, EXAMPLE_NETWORK, EXAMPLE_TIMEOUT, EXAMPLE_WRITE

_NO_ATTRIBUTE = re.compile(r"AttributeError: module '([\w.]+)' has no attribute '(\w+)'")
_NO_FILE = re.compile(r"FileNotFoundError: .*: '(.+)'")


def stopped(outcome: Outcome, settings: Settings, seconds: float) -> tuple[Kind, str, str]:
    """Return the kind, what happened and what to do, for code that did not reach its end."""
    if outcome.ending is Ending.TIMEOUT:
        advice = "If it is only slow, add `# doctest: +TIMEOUT(seconds)` or raise copyfrom_timeout."
        return EXAMPLE_TIMEOUT, f"did not end within {seconds:g} s", advice
    if outcome.ending is Ending.MEMORY:
        happened = f"went past the memory limit of {settings.memory_mb:g} MB"
        return EXAMPLE_CRASH, happened, "Use less, or raise copyfrom_memory_mb."
    if outcome.ending is Ending.OUTPUT:
        happened = (
            f"went past the output limit ({limits.OUTPUT_BYTES // 10**6} MB on sys.stdout, "
            f"{limits.LOG_BYTES // 10**6} MB elsewhere)"
        )
        return EXAMPLE_CRASH, happened, "Make it print less."
    return EXAMPLE_CRASH, outcome.cause, "Fix it: an example must run to its end."


def refused(refusal: Refusal, is_private: bool = False) -> tuple[Kind, str, str]:
    """Return the kind, what happened and what to do, for code that containment has stopped."""
    if isinstance(refusal, NetworkRefused):
        host = "a host" if is_private else refusal.host
        advice = (
            "Add `# doctest: +SKIP('needs the network')`, or set copyfrom_network = True. "
            "For a server on this machine, 'loopback' is enough."
        )
        return EXAMPLE_NETWORK, f"tried to reach {host} over the network", advice
    path = "a file" if is_private or not refusal.path else refusal.path
    advice = (
        "Write to a relative path, add `# doctest: +SKIP('why')`, or list the path in "
        "copyfrom_writable."
    )
    return EXAMPLE_WRITE, f"tried to change {path} outside its scratch folder", advice


def showable(error: Raised, outcome: Outcome) -> Raised:
    """Return an error of the run as a whole, without its text if that is private."""
    confirmed = outcome.first(Confirmed)
    if confirmed and WHOLE_RUN in confirmed.private:
        return Raised(withheld(confirmed.causes))
    return error


def key_of(library: str) -> str:
    """Return a library's key in ``copyfrom_libraries``.

    A page that imports no library runs under ``builtins``, which has the settings for all
    libraries.
    """
    return EVERY_LIBRARY if library == "builtins" else library


def settings_of(library: str) -> str:
    """Return the expression by which a message names a library's settings."""
    return f"copyfrom_libraries['{key_of(library)}']"


def setup_problem(library: Library, outcome: Outcome) -> Problem | None:
    """Return the problem with the library's ``setup`` code, if it failed in this run."""
    failed = outcome.first(SetupFailed)
    if failed is None:
        return None
    error, owner = showable(failed.error, outcome), library.settings_entry_for("setup")
    whose = "all libraries" if owner == EVERY_LIBRARY else owner
    happened = f"The setup for {whose} fails, so the code that follows it was not run"
    advice = f"Correct {settings_of(owner)}['setup']."
    return _problem_of(error, outcome, happened, advice, "setup", owner)


def _problem_of(
    error: Raised, outcome: Outcome, happened: str, advice: str, key: str, owner: str = ""
) -> Problem:
    """Return the problem that the code behind a setting raises. ``owner`` is its library's key."""
    where = f"Raised at {error.frame}\n" if error.frame else ""
    message = outcome.without_scratch(f"{happened}:\n{quote(error.text)}\n{where}{advice}")
    cause = cause_in(outcome.without_scratch(error.text))
    return Problem(IMPORT, message, key, cause=cause, setting=(owner, key) if owner else ())


def library_fault(library: Library, outcome: Outcome) -> Problem | None:
    """Return the problem with the library's settings, if one left the run without a verdict."""
    if unknown := outcome.first(UnknownFlag):
        return flags_problem(library, not_a_flag(unknown.name))
    failed = outcome.first(CheckerFailed)
    if failed is None:
        return setup_problem(library, outcome)
    fails = "raises" if failed.was_imported else "cannot be loaded"
    happened = (
        f"The checker {library.settings.checker} {fails}, so the examples that need it "
        "were not judged"
    )
    owner = library.settings_entry_for("checker")
    advice = f"Fix it, or correct {settings_of(owner)}['checker']."
    return _problem_of(showable(failed.error, outcome), outcome, happened, advice, "checker", owner)


def runner_problem(error: Raised, outcome: Outcome) -> Problem:
    """Return the problem that the project's pytest could not do the set-up for its examples."""
    happened = (
        "The project's pytest cannot set its examples up, so those that fail without it were not "
        "judged"
    )
    advice = "Fix it, install what the project's tests need, or set copyfrom_runner = 'none'."
    return _problem_of(error, outcome, happened, advice, "runner")


def absent_problem(package: str) -> Problem:
    """Return the problem that examples need a package that is not installed."""
    message = (
        f"{package} is not installed, so the examples that need it were skipped.\n"
        f"Install it, correct the import, or add `# doctest: +REQUIRES(module:{package})`."
    )
    return Problem(IMPORT, message, cause=f"{package} is not installed")


def flags_problem(library: Library, why: str) -> Problem:
    """Return the problem that the library's ``flags`` setting is invalid."""
    owner = library.settings_entry_for("flags")
    message = f"In {settings_of(owner)}['flags'], {why}\nNo example was run with it."
    return Problem(SYNTAX, message, "flags setting", setting=(owner, "flags"))


def read_error(text: str) -> RaisedError:
    """Parse an exception's text for the name, attribute or file that Python says is missing."""
    name, attribute, file = (regex.match(text) for regex in (UNDEFINED, _NO_ATTRIBUTE, _NO_FILE))
    return RaisedError(
        shorten(text, 400),
        undefined_name=name[1] if name else "",
        missing_attribute=".".join(attribute.groups()) if attribute else "",
        missing_file=file[1] if file else "",
    )


def exception_name(error: Raised) -> str:
    """Return the name of the exception's class, without its module."""
    return error.text.partition(":")[0].strip().rpartition(".")[2]


def log_tail(outcome: Outcome) -> str:
    """Return the last lines of the run's log."""
    return outcome.without_scratch("\n".join(outcome.log.strip().splitlines()[-8:]))
