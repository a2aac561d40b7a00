"""Mail and webhooks, against local servers that behave as Microsoft documents."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from aiosmtpd.smtp import AuthResult
from pydantic import ValidationError
from werkzeug import Request, Response

from components.application import create_server
from models.alerts.notices import Channel, NoticeKind, Recipient
from tests.inboxes import DUTY, Inboxes, inboxes, with_settings
from tests.servers import serving_in_thread
from workflows.alerts import channels
from workflows.alerts.notice_log import send_test
from workflows.alerts.send_notices import send_notices
from workflows.settings import Settings

MAIL = Recipient(Channel.EMAIL, DUTY)
CLIENT = {"smtp_client_id": "app", "smtp_client_secret": "the secret"}


def send(*arguments):
    """Send from a thread, as the worker does. Playwright keeps an event loop in this one."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(channels.send, *arguments).result()


def notice(body="Sample today."):
    return SimpleNamespace(
        site="lake", kind=NoticeKind.TEST, status="clear", subject="Test", body=body
    )


def test_a_password_need_not_be_ascii():
    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == "contraseña€".encode(), handled=False)

    with inboxes(authenticator=check, auth_require_tls=False) as got:
        for password, failure in ("contraseña€", ""), ("señal", "The mail server answered 535"):
            settings = Settings(**got.settings, smtp_user="josé", smtp_password=password)
            assert send(settings, notice(), "1", MAIL).partition(":")[0] == failure
    assert len(got.mail) == 1


@Request.application
def entra(request):
    wanted = {"grant_type": "client_credentials", "client_id": "app", "client_secret": "the secret"}
    if request.form.to_dict() == wanted | {"scope": "https://outlook.office365.com/.default"}:
        return Response(json.dumps({"token_type": "Bearer", "access_token": "t0ken"}))
    refusal = {"error": "invalid_client", "error_description": "AADSTS7000215: Invalid secret."}
    return Response(json.dumps(refusal), 401)


def test_microsoft_365_takes_a_token_for_the_senders_mailbox(monkeypatch):
    async def xoauth2(self, server, arguments):
        wanted = b"user=blooms@utility.example\1auth=Bearer t0ken\1\1"
        return AuthResult(success=base64.b64decode(arguments[1]) == wanted, handled=False)

    monkeypatch.setattr(Inboxes, "auth_XOAUTH2", xoauth2, raising=False)
    with inboxes(auth_require_tls=False) as got, serving_in_thread(entra) as url:
        usual = got.settings | CLIENT | {"smtp_token_url": url}
        usual["mail_from"] = "Blooms <blooms@utility.example>"

        def failure(**changes):
            return send(Settings(**usual | changes), notice(), "1", MAIL)

        assert failure() == ""
        assert "401: AADSTS7000215" in failure(smtp_client_secret="expired")
        assert "answered 535" in failure(smtp_user="other@utility.example")
    assert len(got.mail) == 1


def test_client_credentials_must_be_whole_and_go_over_https():
    with pytest.raises(ValidationError, match="together with BLOOMWHEEL_SMTP_TOKEN_URL"):
        Settings(**CLIENT)
    with pytest.raises(ValidationError, match="should match pattern"):
        Settings(**CLIENT, smtp_token_url="http://login.example/token")


def post_to_teams(body, answer):
    """Return the failure, if any, and the bytes that were posted."""
    posted = []

    @Request.application
    def teams(request):
        posted.append(request.get_data())
        return answer

    with serving_in_thread(teams) as url:
        return send(Settings(), notice(body), "1", Recipient(Channel.TEAMS, url)), posted[0]


def test_a_teams_200_that_says_delivery_failed_is_a_failure():
    said = "Webhook message delivery failed with error: Microsoft Teams endpoint returned 429"
    assert said in post_to_teams("Hello", Response(said))[0]
    assert post_to_teams("Hello", Response("1"))[0] == ""


@pytest.mark.parametrize("line", ["ok", "남조류 20 µg/L " * 30])
def test_a_long_card_is_cut_to_fit_and_says_so(line):
    failure, posted = post_to_teams("First\n" + f"{line}\n" * 1_000, Response(status=202))
    blocks = json.loads(posted)["attachments"][0]["content"]["body"]
    texts = [block["inlines"][0]["text"] for block in blocks]
    assert (failure, texts[:3]) == ("", ["Test", "First", line])
    assert len(posted) < 28_000
    assert "does not fit in Teams" in texts[-1]


def test_the_notices_page_says_that_teams_only_accepted(wired, monkeypatch):
    home = with_settings(wired.home, webhook_format="teams")
    monkeypatch.setattr("workflows.alerts.notice_log.PATIENCE_SECONDS", 0)
    send_test(home, "lake", "Admin")
    send_notices(home, at_once=True)
    client = create_server(home.settings, single_user=True).test_client()
    page = client.get("/sites/lake/settings/notices").text
    assert (page.count("✓ Accepted"), page.count("✓ Sent")) == (1, 1)
