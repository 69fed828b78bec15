"""Which requests are answered at all, and the headers on every answer."""

import ipaddress
import time
from urllib.parse import quote, urlsplit

from flask import Response, g, request

from eigenweb.errors import ForbiddenError
from eigenweb.web.site import site_of

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-src 'self'; frame-ancestors 'self'"
)
# For a chart or a report: styled from within, and able to do nothing else.
DOCUMENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip")
_SHARE = "Eigenweb has no sign-in, so it answers only this computer; to share it, use --classroom."


def check_sender() -> None:
    g.began = time.time()
    if not request.query_string.isascii():  # Werkzeug would raise wherever it is read
        request.query_string = quote(request.query_string, safe="%&=+").encode()
    classroom = site_of().classroom
    if classroom is None:
        _check_local()
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    origin, fetched_from = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    ours = [request.host, *(urlsplit(url).netloc for url in (classroom.urls if classroom else []))]
    # Scripts send neither header. Over plain HTTP, browsers send only Origin.
    if fetched_from not in (None, "same-origin", "none") or (
        origin is not None and origin.partition("://")[2] not in ours
    ):
        raise ForbiddenError("That form came from another site, so it was refused.")


def add_headers(response: Response) -> Response:
    headers = response.headers
    headers.setdefault("Content-Security-Policy", POLICY)
    # A browser's cache would keep faces after they were deleted.
    headers.setdefault("Cache-Control", "no-store")
    headers["X-Content-Type-Options"] = "nosniff"
    headers["Referrer-Policy"] = "same-origin"
    headers["Cross-Origin-Resource-Policy"] = "same-origin"
    return response


def _check_local() -> None:
    try:
        local = ipaddress.ip_address(
            (request.remote_addr or "").removeprefix("::ffff:")
        ).is_loopback
    except ValueError:
        local = False
    if not local:
        raise ForbiddenError(f"This request came from another address. {_SHARE}")
    host = request.host.lower()
    if host not in _LOCAL_HOSTS and host.rpartition(":")[0] not in _LOCAL_HOSTS:
        raise ForbiddenError(f"This request names a Host other than localhost. {_SHARE}")
    if any(name.lower().startswith(_FORWARDING) for name, _ in request.headers):
        raise ForbiddenError(f"This request was forwarded by a proxy. {_SHARE}")
