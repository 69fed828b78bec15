"""What links carry, and whether a page is right about what it ignores."""

import html
import re

import pytest
from support import SAMPLE, people, png

from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.web.links import SETTINGS

OTHER = {
    "method": "fisherfaces", "components": "3", "skip": "1", "directions": "2", "kernel": "rbf:9",
    "prior": "yes", "distance": "cosine", "size": "9x11", "resize": "stretch",
    "lighting": "equalise",
    "classifier": "mean", "strictness": "0.2", "threshold": "9", "split": "random:2",
    "strangers": "1", "repeats": "2", "seed": "5", "disturb": "covered", "amount": "9",
}  # fmt: skip


def shown(page, kind):
    bar = re.search(rf'class="in-force {kind}".*?</p>', page, re.S)
    return re.findall("<b>(.*?)</b>", bar[0]) if bar else []


def links(page, words):
    return [html.unescape(url) for url in re.findall(rf'href="([^"]*)"[^>]*>{words}<', page)]


def computed(value):
    echoes = "recipe", "protocol", "command", "try_it", "cost", "solvers", "task", "charts"
    if isinstance(value, dict):
        return {name: computed(each) for name, each in value.items() if name not in echoes}
    return list(map(computed, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("path", [each for each in PAGES if each not in ("start", "match/find")])
def test_what_a_page_says_that_it_ignores_changes_nothing(user, path):
    assert OTHER.keys() == set(SETTINGS)
    url = f"{user.create(people(range(1, 5), range(1, 6)))}/{path}"
    asked = {n: text for n, text in OTHER.items() if n not in PAGES[path].parameters.split()}
    asked |= {"side": "16"}
    page = user.page(url, **asked)
    cleared = re.search('class="in-force ignored".*?</p>|$', page, re.S)[0]
    ignored = {
        name
        for link in re.findall('href="([^"]*)"', cleared)
        for name in asked
        if f"{name}=" not in link and name != "threshold"
    }
    assert len(shown(page, "used") + shown(page, "ignored")) == len(asked) - 1
    rest = {name: text for name, text in asked.items() if name not in ignored}
    if "method" in ignored or "method" not in rest:
        rest = {n: text for n, text in rest.items() if n not in ("kernel", "directions")}
    assert computed(user.get(url, **asked)) == computed(user.get(url, **rest))


def test_defaults_are_neither_shown_nor_carried(reader):
    usual = {"components": 50, "distance": "euclidean", "split": "galleries", "seed": 4}
    page = reader.page(f"{SAMPLE}/evaluate", size="92x112", amount=70, **usual)
    assert (shown(page, "used"), links(page, "People")) == ([], [f"{SAMPLE}/evaluate/people"])


def test_a_drawn_face_has_a_seed_of_its_own(reader):
    page = reader.page(f"{SAMPLE}/reconstruct/build", seed=3, split="random:5")
    assert "seed" not in "".join(links(page, "Evaluate") + links(page, "Back to the mean"))
    page = reader.page(f"{SAMPLE}/reconstruct", seed=3, split="random:5")
    (build,) = links(page, "Build a face")
    assert reader.get(build)["seed"] is None
    assert links(reader.page(f"{build}&seed=9"), "Evaluate")[0].endswith("&seed=3")


def test_without_javascript_a_threshold_goes_with_its_units(reader):
    page = reader.page(f"{SAMPLE}/match", threshold=900)
    of = html.unescape(re.search('name="threshold_of" value="([^"]*)"', page)[1])
    for more, kept in [
        ({"distance": "euclidean", "kernel": ""}, True),
        ({"kernel": "rbf:9"}, False),
    ]:
        found = reader.get(f"{SAMPLE}/match", threshold=900, threshold_of=of, **more)
        assert (found["threshold"] == 900) == kept


def test_an_error_names_the_control(reader):
    assert "“Places” is “0”" in reader.page(f"{SAMPLE}/match/find", 400, top=0)
    assert reader.get(f"{SAMPLE}/match/find", 400, top=0)["error"].startswith("top is")


def test_try_it_gives_the_verdicts_that_strangers_counted(user):
    url = user.create(people(range(1, 11), range(1, 7)))
    found = user.get(f"{url}/evaluate/strangers", method="fisherfaces")
    path, _, query = found["try_it"].partition("?")
    asked = dict(pair.split("=") for pair in query.split("&"))
    said = [user.match(url, png(p, n), **asked) for p in (9, 10) for n in range(1, 7)]
    assert (path, said[0]["threshold"]) == (f"{url}/match", found["threshold"])
    counts = [sum(each["verdict"] == verdict for each in said) for verdict in ("known", "stranger")]
    assert counts == [found["strangers_named"], found["strangers_called_strangers"]]


def test_a_test_photo_of_an_outsider_is_neither_right_nor_wrong(user):
    url = user.create(people([1, 2, 3]))
    user.add(url, people([9], [1]), gallery="test")
    page = user.page(f"{url}/match")
    assert user.get(f"{url}/match")["right"] is None
    assert "look-alike search" in page
    assert not re.search("Wrong|[Aa]dd more", page)


def test_curves_draws_no_line_for_a_count_that_cannot_exist(user):
    url = user.create(people([1, 2, 3], range(1, 7)))
    curve = user.get(f"{url}/evaluate/curves", vary="photos", against="components", values="usual")
    assert ([line["value"] for line in curve["lines"]], len(curve["left_out"])) == (["5"], 4)


def test_figures_and_downloads_hold_what_the_page_shows(reader):
    small = {"size": "23x28"}
    table = reader.get(f"{SAMPLE}/evaluate/compare", chart="methods", format="csv", **small)
    row = reader.get(f"{SAMPLE}/evaluate/compare", **small)["methods"][0]
    assert (
        "{euclidean},{manhattan},{cosine},{mahalanobis}".format(**row["correct"])
        in table.decode().splitlines()[1]
    )
    page = reader.get(f"{SAMPLE}/eigenfaces", skip=3, components=10)
    (curve,) = page["charts"]["variance"]["series"]
    assert curve["y"][curve["x"].index(13)] == pytest.approx(100 * page["variance_kept"])
    grids = [reader.get(f"{SAMPLE}/reconstructions.png", count=1, photo=n) for n in (7, 77)]
    assert grids[0] != grids[1]
