"""Every guess that we make about what prose means, each with a name.

A guess never causes a finding. It only excuses a claim that would otherwise be one, or that would
be checked, and the report then names the guess. The manual's table is made from this file.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from .findings import Status, Verdict


@dataclass(frozen=True)
class Guess:
    """A named heuristic about what prose or code means."""

    name: str
    #: The guess's row in the manual.
    meaning: str
    #: The regular expression that triggers the guess. Some guesses are decided by code, and have
    #: none.
    source: str = ""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def excuse(self, reason: str) -> Excuse:
        """Return an excuse that names this guess."""
        return Excuse(reason, self.name)


@dataclass(frozen=True, slots=True)
class Excuse:
    """Why a claim is not checked, or is no fault although the library does not bear it out."""

    reason: str
    #: The name of the guess behind the excuse. It is empty if the reason is a fact.
    guess: str = ""

    @property
    def guesses(self) -> tuple[str, ...]:
        return (self.guess,) if self.guess else ()

    def verdict(self, status: Status) -> Verdict:
        """Return the verdict of a claim that is excused for this reason."""
        return Verdict(status, self.reason, excused_by=self.guesses)


# Text about other releases.

PAGE_ABOUT_RELEASES = Guess(
    "page-about-releases",
    "The name of the page, or of a file that it includes, matches `copyfrom_history`.",
)
HEADING_ABOUT_RELEASES = Guess(
    "heading-about-releases",
    'A title above a missing name matches `copyfrom_history`, as "Upgrading" does.',
)
HEADING_NAMES_RELEASE = Guess(
    "heading-names-release",
    'A title above a block names another release, as "Upgrading to 2.0" does.',
    r"(?i)^\W*v?\d+\.\d+\.\d|\b(?:upgrad|migrat|porting|what.s new|change|release|version)",
)
SENTENCE_SAYS_GONE = Guess(
    "sentence-says-gone",
    'The clause that has a missing name also has a word such as "removed" or "renamed".',
    r"(?i)\b(?:remov(?:ed|al)|renamed|moved|replace[sd]|dropped|no longer|former(?:ly)?|"
    r"previously|used to be|deprecated|(?:does not|doesn't|not) exist|there is no|"
    r"(?:older|earlier|previous|prior to) (?:\w+ )?(?:versions?|releases?))\b",
)
COMMENT_SAYS_OLD = Guess(
    "comment-says-old",
    "A comment such as `# Before` or `# Wrong` stands above the code.",
    r"(?i)# *(?:before|old|previously|formerly|deprecated|instead of|wrong|bad|incorrect|no|don't)"
    r"(?: (?:api|way|style|code|usage|behaviou?r|do this|this))?\W*(?:\(.*\)\W*)?",
)
COMMENT_NAMES_RELEASE = Guess(
    "comment-names-release",
    "A comment such as `# 2.x` or `# mylib < 3` stands above the code.",
    r"# *(?:[\w-]+ ){0,2}(<=?|>=?)? ?v?(\d+(?:\.\d+)*)(\.x|\+)?\W*",
)

# Code that is not meant to work as it stands.

COMMENT_SAYS_FAILS = Guess(
    "comment-says-fails",
    "A comment such as `# TypeError` or `# fails` stands beside the statement.",
    r"(?i)\b(?:TypeError|AttributeError|ImportError|ModuleNotFoundError)\b"
    r"|^# *(?:error|fails|wrong|bad|no!?$)",
)
CODE_HAS_GAPS = Guess(
    "code-has-gaps",
    "A block that does not parse has `...`, a `<placeholder>`, a prompt or a template's tag.",
    r"(?m)\.\.\.|…|<[^\W\d][^<>\n]*>|\[ *,|, *\[\w+(?:=[^]]*)?\] *\)|\{[{%]"
    r"|^\s*(?:>>>|In \[|[$%!+-])|\bSyntaxError|\b(?:etc|snip)\b",
)
CODE_IS_FRAGMENT = Guess(
    "code-is-fragment",
    "A block that does not parse is cut off, or reads as output, arguments or a signature.",
    r"[(,]\s*(?:[*/]\s*[,)]|\w+ *:)|->|=>| ~ |→",
)
READERS_FILE = Guess(
    "readers-file",
    "An example opens a missing file that no earlier statement names, such as `path/to/data.csv`.",
    r"""/?\bpath/to/[^'"]*""",
)
READERS_PACKAGE = Guess(
    "readers-package",
    "An example imports a missing package with a name such as `yourapplication` or `my_project`.",
    r"(?i)your\w*|(?:my|some)_\w+|my(?:app|application|project|package|module|site|models?)"
    r"|app|application|project|models|settings|foo|bar",
)
PLACEHOLDER_ARGUMENT = Guess(
    "placeholder-argument",
    "A statement that raises passes an argument such as `'...'` or `'<your key>'`.",
    r"\.\.\.|…|\w+://\.\.\.|<[A-Z]+(?:[-_ ][A-Z]+)+>|(?i:<(?:your|my)[-_ ][\w -]+>|your[-_][\w-]+)",
)
SKETCHED_SETUP = Guess(
    "sketched-setup",
    "A library raises its own exception for an object that a block without prompts has made.",
)
TRANSCRIPT = Guess(
    "transcript",
    "A block that fails is a traceback, a log, or a session that shell commands start.",
    # A command that does more than install a package or start a plain Python.
    r"(?m)^[ \t]*(?:\(\S+\) )?\$ (?!python[\d.]*[ \t]*$|(?:python[\d.]* -m )?pip3? install )\S",
)

