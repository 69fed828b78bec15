import random
import unicodedata

import pytest

from eigenweb.intake.labels.readings import place
from eigenweb.intake.photos import Clue

# Each layout is one upload: path=person, and after a bar the gallery.
LAYOUTS = """
orl/s1/1.pgm=s1; orl/s1/2.pgm=s1; orl/s2/1.pgm=s2; orl/overview.jpg=overview
Ada/IMG_1.jpg=Ada; Ada/IMG_2.jpg=Ada
ada/1.jpg=ada; ada/2.jpg=ada
Ada/beach.jpg=Ada; Ada/party.jpg=Ada
Ada Lovelace/Ada at home.jpg=Ada Lovelace; Ada Lovelace/Summer Party.jpg=Ada Lovelace
Ada.zip/IMG_0001.jpg=Ada
Ada.zip/Ada/IMG_0001.jpg=Ada; Bob.tar.gz/IMG_0001.jpg=Bob
photos/subject01.happy=subject01; photos/subject02.sad=subject02
yalefaces/subject01.gif=subject01; yalefaces/subject01.happy=subject01; yalefaces/subject02.wink=subject02
Homework 3/subject01.happy.gif=subject01; Homework 3/subject02.happy.gif=subject02
DCIM/100APPLE/IMG_0042.JPG=; DCIM/101APPLE/IMG_E0043.JPG=; DCIM/Camera/20240105_101112.jpg=
numbered/TrainDatabase/1.jpg=|training; numbered/TestDatabase/1.jpg=|test
TestDatabase/1.jpg=|test
x/traindb/1.jpg=|training; x/testDB/1.jpg=|test
train/ada/1.jpg=ada|training; test/ada/1.jpg=ada|test
ada/train/1.jpg=ada|training; ada/test/1.jpg=ada|test; bob/Training/1.jpg=bob|training
mine/train/ada/1.jpg=ada|training; mine/train/bob/1.jpg=bob|training; mine/test/1.jpg=|test
orl_train/s1/1.pgm=s1|training; orl_test/s1/6.pgm=s1|test
d/train/ada/1.jpg=ada|training; d/val/ada/1.jpg=ada|test
d/train/ada/1.jpg=ada|training; d/train/Val/1.jpg=Val|training; d/test/Val/1.jpg=Val|test
d/gallery/ada/1.jpg=ada|training; d/probe/ada/1.jpg=ada|test
gallery/ada/1.jpg=ada; gallery/bob/1.jpg=bob
test/train/ada/1.jpg=ada|training; test/test/ada/1.jpg=ada|test
train_test_split/ada/1.jpg=ada; train_test_split/bob/1.jpg=bob
x/Testa/1.jpg=Testa; x/Trainor/1.jpg=Trainor; x/Val/1.jpg=Val
x/male/s1/1.jpg=male/s1; x/female/s1/1.jpg=female/s1; x/male/s2/1.jpg=s2
x/male/s1/1.jpg=male/s1; x/female/s1/1.jpg=female/s1
x/session1/ada/1.jpg=ada; x/session2/ada/1.jpg=ada; x/session2/bob/1.jpg=bob
x/2019/ada/1.jpg=ada; x/2020/ada/1.jpg=ada; x/2020/bob/1.jpg=bob
x/ada/frontal/1.jpg=ada; x/ada/profile/1.jpg=ada; x/bob/frontal/1.jpg=bob
x/ada/1.jpg=ada; x/ada/Paris/2.jpg=ada; x/bob/1.jpg=bob
x/ada/0/1.jpg=ada; x/ada/1/1.jpg=ada; x/bob/0/1.jpg=bob; x/eve/1/1.jpg=eve
x/20190112/1.jpg=20190112; x/20194471/1.jpg=20194471
x/ada/20240105/1.jpg=ada; x/bob/20240211/1.jpg=bob
20190112_1.jpg=20190112; 20190112_2.jpg=20190112; Sam_001.jpg=Sam; SAM_0001.JPG=
x/1/1.jpg=1; x/2/1.jpg=2
x/A/1.jpg=A; x/B/1.jpg=B; x/T/1.jpg=T; x/V/1.jpg=V
x/me/1.jpg=me; x/mum/1.jpg=mum; x/Dawn Day/1.jpg=Dawn Day; x/Man/1.jpg=Man
x/ada_faces/1.jpg=ada_faces; x/bob_faces/1.jpg=bob_faces
x/ada/1.jpg=ada; x/bob/1.jpg=bob; x/unknown/1.jpg=
x/ada/happy_1.jpg=ada; x/ada/sad_1.jpg=ada; x/bob/happy_1.jpg=bob
lfw/Aaron_Peirsol/Aaron_Peirsol_0001.jpg=Aaron_Peirsol; lfw/Zico/Zico_0001.jpg=Zico
Aaron_Peirsol_0001.jpg=Aaron_Peirsol; Aaron_Peirsol_0002.jpg=Aaron_Peirsol
yaleB01/yaleB01_P00A+000E+00.pgm=yaleB01; yaleB01/yaleB01_P00A-005E+10.pgm=yaleB01
12_3.png=12; 12_4.png=12; 13_1.png=13
person07_12.png=person07; person08_1.png=person08; s3.pgm=s3
dataset/User.1.1.jpg=User.1; dataset/User.2.1.jpg=User.2
AR/m-001-01.bmp=m-001; AR/w-001-14.bmp=w-001
x/Cam/a_1.jpg=Cam; x/Fei/a_1.jpg=Fei; x/Gray/paris1.jpg=Gray; x/night/paris2.jpg=night
x/2001/1.jpg=2001; x/2002/1.jpg=2002; x/2003/1.jpg=2003
Ada/a.jpg=Ada; test/Ada/b.jpg=Ada|test
00001_930831_fa.ppm=00001; 00001_930831_fb_a.ppm=00001; 00002_940128_hl.ppm=00002
00001fa010_930831.tif=00001; 00001fb010_930831.tif=00001; 00002fa010_930831.tif=00002
00001_930831_fa.ppm=00001; 00002_930831_fa.ppm=00002
jaffe/KA.AN1.39.tiff=KA; jaffe/KL.HA2.159.tiff=KL
Ada Lovelace.jpg=Ada Lovelace
Ada Lovelace 2.jpg=Ada Lovelace; ada_lovelace (3).JPG=Ada Lovelace; Ada Lovelace - Copy.png=Ada Lovelace
choir/Ada Lovelace.jpg=Ada Lovelace; choir/Alan Turing.jpg=Alan Turing
choir/ada1.jpg=ada; choir/ada2.jpg=ada; choir/bob_1.jpg=bob; choir/bob_2.jpg=bob
01 Ada Lovelace.jpg=Ada Lovelace; 02 Alan Turing.jpg=Alan Turing
ada_train_1.jpg=ada|training; ada_test_1.jpg=ada|test
张三_1.jpg=张三; Иван 2.jpg=Иван; अनीता_1.jpg=अनीता; O'Neil-Smith 3.jpg=O'Neil-Smith
1.jpg=; 0042.png=; image (3).png=; photo_12.jpg=; face1.jpg=; selfie.jpg=; DSC_0001.JPG=; P1010001.JPG=
WhatsApp Image 2024-01-05 at 10.11.12.jpeg=; IMG-20240105-WA0001.jpg=; PXL_20240105_101112345.MP.jpg=
Screenshot 2024-01-05 at 10.11.12.png=; 2024-01-05 10.11.12.jpg=; 3f2504e0-4f89-11d3-9a0c-0305e82c3301.jpg=
x\\train\\ada\\1.jpg=ada|training; x\\test\\bob\\1.jpg=bob|test
coursework/olivettifaces.mat/17=; coursework/X_test.npy/1=|test; coursework/X_train.npy/1=|training
"""  # noqa: E501


