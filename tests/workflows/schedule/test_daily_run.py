import email
import email.policy
import json
import threading
from dataclasses import replace
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from pydantic import SecretStr

from store.jobs import open_jobs
from tests.lakes import LAST_DAY, TARGET
from tests.servers import free_port
from tests.workflows.alerts.test_decide_status import FAR, add
from workflows.alerts.levels import TypedLevel, set_levels
from workflows.data.feeds import OPEN_METEO, add_feed
from workflows.schedule import daily_run
from workflows.training.review import models_of


@pytest.fixture
def wired(home, set_today):
    """The home, notifying real SMTP and HTTP servers."""
    set_today(LAST_DAY)
    got = SimpleNamespace(mail=[], posts=[], status=200)

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            got.mail.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            got.posts += [body] * (got.status == 200)
            self.send_response(got.status)
            self.end_headers()

    smtp, http = Controller(Mailbox(), "127.0.0.1", free_port()), HTTPServer(("127.0.0.1", 0), Hook)
    smtp.start()
    threading.Thread(target=http.serve_forever, args=[0.02]).start()
    settings = {
        "notify_emails": ("duty@utility.example",),
        "smtp_host": "127.0.0.1",
        "smtp_port": smtp.port,
        "smtp_security": "none",
        "webhook_url": SecretStr(f"http://127.0.0.1:{http.server_port}/secret-path"),
    }
    got.home = replace(home, settings=home.settings.model_copy(update=settings))
    yield got
    smtp.stop()
    http.shutdown()


def run(home):
    return {report.site: report for report in daily_run.run_daily(home, lambda *_: None)}


@pytest.mark.both_backends
def test_each_change_of_state_is_told_once_and_a_second_run_does_nothing(wired, set_today):
    home = wired.home
    set_levels(home, "lake", [TypedLevel("<b>Act\nBcc: x", "100", TARGET, "Call <!channel>")])
    assert run(home)["lake"].done == [
        "issued forecast 1",
        "notified by e-mail",
        "notified by webhook",
    ]
    assert run(home)["lake"].done == []
    (mail,), (post,) = wired.mail, wired.posts
    assert (mail.get_content_type(), mail["Bcc"]) == ("text/plain", None)
    assert "Action: Call <!channel>" in mail.get_content()
    assert "<" not in post["text"]

    set_levels(home, "lake", [FAR])
    for days_later in 0, 1, 6, 7:
        set_today(LAST_DAY + days_later)
        run(home)
    assert [post["status"] for post in wired.posts] == ["alert", "clear", "unknown"]
    assert len(wired.mail) == 3


def test_a_failed_channel_is_retried_alone_and_its_address_is_not_shown(wired):
    wired.status = 500
    (fault,) = run(wired.home)["lake"].faults
    assert "webhook was not delivered" in fault
    assert "secret-path" not in fault
    wired.status = 200
    assert run(wired.home)["lake"].done == ["notified by webhook"]
    assert len(wired.mail) == 1


def test_mail_is_not_sent_in_the_clear_by_default(wired):
    settings = wired.home.settings.model_copy(update={"smtp_security": "starttls"})
    assert (
        "e-mail was not delivered" in run(replace(wired.home, settings=settings))["lake"].faults[0]
    )
    assert wired.mail == []


def test_one_sites_failure_does_not_stop_the_rest(wired):
    add(wired.home, "broken", "algae.csv", TARGET, LAST_DAY, 5)
    with wired.home.engine.begin() as db:
        db.exec_driver_sql(
            "INSERT INTO model_versions SELECT 99, 2, number, trained_at, target, author, waiting, "
            "turn, 'x', x'00' FROM model_versions"
        )
    reports = run(wired.home)
    assert reports["broken"].faults
    assert "issued forecast 1" in reports["lake"].done


def test_a_due_retraining_waits_for_review_and_is_not_repeated(home, set_today):
    set_today(LAST_DAY + 9_000)
    assert run(home)["lake"].done == []
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 6, 100)
    assert run(home)["lake"].done == ["Model 2 is trained, and waits for review."]
    assert run(home)["lake"].done == []
    assert models_of(home, "lake").current.number == 1


def test_the_schedule_starts_one_run_a_day_at_the_set_time(empty_home):
    counts = []
    for day, hour in (1, 5), (1, 6), (1, 23), (2, 1), (2, 9):
        daily_run.submit_if_due(empty_home, datetime(2020, 6, day, hour))
        with empty_home.engine.connect() as db:
            counts.append(len(open_jobs(db)))
    assert counts == [0, 1, 1, 1, 2]


def test_a_dead_feed_is_told_once(wired):
    nowhere = f"http://127.0.0.1:{free_port()}"
    home = replace(
        wired.home, settings=wired.home.settings.model_copy(update={"open_meteo_url": nowhere})
    )
    set_levels(home, "lake", [FAR])
    add_feed(home, "lake", OPEN_METEO, "45,-90")
    assert run(home)["lake"].faults == run(home)["lake"].faults != []
    assert [post["subject"] for post in wired.posts] == [
        "Bloomwheel, lake: Data could not be taken in"
    ]
