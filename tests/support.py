"""Photos to test with, and users who bring them."""

import functools
import io
import re
import socket
import struct
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

from eigenweb.intake.sample import read_sample

ROOT = Path(__file__).parents[1]
JSON = {"Accept": "application/json"}
SAMPLE = "/collections/sample"


@functools.cache
def _sample():
    return {photo.name: photo.image for photo in read_sample()}


def orl(person, number):
    return _sample()[f"s{person}/{number}.pgm"]


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def png(person, number):
    return encoded(orl(person, number))


def people(persons=(1, 2, 3), numbers=(1, 2, 3), under=""):
    return {f"{under}s{p}/{n}.png": png(p, n) for p in persons for n in numbers}


def scene(*faces, size=(640, 480), **options):
    """An ordinary photo: sample faces, enlarged, on a grainy wall."""
    grain = np.random.default_rng(faces).normal(70, 3, size[::-1])
    image = Image.fromarray(grain.astype(np.uint8))
    for place, face in enumerate(faces):
        image.paste(orl(*face).resize((184, 224)), (70 + 270 * place, 130))
    return encoded(image.convert("RGB"), "JPEG", quality=92, **options)


def noise(seed=0, size=(92, 112)):
    return encoded(Image.fromarray(np.random.default_rng(seed).integers(0, 256, size[::-1], "u1")))


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def matlab_string(name):
    """The variable that MATLAB saves for a string: a handle to an object. It follows any others."""

    def element(kind, data):
        return struct.pack("<2I", kind, len(data)) + data + bytes(-len(data) % 8)

    def words(kind, *values):
        return element(kind, struct.pack(f"<{len(values)}I", *values))

    handle = (
        words(6, 13, 0) + words(5, 6, 1) + element(1, b"") + words(6, 0xDD000000, 2, 1, 1, 1, 1)
    )
    texts = b"".join(element(1, text.encode()) for text in (name, "MCOS", "string"))
    return element(14, words(6, 17, 0) + texts + element(14, handle))


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def bytes_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return b"".join(path.read_bytes() for path in files)


def slices(data, length=48):
    """Pieces from all along a file, varied enough not to turn up by chance."""
    pieces = (data[at : at + length] for at in range(700, len(data) - length, 401))
    return [piece for piece in pieces if len(set(piece)) > 16]


class User:
    """A script that talks JSON, and can also look at pages."""

    def __init__(self, app):
        self.client = app.test_client()

    def get(self, url, status=200, **query):
        response = self.client.get(url, query_string=query or None, headers=JSON)
        assert response.status_code == status, response.text[:300]
        return response.json if response.is_json else response.data

    def post(self, url, status=None, **form):
        response = self.client.post(url, data=form, headers=JSON)
        assert response.status_code == status if status else response.status_code < 300, (
            response.text
        )
        return response.json

    def page(self, url, status=200, **query):
        while True:
            response = self.client.get(url, query_string=query or None)
            assert response.status_code == status, response.text[-600:]
            if 'id="cancel"' not in response.text:
                return response.text

    def create(self, files=None, name="Mine", **form):
        url = f"/collections/{self.post('/collections', name=name)['id']}"
        if files:
            assert self.add(url, files, **form)["state"] == "done"
        return url

    def add(self, url, files, **form):
        parts = [(io.BytesIO(data), name) for name, data in files.items()]
        return self.wait(self.post(f"{url}/photos", 202, files=parts, **form)["job"])

    def wait(self, job):
        while (status := self.get(job))["state"] == "running":
            time.sleep(0.01)
        return status | {"job": job}

    def match(self, url, data, status=200, name="query.png", **query):
        photo = {"photo": (io.BytesIO(data), name)}
        response = self.client.post(f"{url}/match", query_string=query, data=photo, headers=JSON)
        assert response.status_code == status, response.text
        return response.json

    def photos(self, url, gallery="training", **query):
        groups = self.get(url, gallery=gallery, **query)["groups"]
        return [
            photo | {"person": group["person"]} for group in groups for photo in group["photos"]
        ]

    def layout(self, url):
        return {
            (gallery, photo["person"], photo["name"])
            for gallery in ("training", "test")
            for photo in self.photos(url, gallery)
        }


def eigenweb(*words, **options):
    command = [sys.executable, str(ROOT / "app.py"), *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """The real server, on loopback."""

    def __init__(self, folder, *flags, **options):
        self.folder, self.port = folder, free_port()
        words = ["--no-browser", "--port", str(self.port), "--data-dir", str(folder), *flags]
        self.process = subprocess.Popen(
            [sys.executable, str(ROOT / "app.py"), *words],
            stdout=subprocess.PIPE,
            text=True,
            **options,
        )
        greeting = ""
        while "Ctrl-C" not in greeting:
            line = self.process.stdout.readline()
            assert line, f"The server did not start: {greeting}"
            greeting += line
        self.url, *rest = re.findall(r"https?://\S+", greeting)
        self.teacher_link = next(iter(rest), None)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=20)
