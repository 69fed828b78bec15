"""Every page, import, export and command, cold and warm, as a collection grows.

python -m benchmarks.pages [PHOTOS ...]
"""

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

LIVE = {"HX-Request": "true", "HX-Target": "result"}


def write_faces(path, count):
    """Ten photos a person. Past the sample's 40, a person is one of those, warped and mirrored."""
    sample = read_sample()
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(count):
            image, person = sample[number % 400].image, number // 10
            if number >= 400:
                warp = np.random.default_rng(person).normal(0, [0.07, 0.07, 3] * 2)
                warp += [1, 0, -46 * warp[0] - 56 * warp[1], 0, 1, -46 * warp[3] - 56 * warp[4]]
                image = image.transform(
                    image.size, Image.AFFINE, warp, Image.BILINEAR, fillcolor=60
                )
                image = image.transpose(Image.FLIP_LEFT_RIGHT) if number // 400 % 2 else image
            file = io.BytesIO()
            image.save(file, "PPM")
            gallery = "test" if number % 10 == 9 else "train"
            archive.writestr(f"{gallery}/p{person}/{number % 10}.pgm", file.getvalue())


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def measure(count, folder):
    """By row: the seconds of the first run, and of the best of the later ones."""
    rows, browser, faces = {}, requests.Session(), folder / "faces.zip"
    browser.trust_env = False
    write_faces(faces, count)
    photos = iter([phone_photo(read_sample()[5].image, seed) for seed in range(4)])
    crops = iter(read_sample()[-4:])

    def row(name, work, again=3):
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
        add("new/1.png", next(crops).picture.stored())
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
                for method in list(METHODS)[1:]:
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
    (folder / "query.png").write_bytes(read_sample()[5].picture.stored())
    row("CLI evaluate", lambda: command("evaluate", faces), 0)
    row("CLI match", lambda: command("match", faces, folder / "query.png"), 0)
    cells = {
        name: " / ".join(f"{1000 * s:,.0f}" for s in times if s) for name, times in rows.items()
    }
    return cells | {"Server's peak memory": f"{memory / 1e9:.2f} GB"}


def main(counts):
    columns = []
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(count, Path(folder)))
    print("| Milliseconds, cold / warm |", " | ".join(f"{count:,}" for count in counts), "|")
    print("|---" * (len(counts) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [40, 400, 4000, 20000])
