"""Receiving many files without holding them in memory or keeping them open."""

from pathlib import Path
from typing import IO

from flask import Request

from eigenweb import settings
from eigenweb.errors import BadInputError
from eigenweb.lab.uploads import Upload


class SpoolingRequest(Request):
    _upload: Upload | None = None
    _spooled = 0
    _last: IO[bytes] | None = None

    def receive(self, upload: Upload, most_bytes: int) -> None:
        """Read the form, and put its `files` into `upload`."""
        self._upload = upload
        self.max_content_length, self.max_form_parts = most_bytes, settings.UPLOAD_FILES
        try:
            files = self.files.getlist("files")
        finally:
            if self._last:
                self._last.close()
        for file in files:
            if file.filename:
                upload.add(file.filename, Path(file.stream.name))
        if not upload.files:
            raise BadInputError("No file arrived. Choose photos, a folder or an archive (`files`).")

    def _get_file_stream(
        self,
        total_content_length: int | None,
        content_type: str | None,
        filename: str | None = None,
        content_length: int | None = None,
    ) -> IO[bytes]:
        if self._upload is None:
            return super()._get_file_stream(
                total_content_length, content_type, filename, content_length
            )
        if self._last:
            self._last.close()
        self._spooled += 1
        self._last = (self._upload.folder / str(self._spooled)).open("w+b")
        return self._last
