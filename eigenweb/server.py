"""The production server: granian, with one worker process that owns the data folder."""

import atexit
import errno
import functools
import multiprocessing
import os
import secrets
import socket
import ssl
import sys
import threading
import time
import webbrowser
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenweb.classroom import network
from eigenweb.errors import BadInputError
from eigenweb.gateway import CONNECTIONS, Gateway
from eigenweb.store.database import Database


@dataclass(frozen=True)
class Options:
    port: int
    data_dir: Path
    browser: bool
    classroom: bool
    host: str | None
    cert: Path | None
    key: Path | None
    plain_http: bool
    public_url: str | None


class _InterruptibleEvent(threading.Event):
    """On Windows, Ctrl-C cannot end a wait that has no timeout."""

    def wait(self, timeout: float | None = None) -> bool:
        while timeout is None and not super().wait(0.2):
            pass
        return super().wait(timeout or 0)


def serve(options: Options) -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces, SSLProtocols
    from granian.log import LogLevels

    host = options.host or ("0.0.0.0" if options.classroom else "127.0.0.1")
    # Trouble with the folder is said here, in a sentence, and not by a crashing worker.
    Database(options.data_dir).close()
    _check_port(host, options.port)
    cert, key = _certificate(options)
    scheme, here = "https" if cert else "http", _nearest(host)
    url = options.public_url or f"{scheme}://{here}:{options.port}"
    greeting, classroom = [f"Eigenweb is at {url}"], None
    if options.classroom:
        hosts = network.addresses() if host == "0.0.0.0" else [host]
        urls = [f"{scheme}://{each}:{options.port}" for each in hosts]
        classroom = (
            secrets.token_urlsafe(24),
            [url] if options.public_url else urls,
            cert != options.cert,
        )
        url += f"/teacher/sign-in?key={classroom[0]}"
        greeting = [f"Students go to {classroom[1][0]}", "Teacher's link (keep it secret):", url]
    greeting += [f"The galleries are kept in {options.data_dir}", "Press Ctrl-C to stop."]

    _raise_file_limit()
    # glibc would keep a heap for every few threads, and hand each freed array back to the system.
    os.environ.update(
        MALLOC_ARENA_MAX="2", MALLOC_TOP_PAD_="33554432", MALLOC_MMAP_THRESHOLD_="33554432"
    )
    server = Granian(
        "eigenweb",
        address=host,
        port=options.port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        websockets=False,
        backpressure=CONNECTIONS,
        workers_kill_timeout=1,  # or Ctrl-C waits for a stalled upload
        log_level=LogLevels.error,
        ssl_cert=cert,
        ssl_key=key,
        ssl_protocol_min=SSLProtocols.tls12,
    )
    server.main_loop_interrupt = _InterruptibleEvent()
    greet = functools.partial(_greet, (here, options.port), greeting, url * options.browser)
    server.on_startup(threading.Thread(target=greet, daemon=True).start)
    loader = functools.partial(_load_app, options.data_dir, classroom)
    server.serve(target_loader=loader, wrap_loader=False)
    Database(options.data_dir).close()  # clears away an upload that was cut short


def _load_app(folder: Path, classroom: tuple[str, list[str], bool] | None) -> Any:
    """Runs in the worker, where numpy is first imported."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    atexit.register(os._exit, 0)  # OpenCV aborts if Python winds down around a job that uses it
    # Requests wait this long for the interpreter each time that heavy work holds it.
    sys.setswitchinterval(0.001)
    from eigenweb.web import Classroom, create_app, site_of

    app = create_app(folder, Classroom(*classroom) if classroom else None)
    site_of(app).warm_up(app)
    return Gateway(app)


def _raise_file_limit() -> None:
    """Each connection is an open file, and macOS starts a program with room for 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(10_240, hard)  # macOS's most
        if soft != resource.RLIM_INFINITY and soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _end_with_parent() -> None:
    """granian's worker would go on serving after its parent was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _check_port(host: str, port: int) -> None:
    """granian would share a taken port without a word."""
    try:
        socket.create_server((host, port)).close()
        # On macOS and Windows, one address and all addresses can be bound side by side.
        with socket.socket() as probe:
            probe.settimeout(0.1)
            if not probe.connect_ex((_nearest(host), port)):
                raise OSError(errno.EADDRINUSE, "in use")
    except OSError as error:
        raise BadInputError(
            f"Port {port} is in use. Stop the program that has it, or choose another with --port."
            if error.errno == errno.EADDRINUSE
            else f"Eigenweb cannot listen on {host}, port {port}. Choose another --port or --host."
        ) from None


def _nearest(host: str) -> str:
    return "127.0.0.1" if host == "0.0.0.0" else host


def _certificate(options: Options) -> tuple[Path | None, Path | None]:
    if not options.classroom or options.plain_http:
        return None, None
    cert, key = options.cert, options.key or options.cert
    if cert is None:
        cert = key = network.own_certificate(options.data_dir)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except OSError:
        raise BadInputError(
            f"{cert} and {key} are not a PEM certificate and its key, without a passphrase."
        ) from None
    return cert, key


def _greet(address: tuple[str, int], lines: list[str], url_to_open: str) -> None:
    while True:
        try:
            socket.create_connection(address, timeout=1).close()
            break
        except OSError:
            time.sleep(0.02)
    print("\n".join(lines), flush=True)
    if url_to_open:
        webbrowser.open(url_to_open)
