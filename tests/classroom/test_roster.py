# ruff: noqa: E501

import csv
import io
import re

import pytest
from support import User, bytes_in, scene

SHEET = "/worksheets/2-how-well"
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (41),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Lovelace, Zoë",71,00123,zl1,"A, B",9.00,90
"Turing, Al",72,,at2,A,,
"""
MOODLE = """"First name","Last name","ID number",Institution,Department,"Email address","Quiz: One (Real)","Last downloaded from this course"
Zoë,Lovelace,00123,,,zl@example.org,-,1700000000
Al,Turing,,,,at@example.org,5.00,1700000000
"""


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def enrol(school, text, encoding="utf-8", status=None):
    file = io.BytesIO(text.encode(encoding)), "list.csv"
    return school.teacher.post(f"{school.url}/roster", status, file=file)


def arrive(school, place=0, **form):
    student = User(school.app)
    code = school.teacher.get(school.url)["students"][place]["personal_code"]
    student.post("/join", code=code.lower(), **form)
    return student


@pytest.mark.parametrize(
    ("text", "encoding", "columns", "first"),
    [
        (CANVAS, "utf-8-sig", 5, ["Lovelace, Zoë", "71", "00123", "zl1", ""]),
        (MOODLE, "utf-8", 4, ["Zoë", "Lovelace", "00123", "zl@example.org"]),
        (
            "sep=;\r\nTP 1;\r\nNom;Matricule\r\nZoë;00123\r\nAl;124\r\n;\r\n",
            "utf-8",
            2,
            ["Zoë", "00123"],
        ),
        ("氏名\t番号\nZoë\t00123\nAl\t124", "utf-16", 2, ["Zoë", "00123"]),
        ("Zoë Lovelace\n\nAl Turing\n", "utf-8", 1, ["Zoë Lovelace"]),
        ("Name\nZoë Lovelace\nTuring, Al\n", "utf-8", 1, ["Zoë Lovelace"]),
        ("Zoë,zl@example.org\nAl,at@example.org", "utf-8", 2, ["Zoë", "zl@example.org"]),
    ],
    ids=["canvas", "moodle", "excel", "unicode-text", "names", "heading", "no-headings"],
)
def test_marks_go_back_under_the_rosters_own_columns(school, text, encoding, columns, first):
    assert [enrol(school, text, encoding)["added"] for _ in range(2)] == [2, 0]
    arrive(school).post(SHEET, **{"step-3": "Words"})
    zoe = school.teacher.get(school.url)["students"][0]
    school.teacher.post(f"{school.url}{SHEET}/steps/3", **{f"points-{zoe['id']}": "0,5"})
    rows = rows_of(school.teacher.get(f"{school.url}{SHEET}/marks.csv"))
    assert (rows[-2], rows[-1][-1], len(rows[0])) == ([*first, "0.5"], "", columns + 1)
    assert (rows[1][0] == "Points Possible") == (text is CANVAS)
    assert "Zoë" in zoe["name"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Al\nBo\nal", "Lines 1 and 3"), ("Name,ID\n", "lists nobody"), ("PK\3\4", "Save it as CSV")],
)
def test_a_bad_roster_is_refused_whole(school, text, cause):
    assert cause in enrol(school, text, status=400)["error"]
    assert school.teacher.get(school.url)["students"] == []


def test_a_personal_code_works_on_two_devices_until_it_is_replaced(school):
    enrol(school, CANVAS)
    User(school.app).post("/join", 403, code=school.group["code"], nickname="Gatecrasher")
    phone, laptop = arrive(school, nickname="Zed"), arrive(school)
    phone.post(SHEET, **{"step-3": "From the bus"})
    assert "From the bus" in laptop.page(SHEET)
    school.teacher.post(f"{school.url_of('Zed')}/restore")
    phone.get("/", 401)
    assert "From the bus" in arrive(school).page(SHEET)


def test_classmates_never_see_a_name_and_wiping_removes_it(school, folder):
    enrol(school, CANVAS)
    zoe, al = arrive(school), arrive(school, 1)
    zoe.add(school.photos, {"Lovelace.jpg": scene((1, 1))}, consent="yes")
    for url in ("/", school.photos, f"{school.photos}/match", SHEET, "/worksheets"):
        assert not re.search(r"Lovelace|\b00123\b", al.page(url) + str(al.get(url)))
    school.teacher.post(f"{school.url}/wipe")
    assert b"Lovelace" not in bytes_in(folder)


@pytest.mark.parametrize(
    ("first", "again", "names"),
    [
        ("No.,Name\n1,Ann\n2,Cy", "No.,Name\n1,Ann\n2,Bo\n3,Cy", ["Ann", "Cy", "Bo"]),
        ("Name,ID,Email\nAl,,a@b.c", "Name,ID,Email\nAlan,007,a@b.c", ["Alan"]),
        ("Hauser,Ann\nIsmail,Omar", "Ismail,Omar", ["Hauser Ann", "Ismail Omar"]),
        ("Name,Group ID\nAl,7\nBo,7", "Name,Group ID\nCy,7", ["Al", "Bo", "Cy"]),
        ("Name;E-Mail;A (Punkte);Zuletzt\nAl;a@b.c;-;17", "Name;E-Mail\nAl;a@b.c", ["Al"]),
    ],
)
def test_a_second_roster_never_gives_one_students_work_to_another(school, first, again, names):
    for text in (first, again):
        enrol(school, text)
    assert [each["name"] for each in school.teacher.get(school.url)["students"]] == names


@pytest.mark.parametrize(
    ("text", "encoding", "rows"),
    [
        ("Name,ID\r\nInés Núñez,71\r\n", "cp1252", [["Inés Núñez", "71"]]),
        ("Imię;Nazwisko\r\nPaweł;Żak\r\n", "cp1250", [["Paweł", "Żak"]]),
        ("姓名,学号\n王芳,2024", "gbk", [["王芳", "2024"]]),
        ("Name,Phone number,Parent name,Born,ID\nAl,5550101,Jo,2001-02-03,71", "ascii", [["Al", "71"]]),
        ("Name,Email,Student ID (5 digits),Lab\nAl,a@b.c,00071,X", "ascii", [["Al", "a@b.c", "00071"]]),
        ("Time,Name (as on your ID),Email\n9:00,Al,a@b.c", "ascii", [["Al", "a@b.c"]]),
        ("Last,First,Quiz\nDate,,3 May\nPoints,,10\nKay,Al,7\nStudent,Test,", "ascii", [["Kay", "Al"]]),
    ],
)  # fmt: skip
def test_only_names_and_ids_are_read_from_a_roster(school, text, encoding, rows):
    enrol(school, text, encoding)
    assert [
        row[:-1] for row in rows_of(school.teacher.get(f"{school.url}{SHEET}/marks.csv"))[1:]
    ] == rows


def test_a_preview_stores_nothing_and_the_teachers_ticks_win(school, folder):
    data = "Kdo;Ročník;Číslo\nJan Dvořák;třetí;71\nHost;-;72".encode("cp1250")
    page = school.teacher.client.post(
        f"{school.url}/roster", data={"file": (io.BytesIO(data), "a.csv")}
    )
    assert "Dvořák" in page.text
    assert school.teacher.get(school.url)["students"] == []
    chosen = {"encoding": "cp1250", "name": "1", "id": "3", "line": "2"}
    school.teacher.post(f"{school.url}/roster", file=(io.BytesIO(data), "a.csv"), **chosen)
    group = school.teacher.get(school.url)
    assert (group["columns"], [s["name"] for s in group["students"]]) == (
        ["Kdo", "Číslo"],
        ["Jan Dvořák"],
    )
    assert b"Ro\\u010d" not in bytes_in(folder)


def test_a_new_code_is_shown(school):
    enrol(school, CANVAS)
    al = school.teacher.get(school.url)["students"][1]
    page = school.teacher.client.post(
        f"{school.url}/students/{al['id']}/restore", follow_redirects=True
    )
    code = school.teacher.get(school.url)["students"][1]["personal_code"]
    assert (code != al["personal_code"], code in page.text, "Lovelace" in page.text) == (
        True,
        True,
        False,
    )


@pytest.mark.parametrize("form", [{}, {"shared": "yes"}])
def test_a_shared_computer_forgets_the_sign_in_with_the_browser(school, form):
    enrol(school, CANVAS)
    assert (arrive(school, **form).client.get_cookie("eigenweb").expires is None) == bool(form)


def test_ids_that_lost_their_zeros_are_the_same_and_changed_or_shared_ones_are_shown(school):
    enrol(school, "Name,Student ID\nWei Li,001\nWei Li,002\nBob B,77\n")
    assert enrol(school, "Name,Student ID\nWei Li,1\nWei Li,2\n")["added"] == 0
    assert "Student ID 002" in school.teacher.page(f"{school.url}/codes")
    text = "Name,Student ID\nBob B,78\nCy C,3\nDi D,3\n"
    page = school.teacher.client.post(f"{school.url}/roster", data={"roster": text}).text
    assert (page.count("Student ID changes from 77"), page.count("shares an ID")) == (1, 2)
