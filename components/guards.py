"""Keep other web pages from reading or changing anything through a user's browser."""

from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

MAX_REQUEST_BYTES = 2_000_000


def install(server: Flask) -> None:
    allowed = server.extensions["bloomwheel"].settings.allowed_hosts.lower()
    hosts = {host.strip() for host in allowed.split(",")}
    server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES

    @server.before_request
    def refuse_strangers() -> Response | None:
        if urlsplit(f"//{request.host}").hostname not in hosts:
            message = "Bloomwheel does not serve this name. Add it to BLOOMWHEEL_ALLOWED_HOSTS."
            return Response(message, 400, mimetype="text/plain")
        foreign = request.origin and urlsplit(request.origin).netloc != request.host
        if foreign and request.method == "POST":
            abort(403, "This request came from another site's page.")
        return None

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = "frame-ancestors 'self'"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response
