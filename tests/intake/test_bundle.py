import io
import re
import zipfile

import pytest

from eigenweb.framing.geometry import Box
from eigenweb.intake.bundle import MANIFEST, Entry, write_bundle
from eigenweb.intake.images import Picture
from eigenweb.intake.labels.readings import place

PEOPLE = [
    "Ada",
    "ada",
    "Ada",
    None,
    "male/s1",
    "张三",
    "CON",
    "..",
    "test",
    "unlabelled",
    "__MACOSX",
    "a" * 120,
]


@pytest.fixture
def pictures(portraits):
    images = [portraits[0].resize((1100, 1300)), *portraits[1 : len(PEOPLE)]]
    return [Picture.of(image) for image in images]


@pytest.fixture
def entries(pictures):
    return [
        Entry(
            "train/bob/.what?.bak" if n % 2 else "face.mat/17",
            person,
            "test" if n % 3 == 1 else "training",
            Box(40.5, 50, 60, -3.25) if n == 2 else None,
            picture.stored(),
        )
        for n, (person, picture) in enumerate(zip(PEOPLE, pictures, strict=True))
    ]


@pytest.fixture
def unpacked(entries):
    archive = zipfile.ZipFile(io.BytesIO(b"".join(write_bundle(entries, "find"))))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("way", ["zip", "folder", "tar.gz"])
def test_a_bundle_reads_back_as_the_same_collection(upload, pack, entries, pictures, unpacked, way):
    ways = {
        "zip": {"test.zip": b"".join(write_bundle(entries, "find"))},
        "folder": unpacked,
        "tar.gz": {"again.tgz": pack(unpacked, "tar.gz")},
    }
    photos, skipped = upload(ways[way])
    placements = place([photo.clue for photo in photos])
    assert not skipped
    assert {photo.framing for photo in photos} == {"find"}
    assert {
        p.picture.digest: (p.name, *at, p.crop) for p, at in zip(photos, placements, strict=True)
    } == {picture.digest: entry[:4] for picture, entry in zip(pictures, entries, strict=True)}


def test_its_paths_are_safe_on_windows(unpacked):
    paths = [path for path in unpacked if path != MANIFEST]
    assert len({path.casefold() for path in paths}) == len(PEOPLE)
    assert "training/Ada/17.jpg" in paths
    for path in paths:
        _, *parts = path.split("/")
        assert len(parts) == 2
        assert not any(re.search(r'[<>:"\\|?*]|[. ]$|^CON$|.{70}', part) for part in parts)


def test_a_photo_added_to_the_unpacked_folders_joins_its_person(
    upload, unpacked, portraits, encode
):
    photos, _ = upload(unpacked | {"training/张三/new.png": encode(portraits[99])})
    placements = dict(zip((p.name for p in photos), place([p.clue for p in photos]), strict=True))
    assert placements["set/training/张三/new.png"] == ("张三", "training")


def test_a_damaged_manifest_leaves_the_folders(upload, unpacked):
    photos, (skipped,) = upload(unpacked | {MANIFEST: b'{"version": 1, "photos": 3}'})
    assert len(photos) == len(PEOPLE)
    assert MANIFEST in skipped.reason