# Shell commands that are not meant to be typed as they stand.

COMMAND_HAS_PLACEHOLDER = Guess(
    "command-has-placeholder",
    "A word of a command may stand for any other, as `<name>`, `FILE` and `my-command` do.",
    r"^[A-Z][A-Z_\d-]+$|(?i:^-*(?:(?:my|your|some)[-_]?\w|(?:foo|bar|baz|x{3,})\b"
    r"|(?:sub-?)?(?:command|cmd|option|flag|arg|argument|module|name|value)s?\d?$))",
)
COMMAND_SHOWN_TO_FAIL = Guess(
    "command-shown-to-fail",
    'The output or a comment of a command has a word such as "error" or "unrecognized".',
    r"(?i)\b(?:error|fails?|wrong|invalid|unrecogni[sz]ed|unknown|no such|no module named"
    r"|not found|typo|(?:not|n't) work)\b",
)

# Names that need not be the library's.

OTHER_LIBRARY = Guess(
    "other-library",
    "The library has no name like it, so it may be another library's, as `np.ndarray` is.",
)
STANDARD_EXCEPTION = Guess(
    "standard-exception",
    "The standard library defines an exception of that name, such as `URLError`.",
)
SPECIAL_NAME = Guess(
    "special-name", "It may be one of Python's special names, such as `__aenter__`.", r"__.*__"
)
WORD_IN_CODE = Guess(
    "word-in-code", "The page's own code or signatures have the word, so it may be defined there."
)
BORROWED_DOCSTRING = Guess(
    "borrowed-docstring", "The docstring is inherited from another library, or is in no file."
)
FILE_OR_HOST = Guess(
    "file-or-host",
    "A literal may name a file, a host or a key, as `mylib.toml` and `mylib.readthedocs.io` do.",
    r"cfg|com|conf|css|csv|db|dev|dll|exe|html|ini|io|ipynb|js|json|lock|log|md|net|org|pdf|png"
    r"|pth|py|pyc|pyd|pyi|rst|sh|so|svg|toml|txt|xml|yaml|yml|zip",
)
PLACEHOLDER_EXTRA = Guess(
    "placeholder-extra",
    "An extra may stand for any extra, as in `pip install mylib[EXTRA]`.",
    r"(?i)extra|feature|option|name|\.\.|^(?:foo|bar|x+)$",
)

# What docstrings say of their parameters.

_PARAMETERS = r"(?:parameters|arguments|args|options|keywords|kwargs)"
SEE_ELSEWHERE = Guess(
    "see-elsewhere",
    "A partial list of parameters sends the reader elsewhere for the others.",
    rf"(?i)\b(?:other|remaining|rest of the|all|same|additional) (?:\w+ )?{_PARAMETERS}\b"
    r"[^.\n]*\s[^.]{0,60}?\b(?:see|same|(?:as|like) (?:in|for)|of :"
    r"|documented|described|identical)\b"
    r"|\b(?:see|refer to)\b[^\n]{1,80}\sfor\s[^.]{0,50}\b(?:other|remaining|further|more)"
    rf"\s{_PARAMETERS}|\bsame (?:\w+ )?{_PARAMETERS} (?:as|that)\b"
    rf"|\bfor\s[^.]{{0,60}}\s{_PARAMETERS},?\s+(?:see|refer to)\b|kwargs\b.*\n\s*See\s",
)
NOT_PUBLIC = Guess(
    "not-public",
    'An undescribed parameter stands beside a word such as "deprecated" or "internal".',
    r"(?i)deprecat|internal|private|unused|not used|no longer|compatib",
)
PROSE_AS_ENTRY = Guess(
    "prose-as-entry",
    'A word such as "Note" or "Returns" only looks like the entry of a parameter.',
    r"[A-Z][a-z]{2,}|NOTE|TODO|NB|(?:default|note|example|return|warning)s?",
)


GUESSES = tuple(value for value in list(vars().values()) if isinstance(value, Guess))
