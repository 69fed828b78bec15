import csv
import io
import zipfile

SHEET = "/worksheets/2-how-well"
NICKNAMES = ["=cmd|'/c calc'!A1", "<script>alert(1)</script>", "../../عائشة", '李, "雷"']


def test_students_get_their_own_variants_and_the_teacher_the_key(school):
    students = {f"n{n}": school.student(f"n{n}") for n in range(8)}
    rows = school.teacher.get(f"{school.url}{SHEET}/key")["steps"][1]
    assert len(rows) > 1
    for row in rows:
        for nickname in row["nicknames"]:
            submission = students[nickname].post(SHEET, **{"step-2": f"{row['number']:.0f} of 200"})
            assert submission["steps"][1]["right"]
    progress = [each["work"][1] for each in school.teacher.get(school.url)["students"]]
    assert [(submission["answered"], submission["right"]) for submission in progress] == [
        (1, 1)
    ] * 8


def test_nicknames_and_answers_stay_text_everywhere(school):
    for nickname in NICKNAMES:
        student = school.student(nickname)
        student.post(SHEET, action="hand-in", **{"step-3": f"\t{nickname}\n@SUM(1)"})
        for url in (SHEET, f"{SHEET}/report"):
            assert "<script>alert" not in student.page(url)
    for url in (school.url, f"{school.url}{SHEET}/key"):
        assert "<script>alert" not in school.teacher.page(url)

    text = school.teacher.get(f"{school.url}{SHEET}/marks.csv").decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text)))[1:]
    assert {row[0].removeprefix("'") for row in rows} == set(NICKNAMES)
    assert not any(cell.lstrip().startswith(("=", "@")) for row in rows for cell in row)

    archive = zipfile.ZipFile(io.BytesIO(school.teacher.get(f"{school.url}{SHEET}/reports.zip")))
    assert len(archive.namelist()) == 4
    for name in archive.namelist():
        assert not set(name) & set('/\\<>"|')
        assert b"<script" not in archive.read(name)
