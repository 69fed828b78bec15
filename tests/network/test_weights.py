"""Getting the network's files, from a hub of our own on loopback."""

import io
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import ROOT, SAMPLE, eigenweb, free_port

from eigenweb.network.weights import FILES, SFACE, YUNET

REAL = {file: (ROOT / ".venv/network" / file.name).read_bytes for file in FILES}


@pytest.fixture
def hub(monkeypatch):
    class Hub(BaseHTTPRequestHandler):
        asked, fault = [], None

        def do_GET(self):
            self.asked.append(self.path)
            (file,) = [f for f in FILES if self.path == f"/{f.repository}/resolve/main/{f.name}"]
            data, fault = REAL[file](), self.fault if file == SFACE else None
            self.send_response(403 if fault == "refused" else 200)
            self.send_header("Content-Length", len(data))
            self.end_headers()
            self.wfile.write(
                {"cut": data[:9999], "wrong": data[::-1], "refused": b""}.get(fault, data)
            )

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield Hub
        server.shutdown()


def test_without_the_files_it_offers_them_and_asks_nobody(user, hub):
    page = user.page(f"{SAMPLE}/match", method="network")
    assert all(words in page for words in ("10.7 MB", "Apache 2.0", "MIT", "Download them"))
    assert "download-network" in user.get(f"{SAMPLE}/match", 422, method="network")["error"]
    assert "not on this computer" in user.page(f"{SAMPLE}/start/next")
    assert "needs two files" in user.get("/worksheets/5-what-came-next/preview")["slips"][0]
    assert hub.asked == []


def test_one_press_fetches_them(user, hub, folder):
    assert user.post("/network") == {"missing": []}
    assert sorted(os.listdir(folder / "models")) == [YUNET.name, SFACE.name]  # noqa: PTH208
    assert len(user.get(f"{SAMPLE}/start/next")["network"]) == 50
    user.post("/network")
    assert len(hub.asked) == 2


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("refused", "Forbidden"),
        ("cut", "cut short"),
        ("wrong", "not the published"),
        ("off", "fetched"),
    ],
)
def test_a_failed_download_says_what_to_do_and_leaves_nothing(
    user, hub, folder, monkeypatch, fault, words
):
    hub.fault = fault
    if fault == "off":
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    error = user.post("/network", 400)["error"]
    assert (words in error, "drop them" in error, (folder / "models").exists()) == (1, 1, 0)
    assert words in user.page("/network")


def test_the_files_can_be_brought_under_any_name_and_are_checked(user, folder):
    def send(*contents):
        return [(io.BytesIO(data), f"{n} (1).onnx") for n, data in enumerate(contents)]

    assert "1 (1).onnx" in user.post("/network", 400, files=send(REAL[YUNET](), b"<html>"))["error"]
    assert user.get("/network")["missing"] == [SFACE.name]
    assert user.post("/network", files=send(REAL[SFACE]()))["missing"] == []
    (folder / "models" / YUNET.name).write_bytes(b"spoiled")
    assert user.get("/network")["missing"] == [YUNET.name]


def test_the_command_fetches_them(hub, tmp_path):
    hub.fault = "cut"
    assert eigenweb("download-network", "--data-dir", tmp_path).returncode == 2
    hub.fault = None
    assert eigenweb("download-network", "--data-dir", tmp_path).returncode == 0
    assert (tmp_path / "models" / SFACE.name).stat().st_size == SFACE.size
