from support import SAMPLE, people, png


def test_photos_are_moved_and_relabelled(user):
    url = user.create(people([1, 2], [1, 2]))
    first, second, *_ = (photo["id"] for photo in user.photos(url))
    user.post(f"{url}/photos/edit", action="test", photo=[first])
    user.post(f"{url}/photos/edit", action="person", person="Ada", photo=[first, second])
    assert user.layout(url) == {
        ("test", "Ada", "s1/1.png"),
        ("training", "Ada", "s1/2.png"),
        ("training", "s2", "s2/1.png"),
        ("training", "s2", "s2/2.png"),
    }
    assert user.match(url, png(1, 2))["person"] == "Ada"


def test_renaming_to_another_person_merges_them_after_asking(user):
    url = user.create(people())
    form = {"person": "s1", "name": "s2"}
    assert "Merge “s1” into “s2”?" in user.client.post(f"{url}/people", data=form).text
    user.post(f"{url}/people", **form)
    assert user.get(url)["people"] == ["s2", "s3"]


def test_every_n_in_a_row_are_one_person(user):
    url = user.create({f"{n + 1}.png": png(n // 4 + 1, n % 4 + 1) for n in range(12)})
    assert user.match(url, png(3, 1))["ranking"][0]["person"] is None
    user.post(f"{url}/photos/edit", action="every", every="4", all="yes")
    assert [photo["person"] for photo in user.photos(url)] == [
        f"Person {n // 4 + 1}" for n in range(12)
    ]
    assert user.photos(url)[9]["name"] == "10.png"


def test_select_all_takes_only_what_the_search_finds(user):
    url = user.create(people())
    user.post(f"{url}/photos/edit", action="delete", all="yes", q="S2")
    assert user.get(url)["people"] == ["s1", "s3"]


def test_a_photo_of_another_collection_cannot_be_reached(user):
    url = user.create(people())
    user.post(f"{url}/photos/edit", 404, action="delete", photo=["1"])
    user.get(f"{url}/photos/1/picture", 404)


def test_names_stay_text_on_every_page(user):
    name = '<i x="{{7*7}}">=$a_$'
    url = user.create(people([1, 2]), name=name)
    user.post(f"{url}/people", person="s1", name=name)
    for page in ["", "/match", "/eigenfaces/map", "/evaluate/people", "/evaluate/report"]:
        html = user.page(url + page)
        assert "<i x" not in html
        assert "&lt;i x=" in html
    assert b"<i x" not in user.get(f"{url}/evaluate/people", chart="confusion")
    user.post(f"{url}/people", person=name, name="=1+1")
    assert b'"\'=1+1"' in user.get(f"{url}/evaluate/people", chart="confusion", format="csv")


def test_a_typed_name_counts_with_a_move_and_takes_the_known_spelling(user):
    url = user.create(people([1], [1, 2]), person="Ben")
    user.add(url, people([2], [1]), person="ben")
    user.add(url, people([3], [1]))
    user.post(f"{url}/photos/edit", action="test", person="BEN", all="yes", q="s3")
    assert (user.get(url)["people"], user.get(url)["test"]["count"]) == (["Ben"], 1)
    user.post(f"{url}/people", person="Ben", name="ben")
    assert user.get(url)["people"] == ["ben"]


def test_a_persons_whole_name_selects_only_that_person(reader):
    assert {photo["person"] for photo in reader.photos(SAMPLE, q="S1")} == {"s1"}
