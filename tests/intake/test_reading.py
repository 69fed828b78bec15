import gzip
import subprocess
import sys
import unicodedata
import zipfile

import pytest

from eigenweb import settings
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake.labels.readings import place
from eigenweb.intake.reader import NamedFile, files_at, read

KINDS = ["zip", "tar", "tar.gz", "tar.bz2", "tar.xz"]


@pytest.fixture
def files(portraits, encode):
    names = ["train/张三/1.png", "train/José/1.png", "test/José/2.png"]
    return {name: encode(image) for name, image in zip(names, portraits, strict=False)}


def placed(photos):
    return sorted(place([photo.clue for photo in photos]))


PLACED = [("José", "test"), ("José", "training"), ("张三", "training")]


def test_sources_are_named_as_a_browser_names_them(tmp_path, monkeypatch):
    (tmp_path / "set/ada").mkdir(parents=True)
    (tmp_path / "set/ada/1.jpg").touch()
    monkeypatch.chdir(tmp_path / "set")
    for folder in (tmp_path / "set", tmp_path / "set/ada/..", type(tmp_path)()):
        assert [source.name for source in files_at(folder)] == ["set/ada/1.jpg"]
    assert [source.name for source in files_at(tmp_path / "set/ada/1.jpg")] == ["1.jpg"]
    with pytest.raises(BadInputError, match="does not exist"):
        files_at(tmp_path / "missing")


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege on Windows.")
def test_links_in_a_circle_or_to_nothing_do_no_harm(tmp_path):
    (tmp_path / "up").symlink_to(tmp_path)
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nothing")
    (skipped,) = read(files_at(tmp_path))
    assert "gone.jpg cannot be opened" in skipped.reason


@pytest.mark.parametrize("kind", KINDS)
def test_an_archive_reads_like_its_folder_whatever_it_is_called(upload, pack, files, kind):
    photos, skipped = upload({"download": pack(files, kind)})
    assert (placed(photos), skipped) == (PLACED, [])
    assert {p.picture.digest for p in photos} == {p.picture.digest for p in upload(files)[0]}


def test_archives_may_lie_in_archives_but_not_for_ever(upload, pack, files):
    data = pack({"inner.tgz": pack(files, "tar.gz")})
    assert placed(upload({"a.zip": data})[0]) == PLACED
    _, (skipped,) = upload({"a.zip": pack({"b.zip": pack({"c.zip": data})})})
    assert "too many archives" in skipped.reason


def unflagged(pack, raw_name, data):
    """A ZIP whose one name is these bytes, without the flag for UTF-8."""
    stand_in = "x" * len(raw_name)
    return pack({stand_in: data}).replace(stand_in.encode(), raw_name)


def test_finder_and_explorer_names_survive(upload, pack, encode, portraits):
    name = unicodedata.normalize("NFD", "José\\1.png").encode()
    (photo,), _ = upload({"a.zip": unflagged(pack, name, encode(portraits[0]))})
    assert photo.name == "set/a.zip/José/1.png"


@pytest.mark.parametrize(("names", "page"), [("张三 李四", "gbk"), ("José Josè", "cp850")])
def test_people_named_in_a_code_page_stay_distinct(upload, pack, encode, portraits, names, page):
    files = {
        f"{'ab'[n] * len(name.encode(page))}/1.png": encode(portraits[n])
        for n, name in enumerate(names.split())
    }
    data = pack(files)
    for stand_in, name in zip(files, names.split(), strict=True):
        data = data.replace(stand_in.encode(), f"{name}/1.png".encode(page))
    photos, skipped = upload({"a.zip": data})
    assert not skipped
    assert len({each.person for each in place([photo.clue for photo in photos])} - {None}) == 2


