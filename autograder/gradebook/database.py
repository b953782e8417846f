"""The gradebook's one file."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autograder.errors import StaffError
from autograder.formats import GRADEBOOK

WAIT = 30  # seconds, for another program's transaction
SCHEMA = f"""
    CREATE TABLE records (name TEXT PRIMARY KEY, fields TEXT NOT NULL);
    CREATE TABLE results (student TEXT PRIMARY KEY, fields TEXT NOT NULL);
    CREATE TABLE pictures (digest TEXT PRIMARY KEY, address TEXT NOT NULL);
    CREATE TABLE decisions (
        number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, kind TEXT NOT NULL, owner TEXT NOT NULL,
        item TEXT NOT NULL, value TEXT, marker TEXT NOT NULL, time TEXT NOT NULL, replaces TEXT NOT NULL,
        action TEXT NOT NULL, counts INTEGER NOT NULL
    );
    CREATE INDEX by_subject ON decisions (kind, owner, item);
    CREATE INDEX by_action ON decisions (action);
    PRAGMA user_version = {GRADEBOOK.version};
"""


class Unusable(StaffError):
    """For now: the same thing may work when it is tried again."""


class Database:
    """For any number of threads, and beside other programs that have the file open."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.RLock()
        with self._naming_the_file():
            self._connection = sqlite3.connect(path, WAIT, isolation_level=None, check_same_thread=False)
        self.close = weakref.finalize(self, self._connection.close)
        ((version,),) = self.rows("PRAGMA user_version")
        if version > GRADEBOOK.version:
            raise StaffError(
                f"{path} has format {version}, and this cpsy reads up to {GRADEBOOK.version}. Update cpsy."
            )

    @classmethod
    def create(cls, path: Path) -> "Database":
        database = cls(path)
        with database._naming_the_file():
            database._connection.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {SCHEMA} COMMIT;")
        return database

    def rows(self, query: str, *values: Any) -> list[Any]:
        with self._lock, self._naming_the_file():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[None]:
        """If `durable`, it is on the disk when this ends. Otherwise a power cut may undo it, whole."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.rows(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self.rows("BEGIN IMMEDIATE")
            try:
                yield
                self.rows("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self.rows("ROLLBACK")

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            advice = (
                "Check that its disk has room and that you may write there. What was saved before is safe."
            )
            raise Unusable(f"{self.path} could not be used: {error}. {advice}") from None
        except sqlite3.DatabaseError:
            raise StaffError(f"{self.path} is damaged. Restore a copy, or grade into a new --out.") from None
