"""A class of 100 that does each thing together, on loopback over TLS.

python -m benchmarks.classroom [--wait SECONDS] [WORD ...]

Students start within two seconds, and have six connections each. A wait ends when the result and
all its pictures have arrived. The server starts with a soft limit of 256 open files.
"""

import argparse
import asyncio
import html
import io
import itertools
import json
import random
import re
import ssl
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
from PIL import Image
from scipy.io import savemat
from scipy.spatial.distance import cdist
from urllib3 import encode_multipart_formdata

from benchmarks.serving import JSON, Server, phone_photo
from benchmarks.tables import heading, row
from eigenweb import settings
from eigenweb.intake.sample import read_sample

STUDENTS, PHOTOS_EACH, PEOPLE, LONGEST_SECONDS = 100, 5, 20, 180
SAMPLE = "/collections/sample"
TRUSTING = ssl._create_unverified_context()  # the server's certificate is its own


class Browser:
    """As light as can be, because it shares the cores with the server."""

    def __init__(self, port, number):
        self.port, self.number, self.random = port, number, random.Random(number)
        self.cookie, self.cached, self.idle = "", set(), []
        self.connections = asyncio.Semaphore(6)

    async def send(self, url, body=None, headers=None):
        if isinstance(body, dict):
            body = urlencode(body).encode()
            headers = {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})}
        headers = {
            "Host": "localhost",
            "Cookie": self.cookie,
            "Content-Length": len(body or ""),
            **(headers or {}),
        }
        lines = [
            f"{'GET' if body is None else 'POST'} {url} HTTP/1.1",
            *(f"{n}: {v}" for n, v in headers.items()),
        ]
        async with self.connections:
            self.idle = [each for each in self.idle if not each[0].at_eof()]
            reader, writer = (
                self.idle.pop()
                if self.idle
                else await asyncio.open_connection("127.0.0.1", self.port, ssl=TRUSTING)
            )
            writer.write("\r\n".join([*lines, "", ""]).encode() + (body or b""))
            status, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            answer = dict(line.split(": ", 1) for line in lines)
            data = await reader.readexactly(int(answer.get("content-length", 0)))
            self.idle.append((reader, writer))
        assert status.split()[1] < "400", (url, status, data[-300:])
        self.cookie = answer.get("set-cookie", self.cookie).partition(";")[0]
        return answer, data

    async def visit(self, url):
        """Through any progress bar, and then everything that the page loads."""
        while b'id="cancel"' in (page := (await self.send(url))[1]):
            await asyncio.sleep(0.1)
        links = re.findall(rb'<(?:img|script|link)[^>]*? (?:src|href)="(/[^"]+)"', page)
        await asyncio.gather(*(self.load(html.unescape(each.decode())) for each in set(links)))
        return page.decode()

    async def load(self, link):
        if link not in self.cached and "max-age" in (await self.send(link))[0]["cache-control"]:
            self.cached.add(link)


async def opens_eigenfaces(student):
    await student.visit(f"{SAMPLE}/eigenfaces")


async def opens_evaluate(student):
    await student.visit(f"{SAMPLE}/evaluate")


async def opens_galleries(student):
    await student.visit(SAMPLE)


async def opens_start_here(student):
    await student.visit(f"{SAMPLE}/start")


def step(worksheet, title):
    async def opens_step(student):
        page = await student.visit(f"/worksheets/{worksheet}")
        await student.visit(html.unescape(re.search(f'{title}.*?href="([^"]+)"', page, re.S)[1]))

    return opens_step


async def copies_the_sample(student):
    student.copy = (await student.send(f"{SAMPLE}/copy", {}))[0]["location"]
    await student.visit(student.copy)


async def matches_with_own_recipe(student):
    pick = student.random.choice
    recipe = {
        "method": pick(["eigenfaces", "eigenfaces", "fisherfaces", "robust"]),
        "components": student.random.randint(10, 150),
        "distance": pick(["euclidean", "manhattan", "cosine", "mahalanobis"]),
    }
    await student.visit(f"{student.copy}/match?{urlencode(recipe)}")


def adding(photos):
    async def adds_photos(student):
        theirs = photos[student.number % PEOPLE]
        made = await student.send("/collections", {"name": "Mine"})
        body, kind = encode_multipart_formdata(
            [("files", (f"IMG_{n}.jpg", data)) for n, data in enumerate(theirs)]
        )
        url = f"{made[0]['location']}/photos"
        url = (await student.send(url, body, {"Content-Type": kind}))[0]["location"]
        while "location" not in (answer := (await student.send(url))[0]):
            await asyncio.sleep(0.1)
        assert f"Added {PHOTOS_EACH} photos" in await student.visit(answer["location"])

    return adds_photos


