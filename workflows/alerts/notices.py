"""Tell people, once, when a site's state changes."""

import html
import smtplib
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import quote

import httpx

from models.errors import BloomwheelError
from models.explain import words
from models.json_keys import JsonFormat, json_keys
from models.site_status import SiteStatus, Status
from store import app_state
from store.database import writing
from workflows.home import Home
from workflows.settings import Settings

_TIMEOUT_SECONDS = 20
_QUIET = (Status.CLEAR, Status.NO_LEVELS)


@json_keys("site status subject body")
@dataclass(frozen=True)
class Notice:
    site: str
    status: Status
    subject: str
    body: str


def notify(home: Home, site_status: SiteStatus, faults: list[str]) -> list[str]:
    """The channels notified. Only one that fails is tried again by the next run."""
    level = site_status.level and (site_status.level.variable, site_status.level.threshold)
    quiet = site_status.status in _QUIET and not faults
    state = ""
    if not quiet:
        state = repr((str(site_status.status), level, site_status.silent_groups, bool(faults)))
    notice = _notice(home.settings, site_status, faults)
    notified, failures = [], []
    for channel, send in _channels(home.settings).items():
        name = f"told {channel} {site_status.site}"
        with home.engine.connect() as db:
            last = app_state.find_state(db, name)
        if state == (last.value if last else ""):
            continue
        try:
            send(home.settings, notice)
        except (OSError, httpx.HTTPError, httpx.InvalidURL) as error:
            # The error's own text can hold the webhook's address, which is a secret.
            failures.append(f"The {channel} was not delivered ({type(error).__name__}).")
            continue
        with writing(home.engine) as db:
            app_state.set_state(db, name, state)
        notified.append(channel)
    if failures:
        raise BloomwheelError(" ".join(failures))
    return notified


def _channels(settings: Settings) -> dict[str, Callable[[Settings, Notice], None]]:
    channels: dict[str, Callable[[Settings, Notice], None]] = {}
    if settings.notify_emails:
        channels["e-mail"] = _mail
    if settings.webhook_url.get_secret_value():
        channels["webhook"] = _post
    return channels


def _notice(settings: Settings, site_status: SiteStatus, faults: list[str]) -> Notice:
    lines = [
        f"{each.variable.label}: {each.result} on {words.day_name(each.sampled)}."
        for each in site_status.measured
    ]
    if summary := site_status.summary:
        for horizon, peak in summary.horizons.items():
            line = (
                f"Peak within {horizon} days of {summary.as_of}: "
                f"about {words.number(peak.forecast)} {summary.unit}, "
                f"likely {words.number(peak.low80)} to {words.number(peak.high80)}"
            )
            if summary.edited:
                line += f" ({words.number(peak.unedited.forecast)} before edits)"
            lines.append(f"{line}.")
    if site_status.level and site_status.level.action:
        lines.append(f"Action: {site_status.level.action}")
    lines += [*site_status.cautions, *faults]
    if settings.public_url:
        lines.append(f"{settings.public_url.rstrip('/')}/sites/{quote(site_status.site)}/briefing")
    headline = site_status.headline
    if faults and site_status.status in _QUIET:
        headline = "Data could not be taken in"
    subject = " ".join(f"Bloomwheel, {site_status.site}: {headline}".split())
    return Notice(site_status.site, site_status.status, subject, "\n".join(lines))


def _mail(settings: Settings, notice: Notice) -> None:
    message = EmailMessage()
    message["Subject"], message["From"] = notice.subject, settings.mail_from
    message["To"] = ", ".join(settings.notify_emails)
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain="bloomwheel.invalid")
    message.set_content(notice.body, cte="quoted-printable")
    host, port = settings.smtp_host, settings.smtp_port
    checked = ssl.create_default_context()
    server: smtplib.SMTP
    if settings.smtp_security == "tls":
        server = smtplib.SMTP_SSL(host, port, timeout=_TIMEOUT_SECONDS, context=checked)
    else:
        server = smtplib.SMTP(host, port, timeout=_TIMEOUT_SECONDS)
    with server:
        if settings.smtp_security == "starttls":
            server.starttls(context=checked)
        if settings.smtp_user:
            server.login(settings.smtp_user, settings.smtp_password.get_secret_value())
        server.send_message(message)


def _post(settings: Settings, notice: Notice) -> None:
    # Chat services read `text` as markup, and the other fields are plain.
    text = html.escape(f"{notice.subject}\n{notice.body}", quote=False)
    answer = httpx.post(
        settings.webhook_url.get_secret_value(),
        json={**JsonFormat(Notice).to_plain(notice), "text": text},
        timeout=_TIMEOUT_SECONDS,
    )
    answer.raise_for_status()  # for a redirect too, which is not followed
