"""Serve the app on the loopback address."""

import socket
import sys

from flask import Flask

from components.application import create_server
from models.errors import BloomwheelError
from workflows.schedule.supervisor import start_beside_server

HOST = "127.0.0.1"
WORKERS, THREADS = 2, 4


def serve_on_loopback(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise BloomwheelError(
            f"Port {port} is in use or not allowed. Choose another with --port."
        ) from error
    server = create_server(single_user=True)
    prefix = server.extensions["bloomwheel"].settings.url_prefix
    print(f"Bloomwheel is at http://{HOST}:{port}{prefix}/ (Ctrl+C stops it)", file=sys.stderr)
    start_beside_server()
    if sys.platform == "win32":
        serve_with_waitress(server, port)
    else:
        serve_with_gunicorn(server, port)


def serve_with_waitress(server: Flask, port: int) -> None:
    from waitress import serve

    # Forwarding headers are left in, so that the app can refuse what came through a proxy.
    serve(
        server, host=HOST, port=port, threads=WORKERS * THREADS, clear_untrusted_proxy_headers=False
    )


def serve_with_gunicorn(server: Flask, port: int) -> None:
    from gunicorn.app.base import BaseApplication

    options = {
        "bind": f"{HOST}:{port}",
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
