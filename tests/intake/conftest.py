import io
import tarfile
import zipfile

import pytest

from eigenweb.intake.photos import Answers, IncomingPhoto, Skipped
from eigenweb.intake.reader import files_at, read


@pytest.fixture(scope="session")
def pack():
    """The bytes of a zip, tar or tar.gz archive of {name: content}."""

    def pack(files, kind="zip", compression=zipfile.ZIP_DEFLATED):
        file = io.BytesIO()
        if kind == "zip":
            with zipfile.ZipFile(file, "w", compression) as archive:
                for name, data in files.items():
                    archive.writestr(name, data)
        else:
            with tarfile.open(fileobj=file, mode=f"w:{kind[4:]}") as archive:
                for name, data in files.items():
                    entry = tarfile.TarInfo(name)
                    entry.size = len(data)
                    archive.addfile(entry, io.BytesIO(data))
        return file.getvalue()

    return pack


@pytest.fixture
def upload(tmp_path):
    """Write {name: content} into a folder called `set`, and read it: (photos, skipped)."""

    def upload(files, shape=None, labels=None, **options):
        folder = tmp_path / str(len(list(tmp_path.iterdir()))) / "set"
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        items = list(read(files_at(folder), Answers(shape, labels), **options))
        return tuple(
            [item for item in items if isinstance(item, k)] for k in (IncomingPhoto, Skipped)
        )

    return upload
