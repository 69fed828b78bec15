import json
import os
import signal
import socket
import ssl
import time
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from support import JSON, Server, eigenweb, free_port

from eigenweb.housekeeping import open_lab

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
