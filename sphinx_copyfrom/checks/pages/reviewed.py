"""Read and write the reviewed file, which records the docstring that each page last agreed with.

A record has two lines, and a blank line stands between records. So the only line that a review
changes has unchanged lines on both sides, and git merges the reviews of neighbouring records.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...core import files
from ...core.names import is_dotted_name
from ...core.text import LINE_END
from ...model.findings import shorten

VERSION = 1
_HEADER = "sphinx-copyfrom reviewed {}"
_DIGESTS = re.compile(r"[0-9a-f]{8}:(?: [0-9a-f]{8})*")
_CONFLICT = re.compile(r"[<|=>]{7}(?: |$)")
#: The text of a default such as ``<object object at 0x7f...>`` differs in each process.
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-fA-F]{6,}")


class Key(NamedTuple):
    """What a record is about. An object may have several pages, which are reviewed apart."""

    name: str
    page: str

    @classmethod
    def make(cls, name: str, page: str) -> Key:
        """Return a key whose white space is as in the file."""
        return cls(name.strip(), " ".join(page.split()))


class Digests(NamedTuple):
    """The digests of a docstring's prose, in which white space does not count."""

    #: The digest of all the prose. This alone decides whether the prose has changed.
    whole: str
    #: The digest of each paragraph, by which a finding tells the new paragraphs from the old.
    paragraphs: tuple[str, ...]

    @classmethod
    def of(cls, paragraphs: Sequence[str]) -> Digests:
        """Return the digests of these paragraphs."""
        return cls(_digest(" ".join(paragraphs)), tuple(map(_digest, paragraphs)))

    @classmethod
    def parse(cls, text: str) -> Digests:
        """Return the digests that ``str`` has written."""
        whole, _, paragraphs = text.partition(":")
        return cls(whole, tuple(paragraphs.split()))

    def __str__(self) -> str:
        return " ".join((f"{self.whole}:", *self.paragraphs))


def _digest(text: str) -> str:
    squeezed = "".join(_ADDRESS.sub("", text).split())
    return hashlib.sha256(squeezed.encode("utf-8", "backslashreplace")).hexdigest()[:8]


class DamagedFileError(ValueError):
    """The reviewed file cannot be used. ``line`` counts from 1."""

    def __init__(self, line: int, fault: str, advice: str = "") -> None:
        advice = advice or "Correct the line, or restore the file from version control."
        super().__init__(f"{fault}\n{advice}")
        self.line = line


@dataclass
class ReviewedFile:
    """The records of a reviewed file, and the comments that people have added to it."""

    records: dict[Key, Digests] = field(default_factory=dict)
    #: The comments above each record. Those at the end of the file have the key None.
    _comments: dict[Key | None, list[str]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: str) -> ReviewedFile:
        """Read a file, which has no records if it is absent. Raises ``DamagedFileError``."""
        try:
            return cls.parse(Path(path).read_bytes().decode("utf-8-sig"))
        except FileNotFoundError:
            return cls()
        except OSError as error:
            fault = f"The reviewed file cannot be read: {files.reason(error)}."
            raise DamagedFileError(1, fault, "Correct copyfrom_reviewed.") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            fault = "The reviewed file is not UTF-8 text."
            raise DamagedFileError(line, fault, "Save it as UTF-8.") from None

    @classmethod
    def parse(cls, text: str) -> ReviewedFile:
        """Return the records in the text of a file. Raises ``DamagedFileError``."""
        file = cls()
        lines = file._without_comments(text)
        if header := next(lines, None):
            _check_header(*header)
        for number, line in lines:
            key = _key(number, line)
            below, digests = next(lines, (number, ""))
            if not _DIGESTS.fullmatch(digests.lower()):
                found = f"'{shorten(digests, 60)}'" if digests else "its end"
                fault = f"The reviewed file has {found} where the digests of {key.name} should be."
                raise DamagedFileError(below, fault)
            record = Digests.parse(digests.lower())
            if file.records.setdefault(key, record) != record:
                fault = f"The reviewed file has two different records of {key.name} on {key.page}."
                raise DamagedFileError(number, fault, "Delete one of them.")
            file._comments.setdefault(key, []).extend(file._comments.pop(None, ()))
        return file

    def _without_comments(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield the number and the text of each line of data, and put the comments aside."""
        for number, line in enumerate(LINE_END.split(text), 1):
            if _CONFLICT.match(line):
                advice = "Keep either side, and then review that page again."
                raise DamagedFileError(number, "The reviewed file has a merge conflict.", advice)
            if line.lstrip().startswith("#"):
                self._comments.setdefault(None, []).append(line.strip())
            elif line.strip():
                yield number, " ".join(line.split())

    def __str__(self) -> str:
        """Return the text of the file. The comments of a record that is gone move to the end."""
        comments, blocks = dict(self._comments), [[_HEADER.format(VERSION)]]
        for key, digests in sorted(self.records.items()):
            blocks.append([*comments.pop(key, ()), f"{key.name} | {key.page}", f"    {digests}"])
        blocks.append([line for lines in comments.values() for line in lines])
        return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _check_header(number: int, line: str) -> None:
    match = re.fullmatch(_HEADER.format(r"([1-9]\d{0,8})"), line.lower())
    if not match:
        fault = f"The reviewed file does not start with '{_HEADER.format(VERSION)}'."
        raise DamagedFileError(number, fault, "Restore that line, or correct copyfrom_reviewed.")
    if int(match[1]) > VERSION:
        fault = f"The reviewed file has format {match[1]}, which is newer than this release reads."
        raise DamagedFileError(number, fault, "Upgrade sphinx-copyfrom.")


def _key(number: int, line: str) -> Key:
    name, _, page = line.partition("|")
    key = Key.make(name, page)
    if not (is_dotted_name(key.name) and key.page):
        fault = f"The reviewed file has '{shorten(line, 60)}' where 'name | page' should be."
        raise DamagedFileError(number, fault)
    return key
