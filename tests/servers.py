"""Real servers on the loopback address, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from werkzeug.serving import make_server

ROOT = Path(__file__).parents[1]
BLOOMWHEEL = [sys.executable, "-c", "from cli.main import main; main()"]
SERVE = [*BLOOMWHEEL, "serve", "--port", "{port}"]
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
fetch = build_opener(ProxyHandler({})).open


GUNICORN = [sys.executable, "-m", "gunicorn", "--bind", "127.0.0.1:{port}", "app:server"]


def environment(home, **settings):
    settings = {"home": home, "daily_at": "off", **settings}
    return os.environ | {f"BLOOMWHEEL_{name.upper()}": str(v) for name, v in settings.items()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(home, command=SERVE, ready="/healthz", patience=90, **settings):
    """Yields the server's address and its process."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    arguments = [str(part).replace("{port}", str(port)) for part in command]
    process = subprocess.Popen(arguments, cwd=ROOT, env=environment(home, **settings))
    try:
        deadline = time.monotonic() + patience
        while True:
            try:
                fetch(url + ready, timeout=patience).close()
                break
            except OSError:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        yield url, process
    finally:
        process.terminate()
        process.wait(40)


@contextmanager
def serving_in_thread(application):
    """Serve a WSGI application from this process, and yield its address."""
    server = make_server("127.0.0.1", 0, application, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()


def chromium_path():
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _BROWSERS)), None)


def launch(playwright):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    return playwright.chromium.launch(executable_path=chromium_path(), args=quiet)
