"""Runs the WSGI app on granian's ASGI side.

granian's own WSGI side passes a cut request on as if it were whole, waits for a stalled one for
ever, and never says that a client has left. Here each of those is seen.
"""

import asyncio
import io
import sys
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from eigenweb import settings

CONNECTIONS = 2048  # a browser keeps up to six open
_PIECE_BYTES = 500_000

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class Gateway:
    def __init__(self, app: Callable[..., Any]) -> None:
        # Every connection can have a thread, so that stalled ones keep nobody waiting.
        self._app, self._threads = app, ThreadPoolExecutor(CONNECTIONS)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        loop, body = asyncio.get_running_loop(), _Body(receive)
        start: Message = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]], _: object = None) -> None:
            start["status"] = int(status[:3])
            start["headers"] = [(n.encode("latin-1"), v.encode("latin-1")) for n, v in headers]

        pieces = _pieces(lambda: self._app(_environ(scope, body), start_response))
        try:
            piece, has_more = await loop.run_in_executor(self._threads, next, pieces)
            await send(start)
            await send({"type": "http.response.body", "body": piece, "more_body": has_more})
            while has_more and not body.has_left():
                piece, has_more = await loop.run_in_executor(self._threads, next, pieces)
                await send({"type": "http.response.body", "body": piece, "more_body": has_more})
        finally:
            pieces.close()
            body.close()


class _Body(io.RawIOBase):
    """A request's body, for the app's thread to read."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self._loop = receive, asyncio.get_running_loop()
        self._held, self._has_more = io.BytesIO(), True
        self._leaving: Future[None] | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._held.readinto(buffer)) and self._has_more:
            piece = asyncio.run_coroutine_threadsafe(self._next_piece(), self._loop).result()
            self._held = io.BytesIO(piece)
        return count

    def has_left(self) -> bool:
        """Ask this only after reading the body, because it drops what is left of that."""
        if self._leaving is None:
            self._leaving = asyncio.run_coroutine_threadsafe(self._disconnection(), self._loop)
        return self._leaving.done()

    def close(self) -> None:
        if self._leaving:
            self._leaving.cancel()

    async def _next_piece(self) -> bytes:
        piece = bytearray()
        while self._has_more and len(piece) < _PIECE_BYTES:
            async with asyncio.timeout(settings.STALL_SECONDS):
                message = await self._receive()
            if message["type"] == "http.disconnect":
                raise ConnectionResetError
            piece += message["body"]
            self._has_more = message["more_body"]
        return bytes(piece)

    async def _disconnection(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass


def _pieces(respond: Callable[[], Any]) -> Generator[tuple[bytes, bool]]:
    """The response in large pieces, each with whether more follow."""
    response, held = respond(), bytearray()
    try:
        for data in response:
            if len(held) >= _PIECE_BYTES:
                yield bytes(held), True
                held.clear()
            held += data
    finally:
        if hasattr(response, "close"):
            response.close()
    yield bytes(held), False


def _environ(scope: Message, body: _Body) -> dict[str, Any]:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": body,
        "wsgi.errors": sys.stderr,
        "eigenweb.has_left": body.has_left,
    }
    for name, value in scope["headers"]:
        key = name.decode("latin-1").upper().replace("-", "_")
        key = key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else f"HTTP_{key}"
        environ[key] = ",".join(filter(None, [environ.get(key), value.decode("latin-1")]))
    # Otherwise Werkzeug holds the body to its Content-Length, and refuses a shorter one.
    if "HTTP_TRANSFER_ENCODING" in environ:
        environ["wsgi.input_terminated"] = True
    return environ
