"""Opening the data folder: its lock, migrations, transactions and erasing."""

import queue
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from eigenweb.errors import NotFoundError, StorageError
from eigenweb.store.reserve import Reserve

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
_READERS = 8  # each holds two open files
_ROWS_A_SCRUB, _DUE = 256, "rewrite due"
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
        self.temporary = folder / "temporary"  # for copies that are made while reading them
        for each in (self.incoming, self.temporary):
            shutil.rmtree(each, ignore_errors=True)
        self.reserve = Reserve(folder)
        self.reserve.release_if_needed()
        with suppress(OSError):
            self.temporary.mkdir()
        self._readers: queue.LifoQueue[sqlite3.Connection | None] = queue.LifoQueue()
        for _ in range(_READERS):
            self._readers.put(None)  # each is opened when it is first needed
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
            connection = self._readers.get()
            try:
                yield (connection := connection or self._connect())
            finally:
                self._readers.put(connection)

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """A transaction. One opened inside another is part of it."""
        with self._writing, self._plain_errors():
            if self._writer.in_transaction:
                yield self._writer
                return
            try:
                with self._writer:
                    self._writer.execute("BEGIN IMMEDIATE")
                    self._writing_thread = threading.get_ident()
                    yield self._writer
            except (sqlite3.OperationalError, StorageError):
                self._empty_log()  # what did not fit would go on filling the disk
                raise
            finally:
                self._writing_thread = None

    def check_room(self, size: int) -> None:
        """New data is in the log and in the file at once."""
        if not self.reserve.has_room(2 * size):
            raise StorageError(f"The data folder {self.folder} {_FULL}.")

    def scrub(self) -> None:
        """Erase what was deleted, and empty the log, which still holds it.

        The deletion itself has happened, so this never fails. It leaves the rest to a later call.
        """
        rows, erase = (
            _ROWS_A_SCRUB,
            "DELETE FROM photos WHERE id IN (SELECT id FROM loose_photos LIMIT ?)",
        )
        while rows:
            try:
                with self.write() as sql:
                    rows *= sql.execute(erase, [rows]).rowcount > 0
            except StorageError:
                rows //= 4
                self.reserve.release_if_needed()
            if rows and not self.reserve.has_room(_ROWS_A_SCRUB * 2 * 10**6):
                self._empty_log()
        self._empty_log()
        self.reserve.restore()

    def has_leftovers(self) -> bool:
        with self.read() as sql:
            return sql.execute("SELECT 1 FROM loose_photos LIMIT 1").fetchone() is not None

    def rewrite_if_due(self) -> None:
        """Write the whole file anew, which also erases stray copies of names and answers."""
        with suppress(StorageError), self._writing, self._plain_errors():
            if self._writer.execute(f"SELECT 1 FROM secrets WHERE name = '{_DUE}'").fetchone():
                self.check_room((self.folder / "eigenweb.db").stat().st_size)
                self._writer.executescript(f"VACUUM; DELETE FROM secrets WHERE name = '{_DUE}'")
                self._empty_log()

    def make_rewrite_due(self) -> None:
        with self.write() as sql:
            sql.execute("REPLACE INTO secrets VALUES (?, '')", [_DUE])

    def _empty_log(self) -> None:
        with self._writing, suppress(sqlite3.Error):
            self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def close(self) -> None:
        with self._writing:
            for connection in filter(None, [self._writer, *self._readers.queue]):
                connection.close()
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
