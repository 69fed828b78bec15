"""A process is killed at random moments of imports, moves and deletions."""

import multiprocessing
import os
import random
import time

from support import User, people

from eigenweb.web import create_app, site_of

# CRASHES=50 makes it a soak test.
CRASHES = int(os.environ.get("CRASHES", 3))
# Each step of the loop, and the (training, test) counts that it leaves.
AFTER = {"add": (30, 0), "move": (0, 30), "delete": (0, 0)}


def churn(folder, url, pipe):
    user, files = User(create_app(folder)), people(range(1, 7), range(1, 6))
    wait = user.wait
    user.wait = lambda job: pipe.send(("job", job)) or wait(job)
    for gallery in ("training", "test"):
        if user.get(url)[gallery]["count"]:
            user.post(f"{url}/photos/edit", action="delete", all="yes", gallery=gallery)
    while True:
        pipe.send(("done", "delete"))
        user.add(url, files)
        pipe.send(("done", "add"))
        user.post(f"{url}/photos/edit", action="test", all="yes")
        pipe.send(("done", "move"))
        user.post(f"{url}/photos/edit", action="delete", all="yes", gallery="test")


def test_what_was_acknowledged_is_there_and_nothing_is_half_there(folder):
    app, moments = create_app(folder), random.Random(1)
    url = User(app).create()
    site_of(app).lab.close()
    for _ in range(CRASHES):
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=churn, args=(folder, url, theirs), daemon=True)
        process.start()
        assert ours.poll(60)
        time.sleep(moments.uniform(0, 0.3))
        process.kill()
        process.join()
        said = {}
        while ours.poll():
            said.update([ours.recv()])

        app = create_app(folder)
        user, steps = User(app), list(AFTER)
        counts = tuple(user.get(url)[gallery]["count"] for gallery in ("training", "test"))
        under_way = steps[(steps.index(said["done"]) + 1) % len(steps)]
        assert counts in (AFTER[said["done"]], AFTER[under_way])
        if "job" in said and (job := user.get(said["job"]))["state"] != "done":
            assert "stopped before this import finished" in job["error"]
        with site_of(app).lab.db.read() as sql:
            assert sql.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert sql.execute("SELECT count(*) FROM pictures").fetchone() == (400 + sum(counts),)
        assert not (folder / "incoming").exists()
        site_of(app).lab.close()
