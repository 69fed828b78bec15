"""Lists, tables and labels that come with the photos."""

import io

import numpy as np
import pytest
import scipy.io
from support import eigenweb, people, png, write, zipped

PEOPLE = np.repeat(np.arange(1, 7), 10)
FLAT = {f"img/{n}.png": png(1 + n // 3, 1 + n % 3) for n in range(6)}


@pytest.fixture
def rows(pixels):
    return pixels[:60, ::2, ::2].reshape(60, -1)


def mat(**arrays):
    file = io.BytesIO()
    scipy.io.savemat(file, arrays)
    return file.getvalue()


def who(user, url):
    return [(photo["person"], photo["gallery"]) for photo in sorted(every(user, url), key=number)]


def every(user, url):
    return [p | {"gallery": g} for g in ("training", "test") for p in user.photos(url, g)]


def number(photo):
    return int(photo["name"].rpartition("/")[2].removesuffix(".png"))


@pytest.mark.parametrize(
    ("name", "head", "line"),
    [
        ("faces.csv", "", "C:\\data\\img\\{n}.png;{person}\r\n"),
        ("identity.txt", "", "{n}.png {person}\n"),
        ("labels.csv", "\ufeffwidth,file,name\n", '92,img/{n}.png,"{person}"\n'),
        ("_classes.csv", "filename, Ada, Bob\n", "{n}.png, {ada}, {bob}\n"),
    ],
)
def test_a_list_names_the_people(user, name, head, line):
    names = ["Ada"] * 3 + ["Bob"] * 3
    lines = [
        line.format(n=n, person=p, ada=int(n < 3), bob=int(n > 2)) for n, p in enumerate(names)
    ]
    url = user.create(FLAT | {name: (head + "".join(lines)).encode()})
    assert [person for person, _ in who(user, url)] == names


def test_two_lists_are_the_galleries(user):
    lists = {
        "train.txt": b"img/0.png 7\nimg/1.png 7\nimg/3.png 8\nimg/4.png 8",
        "test.txt": b"img/2.png 7\nimg/5.png 8\n",
    }
    galleries = ["training", "training", "test"]
    assert who(user, user.create(FLAT | lists)) == [(p, g) for p in "78" for g in galleries]


@pytest.mark.parametrize(
    ("between", "point", "encoding"),
    [(",", ".", "utf-8"), (";", ",", "cp1252"), ("\t", ",", "utf-16"), (" ", ".", "utf-8")],
)
@pytest.mark.parametrize("has_header", [False, True])
def test_a_table_of_faces(upload, rows, between, point, encoding, has_header):
    lines = [
        [*(f"{v / 255:.4f}".replace(".", point) for v in row), str(p)]
        for row, p in zip(rows, PEOPLE, strict=True)
    ]
    lines[:0] = [[*(f"pixel{n}" for n in range(rows.shape[1])), "target"]] * has_header
    text = "\r\n".join(map(between.join, lines))
    photos, skipped = upload({"faces.csv": text.encode(encoding)})
    assert not skipped
    assert [photo.person for photo in photos] == list(map(str, PEOPLE))
    assert np.array_equal([np.ravel(photo.image) for photo in photos], rows)


def test_pixels_in_one_cell(upload, rows):
    lines = [f"Person {p},{' '.join(map(str, row))}" for row, p in zip(rows, PEOPLE, strict=True)]
    photos, _ = upload({"faces.csv": "\n".join(["name,pixels", *lines]).encode()})
    assert [photo.person for photo in photos] == [f"Person {p}" for p in PEOPLE]
    assert photos[0].image.size == (46, 56)


def test_a_bad_cell_is_named_by_its_line(upload, rows):
    lines = [",".join(map(str, row)) for row in rows]
    lines[40] = lines[40].replace(",", ",#REF!", 1)
    _, (skipped,) = upload({"faces.csv": "\n".join(lines).encode()})
    assert "line 41" in skipped.reason


def test_a_test_flag_and_a_label_column(upload, rows):
    is_test = np.arange(60) % 10 > 6
    photos, _ = upload({"pie.mat": mat(fea=np.c_[rows, PEOPLE], isTest=is_test * 1)})
    assert [photo.person for photo in photos] == list(map(str, PEOPLE))
    assert [photo.gallery == "test" for photo in photos] == list(is_test)


def test_each_matrix_gets_its_own_labels_and_eigenvectors_are_no_photos(upload, rows):
    order = np.random.default_rng(0).permutation(30)
    arrays = {"NewTrain_DAT": rows[::2].T, "trainlabels": PEOPLE[::2]}
    arrays |= {"NewTest_DAT": rows[1::2][order].T, "testlabels": PEOPLE[1::2][order]}
    arrays["U"] = np.linalg.svd(rows - rows.mean(0), full_matrices=False)[2][:20].T
    photos, (skipped,) = upload({"ar.mat": mat(**arrays)})
    assert [p.person for p in photos if p.gallery == "test"] == list(map(str, PEOPLE[1::2][order]))
    assert len(photos) == 60
    assert "U" in skipped.reason


def test_a_grid_of_structs_and_a_cell_for_each_person(upload, rows):
    faces = rows.reshape(6, 10, 56, 46)
    grid, cells = np.empty((6, 10), [("image", object)]), np.empty((1, 6), object)
    for person, photo in np.ndindex(6, 10):
        grid[person, photo] = (faces[person, photo],)
        cells[0, person] = faces[person, : 4 + person].transpose(1, 2, 0)
    photos, _ = upload({"grid.mat": mat(faces=grid)})
    assert [photo.person for photo in photos] == list(map(str, PEOPLE))
    photos, _ = upload({"cells.mat": mat(facedat=cells)})
    assert [photo.person for photo in photos] == [
        str(p + 1) for p in range(6) for _ in range(4 + p)
    ]


def test_a_side_table_stops_nothing(user):
    corners = mat(SubDir_Data=np.random.default_rng(0).uniform(0, 800, (8, 450)))
    report = user.add(user.create(), people() | {"ImageData.mat": corners})
    assert (report["added"], [each["file"] for each in report["skipped"]]) == (
        9,
        ["ImageData.mat/SubDir_Data"],
    )


def test_a_second_matrix_is_kept_apart_until_merged(user, rows):
    url = user.create({"a.mat": mat(X=rows[:30], y=PEOPLE[:30])})
    job = user.add(url, {"b.mat": mat(X=rows[30:], y=PEOPLE[:30])})["job"]
    assert user.get(url)["people"] == ["1", "2", "3", "b 1", "b 2", "b 3"]
    assert "stated" in [each["rule"] for each in user.get(f"{job}/people")["readings"]]
    user.post(f"{job}/people", people="stated")
    assert user.get(url)["people"] == ["1", "2", "3"]


def test_a_guess_is_shown_and_one_click_relabels(user, tmp_path):
    files = {f"{3 * p + n}_{p}.png": png(p, n) for p in (1, 2, 3) for n in (1, 2, 3)}
    url = user.create()
    report = user.add(url, {"set.zip": zipped(files)})
    offered = user.get(f"{report['job']}/people")
    (right,) = (each for each in offered["readings"] if each["people"] == 3)
    assert offered["people"] == 0
    assert right["rule"] in user.page(url, **{"import": report["id"]})
    user.post(f"{report['job']}/people", people=right["rule"])
    assert user.get(url)["people"] == ["1", "2", "3"]
    user.post(f"{report['job']}/people", 400, people="x{person}")
    assert user.get(user.create(files, people="*_{person}.png"))["people"] == ["1", "2", "3"]
    run = eigenweb("evaluate", write(tmp_path / "set", files), "--people", "*_{person}.png")
    assert "3 people (1, 2, 3…), by the pattern *_{person}.png" in run.stdout


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.pkl", b"\x80\x04"), ("a.7z", b"7z\xbc\xaf"), ("a.rar", b"Rar!"), ("a.pdf", b"%PDF")],
)
def test_a_sound_file_of_another_kind_is_not_called_damaged(upload, name, start):
    _, (skipped,) = upload({name: start + bytes(99)})
    assert "damaged" not in skipped.reason


def test_text_that_lists_no_photos_is_listed_as_text(user):
    report = user.add(user.create(), people() | {"notes.txt": b"Hello", "README": b"Read me"})
    assert sorted(each["file"] for each in report["skipped"]) == ["README", "notes.txt"]
    assert not any("damaged" in each["reason"] for each in report["skipped"])


def test_two_vectors_that_could_be_the_labels_are_asked_about(user, pixels):
    faces, file = pixels[:30].reshape(30, -1), io.BytesIO()
    np.savez(file, X=faces, a=np.arange(30) // 10, b=np.arange(30) % 6)
    url = user.create()
    asked = user.add(url, {"faces.npz": file.getvalue()})
    assert [each["labels"] for each in asked["pairings"]] == ["a", "b"]
    assert "Pick the row" in user.page(url, **{"import": asked["id"]})
    assert user.wait(user.post(f"{asked['job']}/labels", labels="a")["job"])["people"] == 3
