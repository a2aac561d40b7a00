"""Serve the app and its worker: with gunicorn, or on Windows with waitress."""

import socket
import sys
from importlib.util import find_spec

from flask import Flask

from components.application import server_for_process
from models.errors import BloomwheelError
from workflows.schedule.supervisor import start_beside_server

LOOPBACK = "127.0.0.1"
WORKERS, THREADS = 2, 4


def serve_app(port: int, shared: str | None) -> None:
    """Serve the app to one user on this machine, unless `shared` on an address, with sign-in."""
    host = shared or LOOPBACK
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise BloomwheelError(
            f"Port {port} of {host} is in use or not allowed. Choose another with --port."
        ) from error
    server = server_for_process(single_user=shared is None)
    prefix = server.extensions["bloomwheel"].settings.url_prefix
    print(f"Bloomwheel is at http://{host}:{port}{prefix}/ (Ctrl+C stops it)", file=sys.stderr)
    start_beside_server()
    if not find_spec("fcntl"):  # which gunicorn needs
        serve_with_waitress(server, host, port)
    else:
        serve_with_gunicorn(server, host, port)


def serve_with_waitress(server: Flask, host: str, port: int) -> None:
    from waitress import serve

    # Forwarding headers are left in, since the app itself decides which proxies to trust.
    serve(
        server, host=host, port=port, threads=WORKERS * THREADS, clear_untrusted_proxy_headers=False
    )


def serve_with_gunicorn(server: Flask, host: str, port: int) -> None:
    from gunicorn.app.base import BaseApplication

    options = {
        "bind": f"{host}:{port}",
        "workers": WORKERS,
        "threads": THREADS,
        "loglevel": "warning",
        "control_socket_disable": True,
        "graceful_timeout": 3,
    }

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return server

    Application().run()
