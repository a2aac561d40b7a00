"""What every request and answer must satisfy, whoever is asking."""

from collections.abc import Iterable
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, request
from werkzeug.middleware.proxy_fix import ProxyFix

from workflows.settings import Settings

MAX_REQUEST_BYTES = 2_000_000
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "x-original-")


def install(server: Flask, settings: Settings) -> None:
    server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    _locate_requests(server, settings)
    if server.config["SINGLE_USER"]:
        server.before_request(_only_this_machine)
    server.before_request(_refuse_oddities)


def send_headers(server: Flask, settings: Settings, script_hashes: Iterable[str]) -> None:
    policy = (
        f"default-src 'none'; script-src 'self' {' '.join(script_hashes)}; "
        # plotly sets styles inline.
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
    )

    @server.after_request
    def add_headers(response: Response) -> Response:
        allowed = (*settings.frame_parents, g.get("frame_parent", ""))
        parents = filter(None, allowed) if request.blueprint == "embed" else ()
        response.headers["Content-Security-Policy"] = " ".join([policy, *parents])
        response.headers["X-Content-Type-Options"] = "nosniff"
        # An embed's address holds its key, so no address is ever passed on.
        response.headers["Referrer-Policy"] = "strict-origin"
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def _locate_requests(server: Flask, settings: Settings) -> None:
    """Believe forwarding headers only from trusted proxies, and serve under the URL prefix."""
    inner, prefix = server.wsgi_app, settings.url_prefix
    forwarded = ProxyFix(inner, x_for=1, x_proto=1, x_host=1)

    def locate(environ: dict[str, Any], start_response: Any) -> Any:
        path = environ["PATH_INFO"]
        # A proxy may pass the prefix on or strip it.
        if prefix and f"{path}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = path.removeprefix(prefix) or "/"
        environ["SCRIPT_NAME"] = prefix
        peer = environ.get("REMOTE_ADDR")
        trusted = bool(peer) and any(ip_address(peer) in each for each in settings.trusted_proxies)  # type: ignore[arg-type]
        environ["bloomwheel.via_proxy"] = trusted
        application = forwarded if trusted else inner
        return application(environ, start_response)

    server.wsgi_app = locate  # type: ignore[method-assign]


def _only_this_machine() -> Response | None:
    """With no sign-in, a proxy or a rebound name would hand everything to strangers."""
    proxied = any(name.lower().startswith(_PROXY_HEADERS) for name, _ in request.headers)
    # nginx adds no header by default, but it does speak HTTP/1.0, which no browser does.
    proxied |= request.environ["SERVER_PROTOCOL"] == "HTTP/1.0"
    if proxied or urlsplit(f"//{request.host}").hostname not in _LOOPBACK_NAMES:
        message = (
            "`bloomwheel serve` has no sign-in, so it answers only a browser on its own machine. "
            "To share Bloomwheel, serve it with `gunicorn app:server`: see docs/deployment.md."
        )
        return Response(message, 403, mimetype="text/plain")
    return None


def _refuse_oddities() -> None:
    if request.content_encoding:
        abort(415, "Send the request uncompressed.")  # Dash would unpack it with no limit
    if "\0" in request.path:
        abort(404)
