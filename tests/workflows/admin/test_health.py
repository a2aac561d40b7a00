import os
import shutil
import time

import pytest

from components.application import create_server
from models.alerts.site_status import Status
from models.days import to_date
from models.errors import DatabaseDownError
from tests.alarms import set_levels
from tests.inboxes import with_settings
from tests.lakes import LAST_DAY, TARGET
from tests.workflows.alerts.test_decide_status import FAR, add
from workflows.admin import health
from workflows.alerts.levels import TypedLevel
from workflows.alerts.status_cache import cached_status
from workflows.data.files import watched_folder
from workflows.data.files.watched_folder import report_stall, watch_once


@pytest.fixture
def client(home, set_today):
    set_today(LAST_DAY)
    return create_server(home.settings, single_user=True).test_client()


@pytest.fixture
def watching(home, client, tmp_path):
    """A home whose watched folder has a file waiting."""
    (folder := tmp_path / "share" / "lake").mkdir(parents=True)
    (folder / "algae.csv").write_text(f"date,{TARGET}\n{to_date(LAST_DAY)},4321\n")
    os.utime(folder / "algae.csv", (1e9, 1e9))
    add(home, "lake", "algae.csv", TARGET, LAST_DAY - 1, 4000)
    set_levels(home, "lake", [FAR])
    return with_settings(home, watch_folder=folder.parent)


def assert_problem(client, kind, banner):
    plain, strict = client.get("/healthz"), client.get("/healthz/strict")
    assert (plain.status_code, strict.status_code) == (200, 503)
    assert (plain.json["status"], kind in plain.json["problems"]) == ("degraded", True)
    assert "lake" not in plain.text
    assert banner in client.get("/").text


def assert_well(client):
    assert client.get("/healthz/strict").status_code == 200
    assert "may not get through" not in client.get("/").text


@pytest.mark.parametrize("has_run", [False, True])
@pytest.mark.parametrize("days", [1, -30])
def test_a_worker_that_is_silent_or_never_started_is_shown(home, client, set_today, has_run, days):
    if has_run:
        health.pulse(home)
    assert_well(client)
    set_today(LAST_DAY + days)
    assert_problem(client, "worker_silent", "The worker has been silent since")
    health.pulse(home)
    assert_well(client)


def test_a_warning_that_no_worker_picks_up_is_shown(wired, set_today):
    client = create_server(wired.home.settings, single_user=True).test_client()
    set_levels(wired.home, "lake", [TypedLevel("Act", "100", TARGET, "")])
    add(wired.home, "lake", "algae.csv", TARGET, LAST_DAY, 4000)
    assert_well(client)
    set_today(LAST_DAY + 1)
    assert_problem(client, "notice_stuck", "A warning about lake has not been sent.")


@pytest.mark.parametrize("gone", [".", "lake"])
def test_a_missing_folder_is_shown_until_it_is_back(watching, client, gone):
    root = watching.settings.watch_folder
    watch_once(watching)
    assert_well(client)
    shutil.rmtree(root / gone)
    watch_once(watching)
    assert_problem(client, "folder_missing", "cannot be opened: No such file or directory")
    assert cached_status(watching, "lake").status is Status.UNKNOWN
    (root / "lake").mkdir(parents=True)
    watch_once(watching)
    assert_well(client)
    assert cached_status(watching, "lake").status is Status.CLEAR


def test_a_folder_that_hangs_is_shown_until_it_answers(watching, client, monkeypatch):
    watch_once(watching)
    report_stall(watching)
    assert_well(client)
    later = time.monotonic() + 16 * 60
    monkeypatch.setattr(time, "monotonic", lambda: later)
    report_stall(watching)
    assert_problem(client, "folder_missing", "has not been read for 15 minutes")
    assert cached_status(watching, "lake").status is Status.UNKNOWN
    watch_once(watching)
    report_stall(watching)
    assert_well(client)


def test_a_file_that_meets_a_database_outage_is_taken_in_afterwards(watching, monkeypatch):
    def outage(*_):
        raise DatabaseDownError("Nothing was stored.")

    with monkeypatch.context() as during, pytest.raises(DatabaseDownError):
        during.setattr(watched_folder, "import_files", outage)
        watch_once(watching)
    watch_once(watching)
    assert cached_status(watching, "lake").measured[0].value == 4321
