"""A whole copy of a data folder as one ZIP, which may be made while a server uses the folder."""

import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from eigenweb.errors import BadInputError, StorageError

_DATABASE, _BESIDE_IT = "eigenweb.db", ("classroom.pem", "worksheets/*", "models/*")


def write(folder: Path, file: Path) -> None:
    """Unpacked, it is a data folder. The file appears only once it is whole."""
    if not (folder / _DATABASE).is_file():
        raise BadInputError(f"{folder} holds no Eigenweb data. Name its folder with --data-dir.")
    if file.exists():
        raise BadInputError(f"{file} exists already. Remove it, or choose another name.")
    try:
        with tempfile.TemporaryDirectory(dir=file.parent) as work:
            copy, archive = Path(work, _DATABASE), Path(work, "backup.zip")
            # In one step, SQLite copies one moment's state, and writers need not wait for it.
            with closing(sqlite3.connect(folder / _DATABASE, timeout=30)) as live:
                live.execute("VACUUM INTO ?", [str(copy)])
            archive.touch(mode=0o600)  # It holds faces, marks and keys.
            with zipfile.ZipFile(archive, "w", strict_timestamps=False) as packed:
                packed.write(copy, _DATABASE)
                for path in (path for glob in _BESIDE_IT for path in folder.glob(glob)):
                    packed.write(path, path.relative_to(folder))
            archive.replace(file)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"{file} could not be written ({error}). Check that its folder is there, and has room "
            "for twice the data."
        ) from None
