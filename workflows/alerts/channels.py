"""Hand a notice to a mail server or a webhook, and say in its words why it refused."""

import asyncio
import html
import json
import ssl
from contextlib import suppress
from email.message import EmailMessage
from email.utils import formatdate, parseaddr
from itertools import accumulate
from urllib.parse import urlsplit

import aiosmtplib
import httpx
import truststore

from models.alerts.notices import Channel, Notice, Recipient
from models.errors import BloomwheelError
from workflows.alerts.recipients import parse_email_address
from workflows.settings import Settings

DEADLINE_SECONDS = 30.0  # for the whole of one delivery, however slowly the server answers
_MOST_QUOTED = 200
_EXCHANGE_SCOPE = "https://outlook.office365.com/.default"
_MOST_CARD_BYTES = 26_000  # Teams takes 28 KB, with what a workflow wraps around the card
_CUT_SHORT = "The rest does not fit in Teams. Open Bloomwheel to read it."


def send(settings: Settings, notice: Notice, message_id: str, to: Recipient) -> str:
    """Send a notice to one recipient. Return why that failed, or nothing."""
    is_mail = to.channel is Channel.EMAIL
    sending = (_mail if is_mail else _post)(settings, notice, message_id, to)
    try:
        return asyncio.run(asyncio.wait_for(sending, DEADLINE_SECONDS))
    except TimeoutError:
        server = "mail server" if is_mail else "webhook"
        return f"The {server} did not finish answering within {DEADLINE_SECONDS:.0f} seconds."


async def _mail(settings: Settings, notice: Notice, message_id: str, to: Recipient) -> str:
    try:
        address = parse_email_address(to.address)
        token = await _mail_token(settings) if settings.smtp_token_url else ""
    except BloomwheelError as error:
        return str(error)
    message = EmailMessage()
    message["Subject"], message["From"] = notice.subject, settings.mail_from
    message["To"], message["Date"] = address, formatdate()
    message["Message-ID"] = f"<{message_id}@bloomwheel.invalid>"
    message.set_content(notice.body, cte="quoted-printable")
    server = aiosmtplib.SMTP(
        hostname=settings.smtp_host,
        port=settings.smtp_port,
        use_tls=settings.smtp_security == "tls",
        start_tls=settings.smtp_security == "starttls",
        timeout=None,
    )
    try:
        await server.connect()
        if token:
            mailbox = settings.smtp_user or parseaddr(settings.mail_from)[1]
            await server.auth_xoauth2(mailbox, token)
        elif settings.smtp_user:
            await server.login(settings.smtp_user, settings.smtp_password.get_secret_value())
        await server.send_message(message, recipients=[address])
        # The message is accepted, however the goodbye goes.
        with suppress(aiosmtplib.SMTPException, OSError, asyncio.CancelledError):
            await server.quit(timeout=2)
    except aiosmtplib.SMTPRecipientsRefused as error:
        return _answer(error.recipients[0])
    except aiosmtplib.SMTPResponseException as error:
        return _answer(error)
    except (aiosmtplib.SMTPException, OSError) as error:
        return f"The mail server could not be used: {_quoted(error)}"
    finally:
        server.close()
    return ""


async def _mail_token(settings: Settings) -> str:
    """Return an access token for Microsoft 365, by OAuth's client credentials grant."""
    secret = settings.smtp_client_secret.get_secret_value()
    form = {
        "grant_type": "client_credentials",
        "client_id": settings.smtp_client_id,
        "client_secret": secret,
        "scope": _EXCHANGE_SCOPE,
    }
    try:
        async with _web_client() as client:
            answer = await client.post(settings.smtp_token_url, data=form)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = _quoted(error) or type(error).__name__
        raise BloomwheelError(f"The mail sign-in service could not be reached: {cause}") from None
    with suppress(ValueError, KeyError, TypeError):
        if answer.is_success:
            return str(answer.json()["access_token"])
        reason = _quoted(str(answer.json()["error_description"]).replace(secret, "…"))
        raise BloomwheelError(f"The mail sign-in service answered {answer.status_code}: {reason}")
    raise BloomwheelError(f"The mail sign-in service answered {answer.status_code}, with no token.")


def _web_client() -> httpx.AsyncClient:
    """Return a client that trusts the system's certificates and honours HTTPS_PROXY."""
    return httpx.AsyncClient(timeout=None, verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))


def _answer(refusal: aiosmtplib.SMTPResponseException) -> str:
    return f"The mail server answered {refusal.code}: {_quoted(refusal.message)}"


async def _post(settings: Settings, notice: Notice, message_id: str, to: Recipient) -> str:
    url = to.address or settings.webhook_url.get_secret_value()
    if not url:
        return "BLOOMWHEEL_WEBHOOK_URL is not set for the worker."
    payload = _card(notice) if to.channel is Channel.TEAMS else _plain(notice, message_id)
    try:
        async with (
            _web_client() as client,
            client.stream("POST", url, json=payload) as answer,
        ):
            # A redirect is not followed, and is a refusal.
            if answer.is_success and to.channel is not Channel.TEAMS:
                return ""
            is_page = "html" in answer.headers.get("Content-Type", "")
            said = "" if is_page else await anext(answer.aiter_text(10 * _MOST_QUOTED), "")
            # A Teams connector reports a failure in the text of a 200.
            if answer.is_success and "delivery failed" not in said.lower():
                return ""
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = _without_secrets(str(error), url) or type(error).__name__
        return f"The webhook could not be reached: {cause}"
    reason = _without_secrets(said, url) or answer.reason_phrase
    return f"The webhook answered {answer.status_code}: {reason}"


def _plain(notice: Notice, message_id: str) -> dict[str, object]:
    """Return flat strings. Chat services read `text` as markup, and the other fields are plain."""
    return {
        "id": message_id,
        "site": notice.site,
        "kind": notice.kind,
        "status": notice.status,
        "subject": notice.subject,
        "body": notice.body,
        "text": html.escape(f"{notice.subject}\n{notice.body}", quote=False),
    }


def _card(notice: Notice) -> dict[str, object]:
    """Return an Adaptive Card that fits in Teams. A TextRun, unlike a TextBlock, is no Markdown."""

    def block(text: str, bold: bool, spacing: str) -> dict[str, object]:
        run = {"type": "TextRun", "text": text, "weight": "Bolder" if bold else "Default"}
        return {"type": "RichTextBlock", "spacing": spacing, "inlines": [run]}

    blocks = [block(notice.subject, bold=True, spacing="None")]
    for paragraph in notice.body.split("\n\n"):
        for place, line in enumerate(paragraph.splitlines()):
            blocks.append(block(line, line.isupper(), "None" if place else "Medium"))
    sizes = accumulate(len(json.dumps(line)) + 2 for line in blocks)
    fitting = sum(size <= _MOST_CARD_BYTES for size in sizes)
    if fitting < len(blocks):
        blocks[fitting:] = [block(_CUT_SHORT, bold=True, spacing="Medium")]
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": blocks,
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def _without_secrets(text: str, url: str) -> str:
    """Take a webhook's secrets out of a text.

    A server's answer can quote the address that was asked for.
    """
    parts = urlsplit(url)
    values = [pair.partition("=")[2] for pair in parts.query.split("&")]
    for secret in [url, parts.password or "", *parts.path.split("/"), *values]:
        if len(secret) > 7:
            text = text.replace(secret, "…")
    return _quoted(text)


def _quoted(said: object) -> str:
    return " ".join(str(said).replace("\0", "").split())[:_MOST_QUOTED]
