"""A class of 100 for five minutes, on loopback over TLS.

python -m benchmarks.classroom [SECONDS]
"""

import locust  # first, because it patches sockets  # isort: skip

import html
import itertools
import random
import re
import sys
import tempfile
import time
import warnings

import gevent
import requests
from locust.env import Environment
from locust.stats import StatsEntry
from urllib3 import encode_multipart_formdata

from benchmarks.serving import JSON, Server, phone_photo
from eigenweb.intake.sample import read_sample

STUDENTS, PHOTOS_EACH, PEOPLE = 100, 5, 20
SAMPLE = "/collections/sample"
LIVE = {"HX-Request": "true", "HX-Target": "result"}


class Student(locust.FastHttpUser):
    insecure = True
    numbers = itertools.count()

    def on_start(self):
        self.number = next(self.numbers)
        self.random, self.cached = random.Random(self.number), set()
        self.adds_at = time.monotonic() + self.random.uniform(0, 0.8 * self.seconds)
        form = {"code": self.group["code"], "nickname": f"Student {self.number}"}
        self.client.post("/join", form, name="join", headers=dict(JSON))

    def visit(self, url, name, headers=None):
        """Load a page as a browser does: through any progress bar, then its pictures."""
        began = time.monotonic()
        while 'id="cancel"' in (
            text := self.client.get(url, name="poll", headers=dict(headers or {})).text
        ):
            pass
        self.environment.stats.log_request("page", name, 1000 * (time.monotonic() - began), 0)
        for link in re.findall(r'<(?:img|script)[^>]* src="(/[^"]+)"', text):
            if link not in self.cached:
                kind = "chart" if "chart=" in link else "picture"
                answer = self.client.get(html.unescape(link), name=kind)
                if "max-age" in answer.headers.get("Cache-Control", ""):
                    self.cached.add(link)
        return text

    def send(self, url, name, fields, headers):
        body, kind = encode_multipart_formdata(fields)
        return self.client.post(url, body, name=name, headers=headers | {"Content-Type": kind})

    def collection(self):
        """The class collection, once it has some photos; and the sample just as often."""
        shared = len(self.added) > 2 and self.random.random() < 0.5
        return f"/collections/{self.group['collection']}" if shared else SAMPLE

    @locust.task(4)
    def page(self):
        page = self.random.choice(["", "/eigenfaces", "/reconstruct", "/match"])
        self.visit(self.collection() + page, "pages")

    @locust.task(5)
    def slider(self):
        page = self.random.choice(["reconstruct?k", "match?components"])
        photo = self.random.randint(1, 400)
        url = f"{SAMPLE}/{page}={self.random.randint(1, 199)}&photo={photo}"
        self.visit(url, "sliders", LIVE)

    @locust.task(2)
    def match_a_test_photo(self):
        photo = self.random.randint(1, 400)
        self.visit(f"{SAMPLE}/match?photo={photo}", "match")
        self.visit(f"{SAMPLE}/match/methods?photo={photo}", "match", {"HX-Request": "true"})

    @locust.task(1)
    def match_an_upload(self):
        photo = ("me.png", self.random.choice(self.crops))
        answer = self.send(f"{SAMPLE}/match", "upload a query", [("photo", photo)], LIVE)
        self.visit(answer.headers["HX-Redirect"], "match")

    @locust.task(2)
    def evaluate(self):
        split = self.random.choice(["galleries", "first:3", "odd-even"])
        count = self.random.choice([10, 20, 30, 50, 100])
        self.visit(f"{SAMPLE}/evaluate?components={count}&split={split}", "evaluate")

    @locust.task(2)
    def answer(self):
        form = {"step-2": str(self.random.randint(160, 180))}
        self.client.post("/worksheets/2-how-well", form, name="answer", headers=dict(LIVE))

    def wait_time(self):
        if time.monotonic() > self.adds_at:
            self.adds_at = float("inf")
            self.add_photos()
        return self.random.uniform(1, 3)

    def add_photos(self):
        url = f"/collections/{self.group['collection']}"
        theirs = self.photos[self.number % PEOPLE]
        fields = [("files", (f"IMG_{n}.jpg", data)) for n, data in enumerate(theirs)]
        job = self.send(f"{url}/photos", "upload five", [*fields, ("consent", "yes")], JSON).json()
        while (status := self.client.get(job["job"], name="poll", headers=dict(JSON)).json())[
            "state"
        ] == "running":
            gevent.sleep(0.2)
        self.added.append(status["added"])
        answer = self.send(
            f"{url}/match", "upload a query", [("photo", ("me.jpg", theirs[0]))], LIVE
        )
        self.visit(answer.headers["HX-Redirect"], "match")


def main(seconds):
    warnings.filterwarnings("ignore", "Unverified HTTPS")
    sample = read_sample()
    Student.seconds, Student.added = seconds, []
    Student.crops = [photo.picture.stored() for photo in sample[5::10]]
    Student.photos = [
        [phone_photo(sample[10 * person + n].image, 10 * person + n) for n in range(PHOTOS_EACH)]
        for person in range(PEOPLE)
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, "--classroom", "--host", "127.0.0.1") as server,
    ):
        teacher = requests.Session()
        teacher.trust_env, teacher.verify = False, False
        teacher.headers.update(JSON)
        teacher.get(server.links[0])
        Student.group = teacher.post(f"{server.url}/classes", {"name": "Load"}).json()
        environment = Environment(user_classes=[Student], host=server.url, stop_timeout=20)
        runner = environment.create_local_runner()
        runner.start(STUDENTS, spawn_rate=10)
        gevent.sleep(seconds)
        runner.quit()
        kept = teacher.get(f"{server.url}/collections/{Student.group['collection']}").json()

    stats = environment.stats
    pages = StatsEntry(stats, "all pages and matches", "")
    rows = [entry for entry in stats.entries.values() if entry.name != "poll"]
    for entry in rows:
        if entry.method == "page" or entry.name == "upload a query":
            pages.extend(entry)
    print("| Request | Count | Median | 95% |\n|---|---|---|---|")
    for entry in [*sorted(rows, key=lambda each: each.name), pages]:
        median, slow = (entry.get_response_time_percentile(share) for share in (0.5, 0.95))
        print(f"| {entry.name} | {entry.num_requests:,} | {median} ms | {slow} ms |")
    print(f"Errors: {stats.total.num_failures + len(runner.exceptions)}")
    print(
        *(each.to_name() for each in stats.errors.values()), *runner.exceptions.values(), sep="\n"
    )
    print(f"Photos kept: {kept['training']['count']} of {STUDENTS * PHOTOS_EACH}")
    print(f"Peak memory: {server.peak_bytes / 1e6:,.0f} MB")


if __name__ == "__main__":
    main(min(600, int(sys.argv[1])) if sys.argv[1:] else 300)