def uploading(kind, is_centred):
    """Results for "Write PCA yourself", which all arrive within ten seconds."""
    X = np.array([np.ravel(photo.image) for photo in read_sample()], float).reshape(40, 10, -1)
    X, T, people = X[:, :5].reshape(200, -1), X[:, 5:].reshape(200, -1), np.arange(200) // 5 + 1
    centre = X.mean(axis=0) * is_centred
    _, singular, axes = np.linalg.svd(X - centre, full_matrices=False)
    forms = {}
    for k in (20, 25, 30, 40):
        weights, tests = ((each - centre) @ axes[:k].T for each in (X, T))
        arrays = {"mean": X.mean(axis=0), "eigenfaces": axes[:k], "weights": weights}
        arrays |= {
            "eigenvalues": singular[:k] ** 2 / 199,
            "predictions": people[cdist(tests, weights).argmin(1)],
        }
        file = io.BytesIO()
        np.savez(file, **arrays) if kind == "npz" else savemat(file, arrays, do_compression=True)
        forms[k] = encode_multipart_formdata([("results", (f"results.{kind}", file.getvalue()))])

    async def uploads(student):
        await asyncio.sleep(student.random.uniform(0, 8))
        student.began, sheet = time.monotonic(), "/worksheets/4-write-pca"
        body, media = forms[int(re.search(rb"components=(\d+)", (await student.send(sheet))[1])[1])]
        headers = {"Content-Type": media, "HX-Request": "true"}
        page = (await student.send(f"{sheet}/steps/4/check", body, headers))[1]
        assert (b"not subtracted" in page, b"Wrong" in page) == (not is_centred,) * 2

    return uploads


def as_the_page_sends_it(data):
    image, file = Image.open(io.BytesIO(data)), io.BytesIO()
    image.thumbnail((settings.STORED_SIDE,) * 2)
    image.save(file, "JPEG", quality=92)
    return file.getvalue()


async def together(students, bystander, act):
    """Each student's wait, the errors, and the longest that the bystander waited for a save."""
    saves = []

    async def timed(student):
        await asyncio.sleep(student.random.uniform(0, 2))
        student.began = time.monotonic()
        await asyncio.wait_for(act(student), LONGEST_SECONDS)
        return time.monotonic() - student.began

    async def keep_saving():
        for count in itertools.count():
            began = time.monotonic()
            await bystander.send(
                "/worksheets/2-how-well", {"step-3": count}, {"HX-Request": "true"}
            )
            saves.append(time.monotonic() - began)
            await asyncio.sleep(0.2)

    saving = asyncio.create_task(keep_saving())
    outcomes = await asyncio.gather(*map(timed, students), return_exceptions=True)
    assert saving.cancel(), saving.exception()
    errors = [each for each in outcomes if isinstance(each, BaseException)]
    return [each for each in outcomes if isinstance(each, float)], errors, max(saves)


async def run(server, acts, wait):
    port = urlsplit(server.url).port
    teacher, *students = (Browser(port, number) for number in range(STUDENTS + 2))
    await teacher.send("/" + server.links[0].split("/", 3)[3])
    group = json.loads((await teacher.send("/classes", {"name": "Load"}, JSON))[1])
    for student in students:
        await student.send("/join", {"code": group["code"], "nickname": f"S{student.number}"})
        await student.visit("/")
    await asyncio.sleep(wait)
    heading("Everyone…", "Median wait", "95% wait", "Longest save", "Errors", "Peak memory")
    for name, act in acts.items():
        waits, errors, save = await together(students[1:], students[0], act)
        times = (f"{each:.1f} s" for each in np.percentile(waits or [np.nan], [50, 95]))
        row(name, *times, f"{save:.2f} s", len(errors), f"{server.peak_bytes / 1e6:.0f} MB")
        print(*map(repr, errors[:2]), end="", file=sys.stderr)


def main(wanted, wait):
    sample, is_adding = read_sample(), any(word in "adds" for word in wanted or ["adds"])
    photos = [
        [phone_photo(sample[n].image, n) for n in range(10 * person, 10 * person + PHOTOS_EACH)]
        for person in range(PEOPLE * is_adding)
    ]
    acts = {
        "opens Eigenfaces": opens_eigenfaces,
        "opens Evaluate": opens_evaluate,
        "opens Galleries": opens_galleries,
        "opens Start here": opens_start_here,
        "opens a worksheet step: a score": step("2-how-well", "Another split"),
        "opens a worksheet step: a curve": step("2-how-well", "Fewer photos"),
        "opens a worksheet step: Compare": step("3-when-it-fails", "Move the head"),
        "uploads right results, as .npz": uploading("npz", True),
        "uploads right results, as .mat": uploading("mat", True),
        "uploads results with no mean, as .npz": uploading("npz", False),
        "uploads results with no mean, as .mat": uploading("mat", False),
        "copies the sample, and sees the copy": copies_the_sample,
        "then matches with a recipe of their own": matches_with_own_recipe,
        "adds five 12 MP photos, which the page reduces": adding(
            [list(map(as_the_page_sends_it, each)) for each in photos]
        ),
        "adds five 12 MP photos, with no JavaScript": adding(photos),
    }
    acts = {name: act for name, act in acts.items() if any(w in name for w in wanted or [""])}
    flags = "--classroom", "--host", "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder, Server(folder, *flags, open_files=256) as server:
        asyncio.run(run(server, acts, wait))
        time.sleep(25 * (not wanted))
        size = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
        print(f"\nAfterwards: {server.held_bytes / 1e6:.0f} MB held, {size / 1e6:.0f} MB on disk.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("wanted", nargs="*", help="words in the names of rows")
    parser.add_argument("--wait", type=int, default=120, help="from joining to the start")
    main(**vars(parser.parse_args()))
