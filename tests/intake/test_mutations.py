"""Damaged copies of valid files give photos or sentences, and never a crash or a hang."""

import contextlib
import io
import random
import zipfile

import numpy as np
import pillow_heif
import pytest
import scipy.io

from eigenweb.errors import TooLargeError
from eigenweb.intake.bundle import MANIFEST, Entry, write_bundle
from eigenweb.intake.images import open_stored
from eigenweb.intake.labels.readings import place
from eigenweb.intake.photos import IncomingPhoto, Skipped, UnclearError
from eigenweb.intake.reader import NamedFile, read

IMAGES = ["JPEG", "PNG", "PPM", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF", "TGA"]
OTHERS = ["zip", "tar", "tar.gz", "tar.bz2", "tar.xz", "npy", "npz", "mat", "json", "csv", "txt"]


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 3, 10])):
        # Headers and indexes, at either end, are where a byte matters most.
        near = chance.randrange(min(len(data), 200))
        at = chance.choice([near, len(data) - 1 - near, chance.randrange(len(data))])
        data[at : at + chance.choice([1, 1, 1, 0, 4])] = [
            chance.choice([0, 255, chance.randrange(256)])
        ]
    return bytes(data[: chance.randrange(len(data))] if chance.random() < 0.15 else data)


@pytest.fixture
def valid(portraits, pixels, encode, pack):
    def valid(kind):
        photo, file = portraits[0].resize((32, 40)), io.BytesIO()
        faces = pixels[:12, ::4, ::4].reshape(12, -1) / 255
        if kind in IMAGES:
            pillow_heif.register_heif_opener()
            return encode(photo, kind)
        if kind == "json":
            entry = Entry("1.png", "Ada", "test", (1, 2, 3, 4), encode(photo))
            return zipfile.ZipFile(io.BytesIO(b"".join(write_bundle([entry], "find")))).read(
                MANIFEST
            )
        if kind == "txt":
            return b"a/1.png 0\nb/1.jpg 1\n"
        if kind == "csv":
            np.savetxt(file, np.c_[faces * 255, np.arange(12) // 4], "%d", ",")
        elif kind == "npy":
            np.save(file, faces)
        elif kind == "npz":
            np.savez(file, X=faces, y=np.arange(12) // 4)
        elif kind == "mat":
            scipy.io.savemat(file, {"X": faces, "y": np.arange(12) // 4})
        return file.getvalue() or pack(
            {"a/1.png": encode(photo), "b/1.jpg": encode(photo, "JPEG")}, kind
        )

    return valid


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:::PIL")
@pytest.mark.parametrize("kind", IMAGES + OTHERS)
def test_mutated_files(tmp_path, valid, kind):
    chance, original = random.Random(kind), valid(kind)
    source = NamedFile(MANIFEST if kind == "json" else f"file.{kind.lower()}", tmp_path / "spool")
    for _ in range(6 if kind == "mat" else 60):  # Each .mat file costs a process.
        source.path.write_bytes(mutated(original, chance))
        with contextlib.suppress(UnclearError, TooLargeError):
            items = list(read([source]))
            assert items or kind == "json"
            place([item.clue for item in items if isinstance(item, IncomingPhoto)])
            for item in items:
                if isinstance(item, IncomingPhoto):
                    assert open_stored(item.picture.stored()).size == item.image.size
                elif isinstance(item, Skipped):
                    assert source.name in item.reason
