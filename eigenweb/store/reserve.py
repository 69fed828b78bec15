"""A little disk space that is held back, because even deleting needs some."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

_BYTES = 6_000_000


class Reserve:
    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, folder / "reserve"

    def has_room(self, size: int) -> bool:
        return shutil.disk_usage(self._folder).free > size

    def release_if_needed(self) -> None:
        """Half at a time, because another program may take what is released."""
        if not self.has_room(_BYTES // 4) and self._held():
            os.truncate(self._file, self._held() // 2)

    def restore(self) -> None:
        if self._held() < _BYTES and self.has_room(2 * _BYTES):
            with suppress(OSError):
                self._file.write_bytes(bytes(_BYTES))

    def _held(self) -> int:
        return self._file.stat().st_size if self._file.exists() else 0
