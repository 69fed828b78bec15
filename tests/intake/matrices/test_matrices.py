import io
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pytest
import scipy.io
from support import matlab_string

from eigenweb import settings
from eigenweb.errors import BadInputError, TooLargeError
from eigenweb.intake.labels.readings import place
from eigenweb.intake.photos import UnclearError
from eigenweb.intake.reader import files_at, read

PEOPLE = np.repeat(np.arange(1, 7), 10)


@pytest.fixture
def faces(pixels):
    """Sixty faces, 46 wide and 56 high."""
    return pixels[:60, ::2, ::2]


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def npy(array):
    return saved(np.save, array)


def npz(**arrays):
    return saved(np.savez_compressed, **arrays)


def mat(**arrays):
    return saved(scipy.io.savemat, arrays)


def rows(faces):
    return faces.reshape(len(faces), -1)


def columns(faces):
    return rows(faces.transpose(0, 2, 1))


def colour(faces):
    return np.stack([faces] * 3, axis=-1)


def greys(photos):
    return np.stack([np.asarray(photo.image.convert("L")) for photo in photos])


def people(photos):
    return [placement.person for placement in place([photo.clue for photo in photos])]


@pytest.mark.parametrize(
    "stored",
    [
        rows,
        columns,
        lambda f: rows(f).T,
        lambda f: columns(f).T,
        lambda f: rows(f) / 255,
        lambda f: rows(f).astype(">f4"),
        lambda f: rows(f).astype(np.uint16) * 257,
        lambda f: f,
        lambda f: f.transpose(1, 2, 0),
        lambda f: f.transpose(0, 2, 1),
        lambda f: f[..., None],
        lambda f: f[:, None],
        colour,
        lambda f: colour(f).transpose(0, 3, 1, 2),
        lambda f: colour(f).transpose(1, 2, 3, 0),
        lambda f: rows(colour(f)),
        lambda f: rows(colour(f).transpose(0, 3, 2, 1)),
        lambda f: f.reshape(20, 3, 56, 46),
        lambda f: rows(f).reshape(6, 10, -1),
    ],
)
def test_faces_come_out_upright_however_they_are_stored(upload, faces, stored):
    photos, skipped = upload({"a.npy": npy(stored(faces))})
    assert not skipped
    assert np.array_equal(greys(photos), faces)
    assert photos[16].name == "set/a.npy/17"


@pytest.mark.parametrize("side", [16, 32, 64])
@pytest.mark.parametrize("flatten", [rows, columns])
def test_square_faces_stand_upright(upload, portraits, side, flatten):
    faces = np.stack(
        [image.resize((side, side), box=(14, 34, 78, 98)) for image in portraits[::10]]
    )
    assert np.array_equal(greys(upload({"a.npy": npy(flatten(faces))})[0]), faces)


@pytest.mark.parametrize(
    "scaled", [lambda f: f / 9000, lambda f: (f - 120.0) / 50, lambda f: f - 128.0]
)
def test_unusual_ranges_are_stretched(upload, faces, scaled):
    shown = greys(upload({"a.npy": npy(scaled(rows(faces)))})[0])
    assert shown.max() == 255
    assert np.corrcoef(shown.ravel(), faces.ravel())[0, 1] > 0.999


def test_one_picture_a_file_follows_its_folder(upload, faces):
    photos, _ = upload({"ada/1.npy": npy(faces[0]), "bob/1.npy": npy(colour(faces[10]))})
    assert np.array_equal(greys(photos), faces[[0, 10]])
    assert people(photos) == ["ada", "bob"]


@pytest.mark.parametrize(
    ("beside", "first_two"),
    [
        ({"gnd": PEOPLE[:, None] * 1.0}, ["1", "2"]),
        ({"who": PEOPLE, "order": np.arange(60)}, ["1", "2"]),
        ({"label": PEOPLE % 2, "subject": PEOPLE}, ["1", "2"]),
        ({"y": np.eye(6)[PEOPLE - 1]}, ["0", "1"]),
        ({"nfaces": np.full(6, 10), "m": 46, "n": 56}, ["1", "2"]),
        ({"names": np.repeat(list("甲乙丙丁戊己"), 10)}, ["甲", "乙"]),
        ({"target": PEOPLE - 1, "target_names": list("abcdef")}, ["a", "b"]),
        ({"age": PEOPLE}, [None, None]),
        ({}, [None, None]),
    ],
)
def test_label_vectors_name_the_people(upload, faces, beside, first_two):
    photos, _ = upload({"a.npz": npz(X=rows(faces), **beside)})
    assert people(photos)[9:11] == first_two


def test_the_same_faces_flat_and_folded_are_read_once(upload, faces):
    photos, _ = upload({"a.npz": npz(data=rows(faces), images=faces, target=PEOPLE)})
    assert len(photos) == 60


@pytest.mark.parametrize("kind", ["folder", "zip", "tar.gz"])
def test_labels_may_be_in_a_file_of_their_own(upload, pack, faces, kind):
    files = {"olivetti_faces.npy": npy(faces / 255), "olivetti_faces_target.npy": npy(PEOPLE)}
    photos, skipped = upload(files if kind == "folder" else {"archive": pack(files, kind)})
    assert (people(photos), skipped) == ([str(n) for n in PEOPLE], [])


