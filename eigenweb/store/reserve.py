"""A little disk space that is held back, because even deleting needs some."""

import shutil
from contextlib import suppress
from pathlib import Path

_BYTES = 4_000_000


class Reserve:
    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, folder / "reserve"

    def has_room(self, size: int) -> bool:
        return shutil.disk_usage(self._folder).free > size

    def release_if_needed(self) -> None:
        if not self.has_room(_BYTES):
            self._file.unlink(missing_ok=True)

    def restore(self) -> None:
        if not self._file.exists() and self.has_room(3 * _BYTES):
            with suppress(OSError):
                self._file.write_bytes(bytes(_BYTES))
