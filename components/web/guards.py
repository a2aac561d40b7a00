"""What every request and answer must satisfy, whoever is asking."""

import re
from collections.abc import Iterable
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, request
from flask.typing import ResponseReturnValue
from werkzeug.middleware.proxy_fix import ProxyFix

from workflows.settings import Settings

MAX_REQUEST_BYTES = 2_000_000
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "x-original-")
_WITH_PORT = re.compile(r"([0-9.]+):[0-9]+|\[(.+)\](?::[0-9]+)?")
# Every ancestor of a frame must be allowed, and Teams shows intranet pages in a frame of its own.
_TEAMS = (
    "https://teams.microsoft.com",
    "https://*.teams.microsoft.com",
    "https://*.cloud.microsoft",
)
# PostgreSQL cannot hold a NUL, and UTF-8 cannot hold half of a surrogate pair.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_DEEPEST_JSON = 100
_TOO_DEEP = f"JSON can be nested at most {_DEEPEST_JSON} deep."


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
        parents = list(filter(None, allowed)) if request.blueprint == "embed" else []
        teams = _TEAMS if parents else ()
        response.headers["Content-Security-Policy"] = " ".join([policy, *teams, *parents])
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
        trusted = bool(peer) and any(ip_address(peer) in net for net in settings.trusted_proxies)  # type: ignore[arg-type]
        if trusted and "HTTP_X_FORWARDED_FOR" in environ:
            _complete_forwarding(environ, settings.public_url)
        environ["bloomwheel.via_proxy"] = trusted
        application = forwarded if trusted else inner
        return application(environ, start_response)

    server.wsgi_app = locate  # type: ignore[method-assign]


def _complete_forwarding(environ: dict[str, Any], public_url: str) -> None:
    """Make IIS's forwarding headers say what other proxies' do.

    It adds a port to the client's address, so that every attempt to sign in seems to come from a
    new one, and it does not say which host the browser asked for.
    """
    client = environ["HTTP_X_FORWARDED_FOR"].rpartition(",")[2].strip()
    if with_port := _WITH_PORT.fullmatch(client):
        environ["HTTP_X_FORWARDED_FOR"] = with_port[1] or with_port[2]
    public, host = urlsplit(public_url), environ.get("HTTP_HOST", "").rpartition(":")[0]
    if public.netloc and host.strip("[]") in _LOOPBACK_NAMES:
        environ.setdefault("HTTP_X_FORWARDED_HOST", public.netloc)
        environ.setdefault("HTTP_X_FORWARDED_PROTO", public.scheme)


def _only_this_machine() -> Response | None:
    """Refuse a request from another machine.

    With no sign-in, a proxy or a rebound name would hand everything to strangers.
    """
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


def _refuse_oddities() -> ResponseReturnValue | None:
    """Refuse a compressed request, and an address or JSON that no route could handle."""
    if _UNSTORABLE.search(request.path):
        return _refusal("There is nothing at that address.", 404)
    if refusal := _refuse_unstorable(list(request.args.lists())):
        return refusal
    if request.content_encoding:
        abort(415, "Send the request uncompressed.")  # Dash would unpack it with no limit
    try:
        return _refuse_unstorable(request.get_json(silent=True))
    except RecursionError:
        return _refusal(_TOO_DEEP, 400)


def refuse_odd_form() -> ResponseReturnValue | None:
    """Refuse a form that could not be stored. Call it once the sender may upload that much."""
    return _refuse_unstorable(list(request.form.lists()))


def _refuse_unstorable(sent: object) -> ResponseReturnValue | None:
    """Return a refusal if any text in `sent` could not be stored, or it is nested too deeply."""
    level = [sent]
    for _ in range(_DEEPEST_JSON):
        inner: list[object] = []
        for value in level:
            if isinstance(value, dict):
                inner += [*value, *value.values()]
            elif isinstance(value, list | tuple):
                inner += value
            elif isinstance(value, str) and (odd := _UNSTORABLE.search(value)):
                return _refusal(f"Text cannot hold the character U+{ord(odd[0]):04X}.", 400)
        if not (level := inner):
            return None
    return _refusal(_TOO_DEEP, 400)


def _refusal(message: str, status: int) -> ResponseReturnValue:
    """Answer without the usual page, which would look the request's text up in the database."""
    if request.path.startswith(("/api/", "/_dash")):
        return {"error": message}, status
    return Response(message, status, mimetype="text/plain")
