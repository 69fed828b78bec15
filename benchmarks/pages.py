"""Every page, import, export and command, cold and warm, as a collection grows.

python -m benchmarks.pages [--news FOLDER] [--only WORD ...] [PHOTOS ...]

With --news, the collection is made from ordinary photos, so faces are found and `robust` is used.
"""

import argparse
import io
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import requests
from PIL import Image

from benchmarks.serving import JSON, Server, phone_photo
from eigenweb.core.methods import METHODS
from eigenweb.intake.sample import read_sample
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.network import weights

LIVE = {"HX-Request": "true", "HX-Target": "result"}


def write_faces(path, count, news):
    """Ten photos a person. Past the real people, a person is one of those, warped and mirrored."""
    images = [photo.image for photo in read_sample()]
    if news:
        people = [sorted(each.glob("*.jpg"))[:10] for each in sorted(news.iterdir())]
        images = [Image.open(file).copy() for each in people if len(each) == 10 for file in each]
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(count):
            (turn, place), person = divmod(number, len(images)), number // 10
            image, (x, y) = images[place], np.divide(images[place].size, 2)
            if turn:
                warp = np.random.default_rng(person).normal(0, [0.07, 0.07, 3] * 2)
                warp += [1, 0, -x * warp[0] - y * warp[1], 0, 1, -x * warp[3] - y * warp[4]]
                image = image.transform(
                    image.size, Image.AFFINE, warp, Image.BILINEAR, fillcolor=60
                )
                image = image.transpose(Image.FLIP_LEFT_RIGHT) if turn % 2 else image
            image.save(file := io.BytesIO(), "JPEG" if news else "PPM")
            gallery = "test" if number % 10 == 9 else "train"
            name = f"{gallery}/p{person}/{number % 10}.{'jpg' if news else 'pgm'}"
            archive.writestr(name, file.getvalue())
    return images[-1].rotate(3)


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def measure(count, folder, news, only):
    """By row: the seconds of the first run, and of the best of the later ones."""
    rows, browser, faces = {}, requests.Session(), folder / "faces.zip"
    browser.trust_env = False
    write_faces(faces, count, news).save(folder / "query.png")
    photos = iter([phone_photo(read_sample()[5].image, seed) for seed in range(4)])

    def row(name, work, again=3):
        if not any(word in name for word in ["Import", *only]):
            return
        first = seconds(work)
        rows[name] = first, min((seconds(work) for _ in range(again)), default=None)
        print(count, name, rows[name], f"{server.peak_bytes / 1e9:.2f} GB", file=sys.stderr)

    def get(path, headers=None):
        while (answer := browser.get(server.url + path, headers=headers)).content.count(
            b'id="cancel"'
        ):
            pass
        answer.raise_for_status()

    def post(path, **options):
        answer = browser.post(server.url + path, headers=JSON, **options)
        answer.raise_for_status()
        return answer.json()

    def add(name, data):
        job = post(f"{url}/photos", files={"files": (name, data)})["job"]
        while (state := browser.get(server.url + job, headers=JSON).json()["state"]) == "running":
            time.sleep(0.01)
        assert state == "done"

    def add_one_and_match():
        add("new/1.png", (folder / "query.png").read_bytes())
        get(f"{url}/match")

    def command(*words):
        run = [sys.executable, "-m", "eigenweb", *words, "--json"]
        json.loads(subprocess.run(run, capture_output=True, check=True).stdout)

    began = time.perf_counter()
    with Server(folder / "data") as server:
        get("/collections/sample/eigenfaces")
        rows["Start to the first eigenfaces"] = time.perf_counter() - began, None
        time.sleep(2)  # a person looks before clicking, and the slow libraries load
        url = f"/collections/{post('/collections', data={'name': 'Faces'})['id']}"
        row("Import a ZIP", lambda: add("faces.zip", faces.read_bytes()), 0)
        for page in ["", *PAGES, "evaluate/report", "model.npz", "download"]:
            if page == "match/methods":
                for method in [m for m in METHODS if m != "network" or not weights.missing()]:
                    row(f"match, {method}", lambda m=method: get(f"{url}/match?method={m}"))
            row(page or "galleries", lambda page=page: get(f"{url}/{page}".rstrip("/")))
        row("A chart", lambda: get(f"{url}/eigenfaces?chart=spectrum"))
        for slider in ("reconstruct?k", "match?components"):
            steps = iter(range(20, 24))
            row(f"Slider: {slider}", lambda s=slider, k=steps: get(f"{url}/{s}={next(k)}", LIVE))
        row(
            "12 MP photo to its verdict",
            lambda: post(f"{url}/match?top=10", files={"photo": next(photos)}),
        )
        post(
            f"{url}/photos/edit", data={"action": "delete", "all": "yes", "q": "/p0/0."}
        )  # make room
        row("Add a photo, then match", add_one_and_match, 0)
        memory = server.peak_bytes
    began = time.perf_counter()
    with Server(folder / "data") as server:
        get(f"{url}/match")
        rows["Restart to that match"] = time.perf_counter() - began, None
    row("CLI evaluate", lambda: command("evaluate", faces), 0)
    row("CLI match", lambda: command("match", faces, folder / "query.png"), 0)
    cells = {
        name: " / ".join(f"{1000 * s:,.0f}" for s in times if s) for name, times in rows.items()
    }
    return cells | {"Server's peak memory": f"{memory / 1e9:.2f} GB"}


def main(counts, news, only):
    columns = []
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(count, Path(folder), news, only))
    print("| Milliseconds, cold / warm |", " | ".join(f"{count:,}" for count in counts), "|")
    print("|---" * (len(counts) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("counts", type=int, nargs="*", default=[40, 400, 4000, 20000])
    parser.add_argument("--news", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="words in the names of rows")
    main(**vars(parser.parse_args()))
