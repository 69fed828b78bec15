import asyncio
import json
import os
import signal
import socket
import ssl
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import ifaddr
import pytest
from support import JSON, SAMPLE, Server, User, eigenweb, free_port

from eigenweb import settings
from eigenweb.classroom import network
from eigenweb.gateway import Gateway
from eigenweb.housekeeping import open_lab
from eigenweb.web import site_of

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals or permissions")


def refusal(*words):
    run = eigenweb("--no-browser", *words)
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1), run.stderr
    return run.stderr


def test_a_fresh_folder_serves_the_sample_and_refuses_a_second_server(tmp_path):
    with Server(tmp_path / "new") as server:
        request = Request(f"{server.url}/collections/sample/evaluate", headers=JSON)
        with build_opener(ProxyHandler({})).open(request) as answer:
            assert json.load(answer)["correct"] == 177
        assert "is in use" in refusal("--port", server.port, "--data-dir", tmp_path / "other")
        assert "Another Eigenweb" in refusal("--port", free_port(), "--data-dir", server.folder)


@posix_only
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_no_process_outlives_the_server_even_with_a_stalled_upload(folder, how):
    server = Server(folder, start_new_session=True, stderr=-2)
    with socket.create_connection(("127.0.0.1", server.port)) as stalled:
        stalled.sendall(
            b"POST /collections/sample/match HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n"
            b"Content-Type: multipart/form-data; boundary=x\r\n\r\n--x"
        )
        time.sleep(0.2)
        if how == "ctrl-c":
            os.killpg(server.process.pid, signal.SIGINT)
        else:
            server.process.kill()
        # The pipe closes only when every process that inherited it has ended.
        output, _ = server.process.communicate(timeout=20)
    assert "Traceback" not in output
    assert how == "kill" or server.process.returncode == 0
    open_lab(folder).close()


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "cannot be written" in refusal("--data-dir", tmp_path / "file/data")


def test_a_classroom_keeps_its_certificate_or_takes_the_schools(folder, tmp_path):
    def certificate(data, *flags):
        with Server(data, "--classroom", "--host", "127.0.0.1", *flags) as server:
            return ssl.get_server_certificate(("127.0.0.1", server.port))

    first = certificate(folder)
    assert certificate(folder) == first
    assert certificate(tmp_path / "other", "--cert", str(folder / "classroom.pem")) == first
    flags = ["--classroom", "--host", "127.0.0.1", "--port", free_port(), "--data-dir", folder]
    assert "not a PEM certificate" in refusal(*flags, "--cert", folder / "eigenweb.db")


def cut_short(server, path, kind, body, chunked=False):
    """A connection on which the end of a request has not been sent."""
    length = "Transfer-Encoding: chunked" if chunked else f"Content-Length: {len(body) + 9}"
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\n{length}\r\n\r\n"
    connection = socket.create_connection(("127.0.0.1", server.port))
    connection.sendall((head + (f"{len(body):x}\r\n{body}\r\n" if chunked else body)).encode())
    return connection


def fetched(server, path):
    with build_opener(ProxyHandler({})).open(Request(server.url + path, headers=JSON)) as answer:
        return json.load(answer)


@posix_only
def test_cut_and_stalled_requests_change_nothing_and_stop_nobody(folder):
    import resource

    def as_on_a_mac():
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
        )

    form = "/worksheets/2-how-well", "application/x-www-form-urlencoded", "step-3=Half an ans"
    with Server(folder, preexec_fn=as_on_a_mac) as server, ExitStack() as stalled:
        for _ in range(300):
            stalled.enter_context(cut_short(server, *form))
        for chunked in (False, True):
            with cut_short(server, *form, chunked) as connection:
                time.sleep(0.2)
                connection.shutdown(socket.SHUT_WR)
                assert not connection.recv(99).startswith((b"HTTP/1.1 2", b"HTTP/1.1 3"))
        time.sleep(0.3)
        assert fetched(server, form[0])["answered"] == 0


def through_the_gateway(app, path, messages, method="GET", headers=()):
    """The status. The client says its `messages`, each after a pause, and then nothing more."""
    scope = {"method": method, "path": path.partition("?")[0], "http_version": "1.1"}
    scope |= {"query_string": path.partition("?")[2].encode(), "scheme": "http"}
    scope |= {"server": ("127.0.0.1", 80), "client": ("127.0.0.1", 1)}
    scope["headers"] = [(b"host", b"localhost"), (b"accept", b"application/json"), *headers]
    sent = []

    async def receive():
        await asyncio.sleep(0.1 if messages else 60)
        return messages.pop(0)

    async def send(message):
        sent.append(message)

    asyncio.run(Gateway(app)(scope, receive, send))
    return sent[0]["status"]


def test_a_stalled_upload_is_given_up(app, monkeypatch):
    monkeypatch.setattr(settings, "STALL_SECONDS", 0.2)
    headers = [(b"content-length", b"99"), (b"content-type", b"application/x-www-form-urlencoded")]
    assert through_the_gateway(app, "/collections", [], "POST", headers) == 400


def test_work_ends_when_its_client_has_left(app):
    endless = f"{SAMPLE}/evaluate?method=robust&split=leave-one-out&strangers=1"
    assert through_the_gateway(app, endless, [{"type": "http.disconnect"}]) == 409
    jobs = site_of(app).lab.jobs
    assert all(job.cancelled for job in jobs.find(lambda _: True))


def test_temporary_files_are_in_the_data_folder_and_go_at_the_next_start(start, folder):
    User(start()).get("/")
    left = Path(tempfile.mkdtemp())
    assert folder in left.parents
    User(start()).get("/")
    assert not left.exists()


def test_a_real_adapter_comes_before_a_virtual_one(monkeypatch):
    names = ["VirtualBox Host-Only Ethernet Adapter", "VMware Virtual Ethernet Adapter", "Wi-Fi 6"]
    adapters = [
        ifaddr.Adapter(name, name, [ifaddr.IP(f"192.168.{n}.1", 24, name)])
        for n, name in enumerate(names)
    ]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert network.addresses()[0] == "192.168.2.1"
