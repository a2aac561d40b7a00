import os
import signal
import ssl
import subprocess
from datetime import timedelta

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from components.application import create_server
from models.alerts.site_status import Status
from models.days import to_date, today
from models.errors import BloomwheelError
from models.import_choices import Choices
from store import database
from store.alerts import outbox
from tests.alarms import set_levels
from tests.inboxes import DUTY, inboxes, with_settings
from tests.lakes import LAST_DAY, TARGET, files_of
from tests.servers import BLOOMWHEEL, ROOT, environment, serving
from tests.services import wait_for
from tests.workflows.alerts.test_decide_status import FAR, TOXIN, add
from workflows.admin.health import health_of
from workflows.alerts import channels, notice_log
from workflows.alerts.levels import TypedLevel
from workflows.alerts.recipients import add_recipients, remove_recipient
from workflows.alerts.send_notices import send_notices, start_sending
from workflows.alerts.status_cache import cached_status
from workflows.alerts.write_notices import write_notices
from workflows.data.files.file_import import File, import_files
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.site_log import log_page

ADVISORY = TypedLevel("Advisory", "1.6", TOXIN, "Call the regulator")
SECOND = "plant@utility.example"


@pytest.fixture
def lake(wired):
    """Clear, with a level on a toxin."""
    set_levels(wired.home, "lake", [FAR])
    add(wired.home, "lake", "toxins.csv", TOXIN, LAST_DAY - 9, "<0.1")
    set_levels(wired.home, "lake", [FAR, ADVISORY])
    work(wired.home)
    assert (cached_status(wired.home, "lake").status, wired.mail) == (Status.CLEAR, [])
    return wired


def work(home, at_once=True):
    write_notices(home)
    return send_notices(home, at_once)


def enter(home, value, day=LAST_DAY, variable=TOXIN):
    enter_readings(home, "lake", [TypedReading(variable, str(to_date(day)), str(value))])


def today_page(home):
    return create_server(home.settings, single_user=True).test_client().get("/").text


@pytest.mark.both_backends
def test_a_high_result_is_told_by_name_though_a_low_one_follows_at_once(lake):
    enter(lake.home, 9.5, LAST_DAY - 1)
    enter(lake.home, 0.1)
    assert cached_status(lake.home, "lake").status is Status.UNKNOWN
    work(lake.home)
    work(lake.home)
    (warning,) = lake.bodies()
    assert "Microcystin 9.5 µg/L, sampled 14 Jun 2020, is at or above “Advisory”" in warning
    assert "DUE NOW\nAdvisory (1.6 µg/L): Call the regulator" in warning.replace("\r", "")
    assert "“Advisory”. A later result is lower: 0.1 µg/L, sampled 15 Jun 2020." in warning
    assert [(post["kind"], post["status"]) for post in lake.posts] == [("result", "clear")]
    assert cached_status(lake.home, "lake").status is Status.CLEAR
    assert "Ended before anyone saw it" in today_page(lake.home)


def test_a_level_that_was_forecast_is_told_again_when_it_is_measured(wired):
    set_levels(wired.home, "lake", [TypedLevel("Act", "8000", TARGET, "Dose carbon")])
    work(wired.home)
    enter(wired.home, 8100, variable=TARGET)
    work(wired.home)
    likely, measured = wired.bodies()
    assert ("PREPARE FOR" in likely, "DUE NOW" in likely) == (True, False)
    assert ("PREPARE FOR" in measured, "DUE NOW" in measured) == (False, True)


def test_each_new_result_at_a_level_is_told_once(lake):
    for day, value in (LAST_DAY - 1, 2), (LAST_DAY, 3), (LAST_DAY, 3), (LAST_DAY, 30):
        enter(lake.home, value, day)
        work(lake.home)
    assert [body.split()[3] for body in lake.bodies()] == ["2", "3", "30"]


def test_a_sensor_above_its_level_is_told_when_it_rises_and_when_it_ends(wired, set_today):
    rows, told = "time,phycocyanin_ug_l\n", []
    for day, mean in enumerate([8, 9, 12, 14, 9.5, 11, 7, 0, 0, 6, 5], LAST_DAY):
        set_today(day)
        for half in range(2):
            hours = range(12 * half, 12 * half + 12)
            rows += "".join(f"{to_date(day)} {h:02}:00,{mean * (1 + h % 3 / 100)}\n" for h in hours)
            import_files(wired.home, "pond", [File("sonde.csv", rows.encode())], Choices())
            set_levels(wired.home, "pond", [TypedLevel("High", "10", "phycocyanin_ug_l", "")])
            work(wired.home)
        posts = [
            p for p in wired.posts if p["site"] == "pond" and p["kind"] in ("result", "status")
        ]
        told.append(len(posts))
    assert told == [0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 2]


