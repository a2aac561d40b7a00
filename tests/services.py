"""PostgreSQL, Redis and nginx, started on the loopback address for the tests that need them."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
import trustme

from tests.servers import ROOT, free_port

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def require(found, what):
    """In CI a missing program is a failure, so that nothing is skipped there."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Skipped: this test needs {what}.")
    return found


def program(name):
    places = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))), "/usr/sbin"]
    return require(shutil.which(name) or shutil.which(name, path=os.pathsep.join(places)), name)


@contextmanager
def listening(command, port, **options):
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    try:
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() or True)
        yield process
    finally:
        process.send_signal(2)
        process.wait(30)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if found := condition():
                return found
        except OSError:
            pass
        time.sleep(0.02)
    raise TimeoutError


@contextmanager
def postgresql():
    """Yields a function that makes a new database and returns its URL."""
    import psycopg

    initdb, port, numbers = program("initdb"), free_port(), count()
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        options = {"cwd": folder, "stderr": subprocess.DEVNULL} | (
            {"user": "postgres"} if IS_ROOT else {}
        )
        if IS_ROOT:
            shutil.chown(folder, "postgres")
        making = [initdb, "-D", folder, "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(making, check=True, stdout=subprocess.DEVNULL, **options)
        server = [
            program("postgres"),
            "-D",
            folder,
            "-p",
            port,
            "-h",
            "127.0.0.1",
            "-k",
            folder,
            "-F",
        ]
        url = f"postgresql://tests@127.0.0.1:{port}"

        def new_database():
            name = f"home{next(numbers)}"
            with psycopg.connect(f"{url}/postgres", autocommit=True) as db:
                db.execute(f"CREATE DATABASE {name}")
            return f"{url}/{name}"

        with listening(server, port, **options):
            ready = [program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
            wait_for(lambda: subprocess.run(ready).returncode == 0)
            yield new_database


@contextmanager
def redis():
    """Yields a function that empties the server and returns its URL."""
    from redis import Redis

    port = free_port()
    url = f"redis://127.0.0.1:{port}/0"
    with listening(
        [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""], port
    ):
        yield lambda: Redis.from_url(url).flushall() and url


@contextmanager
def nginx(folder, http_block):
    """`http_block` listens on 127.0.0.1:PORT. Yields the address."""
    port = free_port()
    scratch = "".join(
        f"{kind}_temp_path {folder};"
        for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    )
    file = folder / "nginx.conf"
    file.write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; error_log {folder}/error.log;"
        f"events {{}} http {{ access_log off; {scratch} "
        f"{http_block.replace('PORT', str(port))} }}"
    )
    with listening([program("nginx"), "-e", folder / "error.log", "-c", file], port):
        yield f"http://127.0.0.1:{port}"


def documented_proxy(upstreams, folder, heading="nginx"):
    """Return the nginx recipe under a heading of the manual, with its addresses replaced."""
    section = (ROOT / "docs/deployment.md").read_text("utf-8").split(f"# {heading}\n")[1]
    text = section.split("```nginx")[1].split("```")[0]
    servers = "".join(f"server {url.removeprefix('http://')};" for url in upstreams)
    text = re.sub(r"(upstream bloomwheel \{).*?\}", rf"\1 {servers} }}", text, flags=re.DOTALL)
    text = text.replace("/var/log/nginx", str(folder)).replace("/etc/ssl", str(folder))
    certificate = trustme.CA().issue_cert("127.0.0.1", "localhost")
    certificate.cert_chain_pems[0].write_to_path(folder / "bloomwheel.pem")
    certificate.private_key_pem.write_to_path(folder / "bloomwheel.key")
    return text.replace("listen 443", "listen 127.0.0.1:PORT")
