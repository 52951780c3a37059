"""Keep results between builds, as JSON in SQLite.

Entries live in *scopes*. A scope is one state of one library, so a change to the library
invalidates all its entries at once, and old scopes are dropped whole.
"""

from __future__ import annotations

import contextlib
import json
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ...core.codec import encode

#: Enough to switch between a few branches without running everything again.
SCOPES_PER_LIBRARY = 4
MOST_SCOPES = 200
ENTRIES_PER_SCOPE = 200_000
#: Another build holds the lock only for moments, unless that build has been suspended.
LOCK_SECONDS = 5
_CANNOT_WRITE = (
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
)

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS scopes (scope TEXT PRIMARY KEY, library TEXT, used REAL);
CREATE TABLE IF NOT EXISTS entries (
    scope TEXT, key TEXT, value BLOB, checksum INTEGER, UNIQUE (scope, key)
);
"""


class Cache:
    """The cache database, which is in memory if there is no folder for it.

    No failure of the cache ever stops a build: at worst, work is done again.
    """

    def __init__(self, folder: Path | None, notify: Callable[[str], object]) -> None:
        self._notify = notify
        self._lock = threading.Lock()
        self._file = folder / "results-1.sqlite" if folder else None
        self._database: sqlite3.Connection | None = None
        self._changed_scopes: set[str] = set()
        self._is_read_only = False

    def scope(self, name: str, library: str) -> CacheScope:
        """Load a scope, and mark it as the library's most recently used one."""
        self._execute("REPLACE INTO scopes VALUES (?, ?, ?)", [(name, library, time.time())])
        return self._load(name)

    def others(self, name: str, library: str) -> list[CacheScope]:
        """Load the library's other scopes, most recently used first."""
        query = "SELECT scope FROM scopes WHERE library = ? AND scope != ? ORDER BY used DESC"
        rows = self._execute(query, [(library, name)])
        return [self._load(other) for (other,) in rows[:SCOPES_PER_LIBRARY]]

    def forget(self, name: str) -> None:
        """Delete all the entries of a scope."""
        self._execute("DELETE FROM entries WHERE scope = ?", [(name,)])

    def _load(self, name: str) -> CacheScope:
        rows = self._execute("SELECT key, value, checksum FROM entries WHERE scope = ?", [(name,)])
        return CacheScope(self, name, {key: (value, checksum) for key, value, checksum in rows})

    def store(self, scope: str, rows: Iterable[tuple[str, bytes, int]]) -> None:
        """Write entries to a scope. Each row is a key, a value and a checksum."""
        self._changed_scopes.add(scope)
        self._execute("REPLACE INTO entries VALUES (?, ?, ?, ?)", [(scope, *row) for row in rows])

    def close(self) -> None:
        """Close the database, after dropping what is too old if this build has added entries."""
        if self._changed_scopes:
            self._prune()
            self._changed_scopes.clear()
        if self._database:
            self._database.close()
            self._database = None

    def _prune(self) -> None:
        self._execute(
            "DELETE FROM scopes WHERE scope IN (SELECT scope FROM (SELECT scope,"
            " row_number() OVER (PARTITION BY library ORDER BY used DESC) AS age,"
            " row_number() OVER (ORDER BY used DESC) AS overall FROM scopes)"
            " WHERE age > ? OR overall > ?)",
            [(SCOPES_PER_LIBRARY, MOST_SCOPES)],
        )
        self._execute("DELETE FROM entries WHERE scope NOT IN (SELECT scope FROM scopes)", [()])
        self._execute(
            "DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries WHERE scope = ?"
            " ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            [(scope, ENTRIES_PER_SCOPE) for scope in self._changed_scopes],
        )

    def _execute(self, statement: str, parameter_sets: list[tuple[Any, ...]]) -> list[Any]:
        """Run the statement for each set of parameters, in one transaction, and return the rows.

        A damaged file is deleted and created anew.
        """
        if self._is_read_only and not statement.startswith("SELECT"):
            return []
        for _ in range(2):
            try:
                with self._lock, self._connect() as database:
                    return [
                        row
                        for parameters in parameter_sets
                        for row in database.execute(statement, parameters)
                    ]
            except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                with self._lock:
                    if code == sqlite3.SQLITE_BUSY:
                        self._fall_back_to_memory()
                    elif code in _CANNOT_WRITE or isinstance(error, OSError):
                        self._is_read_only = True  # The stored entries can still be read.
                        break
                    else:
                        self._drop()
        return []

    def _connect(self) -> sqlite3.Connection:
        if self._database is None:
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                self._file or ":memory:",
                timeout=LOCK_SECONDS,
                isolation_level="IMMEDIATE",
                check_same_thread=False,
            )
            self._database.executescript(_SCHEMA)
            # A damaged index raises no error, but loses the rows that are written through it.
            if self._database.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                raise sqlite3.DatabaseError("the cache is damaged")
        return self._database

    def _fall_back_to_memory(self) -> None:
        """Replace a locked cache file with a database in memory, and tell the user."""
        locked, self._file = self._file, None
        self._drop()
        if locked:
            self._notify(
                f"The cache {locked} is still locked after {LOCK_SECONDS} s, so this build goes on "
                "without it. End the process that holds it, or set another copyfrom_cache_dir."
            )

    def _drop(self) -> None:
        """Close the database and delete its file."""
        if self._database:
            self._database.close()
            self._database = None
        if self._file:
            with contextlib.suppress(OSError):
                self._file.unlink()


class CacheScope:
    """The entries of one scope, held in memory until they are saved."""

    def __init__(self, cache: Cache, name: str, entries: dict[str, tuple[Any, Any]]) -> None:
        self.name = name
        self._cache = cache
        self._entries = entries
        self._unsaved: list[str] = []

    def get(self, key: str, default: Any = None) -> Any:
        """Return the value of an entry, or ``default`` if the entry is absent or damaged."""
        value, checksum = self._entries.get(key, (None, None))
        if isinstance(value, bytes) and checksum == self._checksum(key, value):
            return json.loads(value)
        return default

    def put(self, key: str, data: object) -> None:
        """Set an entry in memory. ``save`` writes it to the database."""
        value = encode(data).encode()
        entry = (value, self._checksum(key, value))
        if self._entries.get(key) != entry:
            self._entries[key] = entry
            self._unsaved.append(key)

    def save(self) -> None:
        """Write the new and changed entries to the database."""
        unsaved, self._unsaved = self._unsaved, []
        if unsaved:
            self._cache.store(self.name, [(key, *self._entries[key]) for key in unsaved])

    def _checksum(self, key: str, value: bytes) -> int:
        # SQLite does not notice damage inside a value.
        return zlib.crc32(value, zlib.crc32(f"{self.name}{key}".encode()))