def test_old_history_and_old_age_send_nothing(lake, set_today):
    add(lake.home, "lake", "toxins.csv", TOXIN, LAST_DAY - 500, 50)
    import_files(lake.home, "pond", files_of(LAST_DAY - 400), Choices())
    set_levels(lake.home, "pond", [TypedLevel("Any", "1", TARGET, "")])
    import_files(lake.home, "pond", files_of(LAST_DAY - 100), Choices())
    work(lake.home)
    assert lake.mail == []
    add(lake.home, "pond", "algae.csv", TARGET, LAST_DAY, 77)
    work(lake.home)
    set_today(LAST_DAY + 30)
    work(lake.home)
    assert [post["kind"] for post in lake.posts if post["site"] == "pond"] == ["result", "reminder"]


def test_a_result_and_its_place_in_the_outbox_are_stored_together(lake, monkeypatch):
    monkeypatch.setattr(outbox, "add_news", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        enter(lake.home, 9.5)
    assert cached_status(lake.home, "lake").measured[1].qualifier == "<"


@pytest.mark.parametrize("answer", ["450 Mailbox <b>busy", "550 No such user"])
def test_a_refused_recipient_is_shown_and_tried_again_alone(lake, answer, monkeypatch, caplog):
    home = lake.home
    add_recipients(home, "lake", "e-mail", f'"Plant, North" <{SECOND}>; {DUTY.upper()}')
    lake.refusals[SECOND] = answer
    enter(home, 9.5)
    work(home)
    shown = f"has not reached {SECOND}. The mail server answered {answer[:3]}: {answer[4:]}"
    assert shown.replace("<b>", "&lt;b&gt;") in today_page(home)
    assert answer[4:] in caplog.text
    assert "notice_stuck" in health_of(home).problems

    start, tried = database.now(), []
    for second in range(0, 300, 5):
        for module in database, outbox:
            monkeypatch.setattr(module, "now", lambda s=second: start + timedelta(seconds=s))
        tried += [second] * len(send_notices(home))
    assert tried == [15, 45, 105, 225]
    lake.refusals.clear()
    work(home)
    assert (len(lake.bodies()), len(lake.bodies(SECOND)), len(lake.mail)) == (1, 1, 2)
    assert "notice_stuck" not in health_of(home).problems


def test_an_all_clear_that_failed_never_arrives_after_a_newer_warning(lake):
    enter(lake.home, 9.5, LAST_DAY - 2)
    work(lake.home)
    lake.hook_status = 503
    enter(lake.home, 0.1, LAST_DAY - 1)
    (failure,) = filter(None, work(lake.home).values())
    assert failure == "The webhook answered 503: No workflow at /…"
    lake.hook_status = 200
    enter(lake.home, 12)
    work(lake.home, at_once=False)
    assert [post["status"] for post in lake.posts] == ["toxin", "clear", "toxin"]


def test_a_new_recipient_hears_of_the_warning_in_force_and_a_removed_one_is_not_waited_for(lake):
    enter(lake.home, 9.5)
    work(lake.home)
    add_recipients(lake.home, "lake", "e-mail", SECOND)
    lake.refusals[SECOND] = "550 No such user"
    (tried,) = work(lake.home)
    assert "Call the regulator" in tried.notice.body
    remove_recipient(lake.home, "lake", 1, "Admin")
    assert (work(lake.home), health_of(lake.home).problems) == ({}, ())


@pytest.mark.parametrize(
    ("channel", "address"),
    [("e-mail", "duty"), ("e-mail", "a@b\nBcc: c"), ("Teams", "file:///x"), ("fax", "http://a")],
)
def test_an_address_that_cannot_work_is_refused(home, channel, address):
    with pytest.raises(BloomwheelError):
        add_recipients(home, "lake", channel, address)


def test_teams_gets_a_card_and_users_text_stays_text_everywhere(wired):
    url = wired.settings["webhook_url"]
    add_recipients(wired.home, "lake", "Teams", f"{url}/teams")
    action = "Call <!channel> [here](http://a.example)"
    set_levels(wired.home, "lake", [TypedLevel("<b>Act\nBcc: x", "100", TARGET, action)])
    work(wired.home)
    ((_, mail),) = wired.mail
    assert (mail.get_content_type(), mail["Bcc"]) == ("text/plain", None)
    card, plain = sorted(wired.posts, key=len)
    assert "<" not in plain["text"]
    assert all(isinstance(value, str) for value in plain.values())
    (attachment,) = card["attachments"]
    assert (card["type"], attachment["contentType"], attachment["content"]["type"]) == (
        "message",
        "application/vnd.microsoft.card.adaptive",
        "AdaptiveCard",
    )
    blocks = attachment["content"]["body"]
    assert {block["type"] for block in blocks} == {"RichTextBlock"}
    assert any(action in block["inlines"][0]["text"] for block in blocks)
    page = create_server(wired.home.settings, single_user=True).test_client()
    assert "secret-path" not in page.get("/sites/lake/settings").text


@pytest.mark.parametrize(
    ("trusted", "password", "outcome"),
    [(True, "right", ""), (True, "wrong", "535"), (False, "right", "certificate verify failed")],
)
@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_starttls_with_a_sign_in(home, tmp_path, monkeypatch, trusted, password, outcome):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr(notice_log, "PATIENCE_SECONDS", 0)

    def sign_in(server, session, envelope, mechanism, given):
        return AuthResult(success=given == (b"bloomwheel", b"right"), handled=False)

    options = {"require_starttls": True, "auth_required": True, "authenticator": sign_in}
    with inboxes(tls_context=context, **options) as got:
        account = {"smtp_security": "starttls", "smtp_user": "bloomwheel", "webhook_url": ""}
        home = with_settings(home, **got.settings | account, smtp_password=password)
        for _ in range(2):
            notice_log.send_test(home, "lake", "Admin")
        (failure,) = send_notices(home).values()
    assert outcome in failure
    assert got.subjects() == ([] if outcome else ["This is a test"])
    assert send_notices(home, at_once=True) == {}


def test_mail_is_not_sent_in_the_clear_by_default(lake):
    enter(lake.home, 9.5)
    outcomes = work(with_settings(lake.home, smtp_security="starttls"))
    assert "STARTTLS" in "".join(outcomes.values())
    assert lake.mail == []


def test_a_result_gets_out_with_the_daily_run_off_and_after_the_worker_is_killed(
    empty_home, tmp_path
):
    home = empty_home
    add(home, "lake", "toxins.csv", TOXIN, today() - 400, 5)
    set_levels(home, "lake", [ADVISORY])
    (file := tmp_path / "toxins.csv").write_text(f"date,{TOXIN}\n{to_date(today())},9.5\n")
    with inboxes() as got, serving(home.settings.home, **got.settings) as (_, server):
        finding = ["pgrep", "--parent", str(server.pid), "--full", "workflows.schedule.worker"]
        worker = wait_for(lambda: subprocess.run(finding, capture_output=True).stdout)
        os.kill(int(worker), signal.SIGKILL)
        # The importing process has none of the mail settings.
        importing = [*BLOOMWHEEL, "import", "lake", file]
        subprocess.run(importing, cwd=ROOT, env=environment(home.settings.home), check=True)
        wait_for(lambda: got.mail and got.posts)
    assert got.subjects() == ['Microcystin measured at or above "Advisory"']


def test_no_recipient_waits_for_a_slow_or_malformed_one(lake, monkeypatch):
    monkeypatch.setattr(channels, "DEADLINE_SECONDS", 3)
    slow = "a-slow@utility.example"
    home = with_settings(lake.home, notify_emails=f"duty..x@utility.example {slow} {DUTY}")
    add_recipients(home, "lake", "webhook", lake.settings["webhook_url"] + "/slow")
    lake.slow = {slow: 60, "/secret-path/slow": 60}
    enter(home, 9.5, LAST_DAY - 1)
    write_notices(home)
    outcomes = {}
    senders = start_sending(home, outcomes=outcomes)
    wait_for(lambda: lake.bodies() and lake.posts)
    assert sum(sender.is_alive() for sender in senders) >= 2
    for sender in senders:
        sender.join()
    assert sorted(filter(None, outcomes.values())) == [
        '"duty..x@utility.example" is not an e-mail address. An email address cannot have two '
        "periods in a row.",
        "The mail server did not finish answering within 3 seconds.",
        "The webhook did not finish answering within 3 seconds.",
    ]


def test_a_retried_warning_never_arrives_after_its_all_clear(lake):
    lake.hook_status = 503
    enter(lake.home, 9.5, LAST_DAY - 1)
    (warning,) = (delivery for delivery, failure in work(lake.home).items() if failure)
    enter(lake.home, 0.1)
    assert [each.id for each, failure in work(lake.home).items() if failure] == [warning.id]
    lake.hook_status = 200
    work(lake.home)
    assert [post["status"] for post in lake.posts] == ["toxin", "clear"]
    assert lake.posts[0]["id"] == warning.message_id != lake.posts[1]["id"]
    kinds = [entry.kind for entry in log_page(lake.home, "lake")[0]]
    assert (kinds.count("notice failed"), "notice sent" in kinds) == (1, True)
