import io
import os
import signal

import pytest

from components.application import create_server
from models.errors import OUT_OF_MEMORY
from tests.forms import Form
from workflows import jobs
from workflows.data.files import file_preview, large_files
from workflows.data.inventory import inventory_of
from workflows.schedule import job_runner
from workflows.sites import create_site

DATA = "/sites/pond/data"


@pytest.fixture
def client(empty_home, monkeypatch):
    monkeypatch.setattr(file_preview, "LARGE_BYTES", 10)
    create_site(empty_home, "pond")
    client = create_server(empty_home.settings, single_user=True).test_client()
    content = b"date,ph\n2020-06-01,7.1\n2020-06-02,7.3\n"
    Form(client, DATA, "Preview").send(lambda: {"files": (io.BytesIO(content), "sonde.csv")})
    return client


def run(home, kind):
    job = jobs.latest_job(home, kind, "pond")
    job_runner.run(home, job.id)
    return jobs.job_by_id(home, job.id)


def test_the_worker_reads_and_imports_a_large_file_with_progress(client, empty_home):
    page = client.get(f"{DATA}/review").text
    assert "Being read" in page
    assert "<progress" in page
    assert run(empty_home, large_files.PREVIEW).total
    address = Form(client, f"{DATA}/review", "Import 1 file").send().location
    assert inventory_of(empty_home, "pond").variables == ()
    run(empty_home, large_files.IMPORT)
    assert "Stored 2 new values" in client.get(address, follow_redirects=True).text


def is_killed(home, *arguments, progress):
    os.kill(os.getpid(), signal.SIGTERM)


def asks_for_too_much(home, *arguments, progress):
    return bytearray(2**60)


@pytest.mark.parametrize("step", [is_killed, asks_for_too_much])
def test_running_out_of_memory_ends_in_a_message(client, empty_home, monkeypatch, step):
    monkeypatch.setattr(file_preview, "read_upload", step)
    run(empty_home, large_files.PREVIEW)
    assert OUT_OF_MEMORY in client.get(f"{DATA}/review").text