@pytest.mark.parametrize("layout", LAYOUTS.strip().splitlines())
def test_a_layout_gives_its_people_and_galleries_in_any_order(layout):
    entries = [entry.split("=") for entry in layout.split("; ")]
    for _ in range(2):
        placed = place([Clue(path) for path, _ in entries])
        told = [f"{person or ''}|{gallery or ''}".rstrip("|") for person, gallery in placed]
        assert told == [expected for _, expected in entries]
        entries.reverse()


def test_decomposed_and_composed_names_are_one_person():
    names = ["x/José/1.jpg", unicodedata.normalize("NFD", "x/José/2.jpg"), "x/Zoë/1.jpg"]
    assert [p.person for p in place([Clue(name) for name in names])] == ["José", "José", "Zoë"]


def test_a_large_folder_of_bare_numbers_is_nobody():
    assert {p.person for p in place([Clue(f"hw3/{n}.pgm") for n in range(400)])} == {None}


def test_what_a_container_states_has_the_last_word():
    clues = [Clue("test/ada/1.png", "Bob", "training"), Clue("eve/1.png", None, "test", True)]
    assert place(clues) == [("Bob", "training"), (None, "test")]


def test_any_names_get_an_answer():
    chance = random.Random(0)
    pieces = [
        "/",
        "/",
        "\\",
        ".",
        "_",
        " ",
        "1",
        "s",
        "train",
        "test",
        ".zip",
        "é",
        "(2)",
        "²",
        "\0",
    ]
    for _ in range(500):
        clues = [Clue("".join(chance.choices(pieces, k=chance.randrange(9)))) for _ in range(4)]
        assert all(person is None or person.strip() for person, _ in place(clues))
