"""Who is told of a site: its own recipients, and those in the settings."""

import re
from urllib.parse import urlsplit

from sqlalchemy import Connection

from models.alerts.notices import Channel, Recipient
from models.errors import BloomwheelError
from store.alerts import outbox, recipients
from store.sites import Site
from workflows.home import Home
from workflows.settings import Settings
from workflows.sites import write_site

MAX_RECIPIENTS = 50
_MAX_ADDRESS = 2_000
_EMAIL = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[a-z0-9-]+(\.[a-z0-9-]+)*", re.ASCII | re.IGNORECASE)


def recipients_in(settings: Settings) -> list[Recipient]:
    """They are told of every site."""
    found = [Recipient(Channel.EMAIL, address) for address in settings.notify_emails]
    if settings.webhook_url.get_secret_value():
        channel = Channel.TEAMS if settings.webhook_format == "teams" else Channel.WEBHOOK
        found.append(Recipient(channel, ""))
    return found


def everyone_told_of(home: Home, db: Connection, site: Site) -> list[Recipient]:
    """Each address once. Nobody is told of a simulated site."""
    if site.simulated:
        return []
    by_address: dict[str, Recipient] = {}
    for each in [*recipients_in(home.settings), *recipients.recipients_of(db, site).values()]:
        by_address.setdefault(_comparable(home.settings, each), each)
    return list(by_address.values())


def add_recipients(home: Home, site_name: str, channel: str, typed: str) -> None:
    """One webhook, or any number of e-mail addresses. One that is already there is passed over."""
    new = _parse(channel, typed)
    with write_site(home, site_name) as (db, site):
        if site.simulated:
            raise BloomwheelError("A simulated demo site sends no notices.")
        own = list(recipients.recipients_of(db, site).values())
        for each in new:
            if _comparable(home.settings, each) not in {_comparable(home.settings, r) for r in own}:
                recipients.add_recipient(db, site, each)
                own.append(each)
            if len(own) > MAX_RECIPIENTS:
                raise BloomwheelError(f"A site has up to {MAX_RECIPIENTS} recipients.")


def remove_recipient(home: Home, site_name: str, key: int, author: str) -> None:
    with write_site(home, site_name) as (db, site):
        if recipient := recipients.recipients_of(db, site).get(key):
            recipients.remove_recipient(db, site, recipient)
            if recipient not in everyone_told_of(home, db, site):
                owed = [e for e in outbox.open_deliveries(db, site) if e.recipient == recipient]
                outbox.stop(db, owed, f"{author or 'An admin'} removed this recipient.")


def _comparable(settings: Settings, recipient: Recipient) -> str:
    if recipient.channel is Channel.EMAIL:
        return recipient.address.casefold()
    return recipient.address or settings.webhook_url.get_secret_value()


def _parse(channel: str, typed: str) -> list[Recipient]:
    if not 0 < len(typed.strip()) <= _MAX_ADDRESS:
        raise BloomwheelError(f"Give an address, in up to {_MAX_ADDRESS:,} characters.")
    if channel == Channel.EMAIL:
        return [Recipient(Channel.EMAIL, address) for address in _email_addresses(typed)]
    if channel not in (Channel.WEBHOOK, Channel.TEAMS):
        raise BloomwheelError("Choose how to tell them.")
    if not _is_web_address(typed.strip()):
        raise BloomwheelError("A webhook's address starts with https:// and has no spaces.")
    return [Recipient(Channel(channel), typed.strip())]


def _email_addresses(typed: str) -> list[str]:
    """As typed, or as a mail program copies them: "Ng, Ana" <ana@example.org>; ..."""
    addresses = [each for each in re.split(r"[\s,;<>]+", typed) if "@" in each or "<" not in typed]
    addresses = list(filter(None, addresses)) or [typed]
    for address in addresses:
        if not _EMAIL.fullmatch(address):
            raise BloomwheelError(f'"{address:.60}" is not an e-mail address.')
    return addresses


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        is_whole = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_whole and text.isprintable() and " " not in text
