"""What Windows does differently, brought about here."""

import mimetypes
import re
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request

import psutil
import pytest

from components.application import create_server
from tests.servers import BLOOMWHEEL, ROOT, environment, fetch, serving
from tests.services import wait_for

WITHOUT_UNIX = [
    sys.executable,
    "-c",
    "import sys; sys.modules.update(dict.fromkeys('gunicorn fcntl grp'.split()));"
    "import workflows.schedule.worker; from cli.main import main; main()",
    *["serve", "--port", "{port}"],
]


def test_one_command_serves_behind_a_proxy_with_a_worker_that_reads_no_input(home):
    proxied = {"X-Forwarded-For": "192.0.2.1", "X-User": "operator"}
    settings = {"trusted_proxies": "127.0.0.1", "sso_header": "X-User", "sso_role": "viewer"}
    settings["sso_secret"] = proxied["X-Bloomwheel-Secret"] = "s" * 32
    with serving(home.settings.home, [*WITHOUT_UNIX, "--shared", "127.0.0.1"], **settings) as (
        url,
        server,
    ):
        wait_for(lambda: b'"worker":"ok"' in fetch(f"{url}/healthz").read())
        with pytest.raises(HTTPError, match="401"):
            fetch(f"{url}/api/sites")
        answer = fetch(Request(f"{url}/sites/lake/settings", headers=proxied))
        assert (answer.headers["Server"], answer.url) == ("waitress", f"{url}/sites/lake/settings")
        (worker,) = psutil.Process(server.pid).children()
        if sys.platform == "linux":
            assert Path(f"/proc/{worker.pid}/fd/0").resolve() == Path("/dev/null")
        server.kill()
        wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_waitress_leaves_forwarding_headers_for_the_app_to_judge(home):
    with serving(home.settings.home, WITHOUT_UNIX, run_worker="false") as (url, _):
        assert fetch(f"{url}/api/sites/lake/forecast").status == 200
        with pytest.raises(HTTPError, match="403"):
            fetch(Request(url, headers={"X-Forwarded-For": "192.0.2.1"}))


def test_scripts_are_served_as_scripts_whatever_the_registry_says(home):
    mimetypes.add_type("text/plain", ".js")
    client = create_server(home.settings, single_user=True).test_client()
    scripts = re.findall(r'<script src="([^"]*)"', client.get("/sites/lake/explain").text)
    assert len(scripts) > 5
    assert {client.get(each).mimetype for each in scripts} <= {
        "text/javascript",
        "application/javascript",
    }


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "lab.csv").write_text("date,남조류 (cells/mL)\n2020-06-01,12\n", "utf-8")
    done = subprocess.run(
        [*BLOOMWHEEL, "read", tmp_path / "lab.csv"],
        cwd=ROOT,
        env=environment(tmp_path) | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "남조류" in done.stdout.decode("utf-8")
