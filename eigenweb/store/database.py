"""Opening the data folder: its lock, migrations, transactions and erasing."""

import queue
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from eigenweb.errors import NotFoundError, StorageError

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
_FULL = "has no room left. Free some disk space, then try again; nothing was changed"
_READ_ONLY = "cannot be written. Mend its permissions, or choose another with --data-dir"
_DAMAGED = "holds a damaged eigenweb.db. Restore a backup, or choose another with --data-dir"
_TROUBLES = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: "could not be read or written. Check that its disk is there and not full",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_BUSY: "is held by another program. Close that program, then try again",
}


class Database:
    """One writer and a pool of readers, shared by all threads."""

    def __init__(self, folder: Path) -> None:
        import filelock  # slow to import, and `match` and `evaluate` never open a store

        self.folder = folder
        self._owner_lock = filelock.FileLock(folder / "eigenweb.lock", thread_local=False)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # A server that was just killed takes a moment to let go.
            self._owner_lock.acquire(timeout=1)
        except filelock.Timeout:
            raise StorageError(
                f"Another Eigenweb is using {folder}. Stop it, or choose another with --data-dir."
            ) from None
        except OSError as error:
            raise StorageError(
                f"The data folder {folder} {_READ_ONLY} ({error.strerror})."
            ) from None
        self.incoming = folder / "incoming"  # for files on their way in
        shutil.rmtree(self.incoming, ignore_errors=True)
        self._readers: queue.LifoQueue[sqlite3.Connection] = queue.LifoQueue()
        self._writing = threading.RLock()
        self._writing_thread: int | None = None
        with self._plain_errors():
            self._writer = self._connect()
            self._migrate()

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """Inside a transaction, a read sees what that transaction has written."""
        with self._plain_errors():
            if self._writing_thread == threading.get_ident():
                yield self._writer
                return
            try:
                connection = self._readers.get_nowait()
            except queue.Empty:
                connection = self._connect()
            try:
                yield connection
            finally:
                self._readers.put(connection)

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """A transaction. One opened inside another is part of it."""
        with self._writing, self._plain_errors():
            if self._writer.in_transaction:
                yield self._writer
                return
            with self._writer:
                self._writer.execute("BEGIN IMMEDIATE")
                self._writing_thread = threading.get_ident()
                try:
                    yield self._writer
                finally:
                    self._writing_thread = None

    def scrub(self) -> None:
        """Empty the log, which still holds what was just deleted."""
        with self._writing, self._plain_errors():
            self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def rewrite(self) -> None:
        """Write the whole file anew, which also erases stray copies of names and answers."""
        with self._writing, self._plain_errors():
            self._writer.execute("VACUUM")
            self.scrub()

    def close(self) -> None:
        with self._writing, suppress(queue.Empty):
            self._writer.close()
            while True:
                self._readers.get_nowait().close()
        self._owner_lock.release()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.folder / "eigenweb.db", timeout=30, isolation_level=None, check_same_thread=False
        )
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
        return connection

    def _migrate(self) -> None:
        (version,) = self._writer.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            self.close()
            raise StorageError(
                f"The data in {self.folder} comes from a newer Eigenweb. "
                "Upgrade Eigenweb, or choose another folder with --data-dir."
            )
        self._writer.executescript(
            "PRAGMA page_size = 4096; PRAGMA auto_vacuum = FULL;"
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
        )
        for number, migration in enumerate(MIGRATIONS[version:], start=version + 1):
            script = migration.read_text(encoding="utf-8")
            self._writer.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0)
            if code == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY:
                raise NotFoundError("That was deleted a moment ago.") from error
            if trouble := _TROUBLES.get(code & 0xFF):
                raise StorageError(f"The data folder {self.folder} {trouble}.") from error
            raise