def test_training_and_test_matrices_keep_their_own_labels(upload, faces):
    data = npz(
        trainX=rows(faces[:30]), trainY=PEOPLE[:30], testX=rows(faces[30:]), testY=PEOPLE[30:]
    )
    photos, _ = upload({"a.npz": data})
    assert {(p.person, p.gallery) for p in photos} == {
        (str(n), "training" if n <= 3 else "test") for n in range(1, 7)
    }
    assert len({photo.name for photo in photos}) == 60


def test_a_mat_file_gives_people_and_galleries(upload, faces):
    numbers = np.arange(1, 61)
    data = mat(
        fea=columns(faces) * 1.0, gnd=PEOPLE, trainIdx=numbers[::2], testIdx=numbers[1::2], file="x"
    )
    photos, _ = upload({"a.mat": data})
    assert np.array_equal(greys(photos), faces)
    assert [(p.person, p.gallery) for p in photos[9:11]] == [("1", "test"), ("2", "training")]


def test_a_matlab_array_of_people_and_poses_may_lie_in_a_structure(upload, faces):
    photos, _ = upload(
        {"a.mat": mat(db={"pose": faces.reshape(6, 10, 56, 46).transpose(2, 3, 1, 0)})}
    )
    assert np.array_equal(greys(photos), faces)
    assert people(photos) == [str(n) for n in PEOPLE]


def test_hdf5_mat_files_are_read_from_many_threads(tmp_path, faces):
    path = tmp_path / "a.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in {"fea": columns(faces).T, "gnd": PEOPLE[None]}.items():
            file.create_dataset(name, data=array * 1.0).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    with ThreadPoolExecutor() as pool:
        for photos in pool.map(lambda _: list(read(files_at(path))), range(2)):
            assert np.array_equal(greys(photos), faces)
            assert photos[-1].person == "6"


def test_an_unclear_shape_is_the_users_choice(upload):
    noise = np.random.default_rng(0).integers(0, 256, (7, 20 * 30), dtype=np.uint8)
    with pytest.raises(UnclearError, match=r"set/a\.npy.*--shape") as caught:
        upload({"a.npy": npy(noise)})
    assert caught.value.file == "set/a.npy"
    assert len(caught.value.choices) > 1
    for shape, previews in caught.value.choices:
        photos, _ = upload({"a.npy": npy(noise)}, shape=shape)
        assert np.array_equal(greys(photos)[0], previews[0])


def test_a_given_shape_needs_no_pixel_order(upload, faces):
    photos, _ = upload({"a.npy": npy(columns(faces))}, shape="46x56")
    assert np.array_equal(greys(photos), faces)


def test_a_wrong_shape_is_explained(upload, faces):
    _, (skipped,) = upload({"a.npy": npy(rows(faces))}, shape="40x40")
    assert "shape 40x40" in skipped.reason
    with pytest.raises(BadInputError, match="46x56"):
        upload({"a.npy": npy(rows(faces))}, shape="wide")


def test_unusable_matrices_are_named(upload, faces):
    boastful = npy(faces).replace(b"(60, 56, 46), }      ", b"(60000000, 56, 46), }")
    files = {
        "a.mat": (mat(X=faces)[:5000], "damaged"),
        "b.npy": (boastful, "damaged"),
        "c.npy": (npy(np.array([{}])), "pickled"),
        "d.npz": (npz(x=np.arange(9)), "no matrix of faces"),
        "e.mat": (b"", "empty"),
    }
    _, skipped = upload({name: data for name, (data, _) in files.items()})
    for (name, (_, cause)), item in zip(files.items(), sorted(skipped), strict=True):
        assert item.reason.startswith(f"set/{name}")
        assert cause in item.reason


def test_matrices_are_bounded_by_what_they_unpack_to(upload, monkeypatch):
    monkeypatch.setattr(settings, "MATRIX_BYTES", 100_000)
    zeros = np.zeros((100, 1024))
    packed = saved(scipy.io.savemat, {"X": zeros}, do_compression=True)
    _, skipped = upload({"a.mat": packed, "b.npz": npz(X=zeros), "c.npy": npy(zeros)})
    assert ["add it in parts" in item.reason for item in skipped] == [True] * 3


def test_too_many_rows_are_refused(upload, faces, monkeypatch):
    monkeypatch.setattr(settings, "PHOTOS_PER_COLLECTION", 59)
    with pytest.raises(TooLargeError):
        upload({"a.npy": npy(faces)})


def test_two_data_sets_in_one_folder_do_not_share_their_numbered_people(upload, faces, pixels):
    small = npz(X=faces, y=PEOPLE)
    photos, _ = upload({"small.npz": small, "large.npz": npz(X=pixels[60:120], y=PEOPLE)})
    assert set(people(photos)) == {
        f"{name} {n}" for name in ("small", "large") for n in range(1, 7)
    }


def test_a_string_or_table_in_a_mat_file_harms_only_itself(upload, faces):
    with_labels = saved(scipy.io.savemat, {"X": faces, "y": PEOPLE}) + matlab_string("about")
    photos, skipped = upload({"a.mat": with_labels})
    assert (len(set(people(photos))), skipped) == (6, [])
    photos, skipped = upload({"a.mat": saved(scipy.io.savemat, {"X": faces}) + matlab_string("y")})
    assert (len(photos), "cellstr" in skipped[0].reason) == (60, True)
    _, skipped = upload({"a.mat": b"# Created by Octave 10.3.0\n# name: X\n# type: matrix\n"})
    assert "save -v7" in skipped[0].reason
