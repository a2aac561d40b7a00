"""Hand a notice to a mail server or a webhook, and say in its words why it refused."""

import html
import smtplib
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate
from urllib.parse import urlsplit

import httpx

from models.alerts.notices import Channel, Notice, Recipient
from workflows.settings import Settings

_TIMEOUT_SECONDS = 15
_MOST_QUOTED = 200


class UnreachableError(Exception):
    """The server takes nothing for now, from this notice or any other."""


def send(
    settings: Settings, notice: Notice, message_id: str, to: Sequence[Recipient]
) -> dict[Recipient, str]:
    """To one webhook, or to any number of e-mail addresses. Returns the refusals."""
    if to[0].channel is Channel.EMAIL:
        refusals = _mail(settings, notice, message_id, [each.address for each in to])
        return {each: refusals[each.address] for each in to if each.address in refusals}
    refusal = _post(settings, notice, to[0])
    return {to[0]: refusal} if refusal else {}


def _mail(settings: Settings, notice: Notice, message_id: str, to: list[str]) -> dict[str, str]:
    message = EmailMessage()
    message["Subject"], message["From"] = notice.subject, settings.mail_from
    message["To"], message["Date"] = ", ".join(to), formatdate()
    message["Message-ID"] = f"<{message_id}@bloomwheel.invalid>"
    message.set_content(notice.body, cte="quoted-printable")
    try:
        with closing(_connect(settings)) as server:
            if settings.smtp_security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if settings.smtp_user:
                server.login(settings.smtp_user, settings.smtp_password.get_secret_value())
            refused = server.send_message(message, to_addrs=to)
            with suppress(OSError):  # the message is accepted, however the goodbye goes
                server.quit()
    except smtplib.SMTPRecipientsRefused as error:
        # After a 421 this lists only some of the recipients, and nobody has the message.
        last = list(error.recipients.values())[-1]
        refused = {address: error.recipients.get(address, last) for address in to}
    except smtplib.SMTPDataError as error:
        refused = dict.fromkeys(to, (error.smtp_code, error.smtp_error))  # type: ignore[arg-type]
    except smtplib.SMTPResponseException as error:
        raise UnreachableError(_answer(error.smtp_code, error.smtp_error)) from error
    except OSError as error:
        raise UnreachableError(f"The mail server could not be used: {_quoted(error)}") from error
    return {address: _answer(code, text) for address, (code, text) in refused.items()}


def _connect(settings: Settings) -> smtplib.SMTP:
    host, port = settings.smtp_host, settings.smtp_port
    if settings.smtp_security == "tls":
        checked = ssl.create_default_context()
        return smtplib.SMTP_SSL(host, port, timeout=_TIMEOUT_SECONDS, context=checked)
    return smtplib.SMTP(host, port, timeout=_TIMEOUT_SECONDS)


def _answer(code: int, text: bytes | str) -> str:
    said = text.decode(errors="replace") if isinstance(text, bytes) else text
    return f"The mail server answered {code}: {_quoted(said)}"


def _post(settings: Settings, notice: Notice, recipient: Recipient) -> str:
    url = recipient.address or settings.webhook_url.get_secret_value()
    if not url:
        raise UnreachableError("BLOOMWHEEL_WEBHOOK_URL is not set for the worker.")
    payload = _card(notice) if recipient.channel is Channel.TEAMS else _plain(notice)
    try:
        with httpx.stream("POST", url, json=payload, timeout=_TIMEOUT_SECONDS) as answer:
            if answer.is_success:  # a redirect is not followed, and is a refusal
                return ""
            is_page = "html" in answer.headers.get("Content-Type", "")
            said = "" if is_page else next(answer.iter_text(10 * _MOST_QUOTED), "")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = _without_secrets(str(error), url) or type(error).__name__
        raise UnreachableError(f"The webhook could not be reached: {cause}") from error
    reason = _without_secrets(said, url) or answer.reason_phrase
    return f"The webhook answered {answer.status_code}: {reason}"


def _plain(notice: Notice) -> dict[str, object]:
    """Flat strings. Chat services read `text` as markup, and the other fields are plain."""
    return {
        "site": notice.site,
        "kind": notice.kind,
        "status": notice.status,
        "subject": notice.subject,
        "body": notice.body,
        "text": html.escape(f"{notice.subject}\n{notice.body}", quote=False),
    }


def _card(notice: Notice) -> dict[str, object]:
    """An Adaptive Card. A TextRun, unlike a TextBlock, reads no Markdown."""

    def block(text: str, bold: bool, spacing: str) -> dict[str, object]:
        run = {"type": "TextRun", "text": text, "weight": "Bolder" if bold else "Default"}
        return {"type": "RichTextBlock", "spacing": spacing, "inlines": [run]}

    blocks = [block(notice.subject, bold=True, spacing="None")]
    for paragraph in notice.body.split("\n\n"):
        for place, line in enumerate(paragraph.splitlines()):
            blocks.append(block(line, line.isupper(), "None" if place else "Medium"))
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": blocks,
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def _without_secrets(text: str, url: str) -> str:
    """A server's answer can quote the address that was asked for."""
    parts = urlsplit(url)
    values = [pair.partition("=")[2] for pair in parts.query.split("&")]
    for secret in [url, parts.password or "", *parts.path.split("/"), *values]:
        if len(secret) > 7:
            text = text.replace(secret, "…")
    return _quoted(text)


def _quoted(said: object) -> str:
    return " ".join(str(said).replace("\0", "").split())[:_MOST_QUOTED]