def test_litter_is_quiet_and_other_files_get_their_reason(upload, files):
    good = next(iter(files.values()))
    litter = [".DS_Store", "__MACOSX/a/._1.png", "a/._1.png", "a/Thumbs.db", "desktop.ini"]
    bad = {
        "a.png.bad": good,
        "b.png": b"",
        "c.png": good[:99],
        "d.dat": bytes(9),
        "e.rar": b"Rar!",
        "f.gz": gzip.compress(good),
    }
    photos, skipped = upload(files | dict.fromkeys(litter, good) | bad)
    assert placed(photos) == PLACED
    causes = ["set aside", "empty", "damaged", "not an image", "unpack it", "no tar archive"]
    for (file, reason), name, cause in zip(sorted(skipped), bad, causes, strict=True):
        assert file == f"set/{name}"
        assert file in reason
        assert cause in reason


@pytest.mark.parametrize("kind", KINDS)
def test_a_truncated_archive_is_named_and_stops_nothing(upload, pack, files, kind):
    photos, (skipped,) = upload({"a": pack(files, kind)[:9000]} | files)
    assert len(photos) == 3
    assert skipped.reason.startswith("set/a is damaged")


def test_a_changed_byte_in_a_tar_gz_is_noticed(upload, pack, files):
    data = bytearray(pack(files, "tar.gz"))
    data[len(data) // 2] ^= 1
    photos, (skipped,) = upload({"a.tgz": bytes(data)})
    assert not photos
    assert "damaged" in skipped.reason


def test_members_that_cannot_be_unpacked_say_why(upload, pack):
    locked = bytearray(pack({"1.png": b"abc"}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    squeezed = pack({"1.png": b"abc"}, compression=zipfile.ZIP_BZIP2)
    _, skipped = upload({"a.zip": bytes(locked), "b.zip": squeezed, "c.zip": pack({})})
    for item, cause in zip(skipped, ["encrypted", "Deflate", "no files"], strict=True):
        assert cause in item.reason


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("limit", ["PHOTOS_PER_COLLECTION", "UPLOAD_FILES", "UNPACKED_BYTES"])
def test_past_a_limit_nothing_is_read(tmp_path, pack, files, monkeypatch, kind, limit):
    monkeypatch.setattr(settings, limit, 2)
    (tmp_path / "a").write_bytes(pack(files, kind))
    with pytest.raises(TooLargeError):
        next(read(files_at(tmp_path)))


def test_photos_without_a_suffix_count_too(upload, files, monkeypatch):
    monkeypatch.setattr(settings, "PHOTOS_PER_COLLECTION", 2)
    with pytest.raises(TooLargeError, match="2 photos"):
        upload({str(n): data for n, data in enumerate(files.values())})


def test_one_oversized_photo_is_only_skipped(upload, pack, files, monkeypatch):
    monkeypatch.setattr(settings, "PHOTO_BYTES", 50_000)
    photos, (skipped,) = upload({"a.zip": pack(files | {"big.png": bytes(2_000_000)})})
    assert len(photos) == 3
    assert "larger than" in skipped.reason


def test_progress_rises_to_one_and_may_cancel(upload, pack, files):
    shares = []
    upload(files | {"z.zip": pack(files)}, progress=shares.append)
    assert shares == sorted(shares)
    assert (len(set(shares)), shares[-1]) == (7, 1)

    def cancel(_):
        raise BadInputError("cancelled")

    with pytest.raises(BadInputError, match="cancelled"):
        upload({"z.zip": pack(files)}, progress=cancel)


def test_the_name_and_not_the_path_counts(tmp_path, files):
    (tmp_path / "spool.bak").write_bytes(next(iter(files.values())))
    (photo,) = read([NamedFile("../ada/./1.png", tmp_path / "spool.bak")])
    assert photo.name == "ada/1.png"


def test_a_ready_cropped_folder_loads_no_heavy_library(tmp_path, portraits):
    portraits[0].save(tmp_path / "1.pgm")
    script = """if True:
        import pathlib, sys
        from eigenweb.framing import choice, cropped_gallery, faces, geometry
        from eigenweb.intake import reader
        (photo,) = reader.read(reader.files_at(pathlib.Path(sys.argv[1])))
        choice.choose_framing([photo.image], [photo.image.size])
        look = cropped_gallery.CroppedGallery(geometry.grey_face(photo.image)[None, ::-1])
        faces.frame_query(photo.image, (92, 112), look)
        assert not {"cv2", "scipy", "pillow_heif", "tarfile"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
