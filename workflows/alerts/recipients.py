"""Who is told of a site: its own recipients, and those in the settings."""

import re
from urllib.parse import urlsplit

import email_validator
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
_MAX_WAIT_MINUTES = 24 * 60
# A utility's own mail relay can serve these domains, which the library would refuse.
for _domain in ("local", "localhost", "test"):
    email_validator.SPECIAL_USE_DOMAIN_NAMES.remove(_domain)


def recipients_in(settings: Settings) -> list[Recipient]:
    """Return the recipients that the settings name. They are told of every site."""
    found = [Recipient(Channel.EMAIL, address) for address in settings.notify_emails]
    if settings.webhook_url.get_secret_value():
        channel = Channel.TEAMS if settings.webhook_format == "teams" else Channel.WEBHOOK
        found.append(Recipient(channel, ""))
    return found


def first_list(home: Home, db: Connection, site: Site) -> list[Recipient]:
    """Return those who hear of everything, each once. Nobody is told of a simulated site."""
    if site.simulated:
        return []
    by_address: dict[str, Recipient] = {}
    for recipient in [*recipients_in(home.settings), *recipients.recipients_of(db, site).values()]:
        by_address.setdefault(_comparable(home.settings, recipient), recipient)
    return list(by_address.values())


def second_list(home: Home, db: Connection, site: Site) -> list[Recipient]:
    """Return those who hear only of alarms that the first list has left unanswered."""
    first = {_comparable(home.settings, recipient) for recipient in first_list(home, db, site)}
    own = recipients.recipients_of(db, site, is_second=True).values()
    return [recipient for recipient in own if _comparable(home.settings, recipient) not in first]


def everyone_told_of(home: Home, db: Connection, site: Site) -> list[Recipient]:
    return [*first_list(home, db, site), *second_list(home, db, site)]


def add_recipients(
    home: Home, site_name: str, channel: str, typed: str, is_second: bool = False
) -> None:
    """Add one webhook, or any number of e-mail addresses. One on the list is passed over."""
    new = {_comparable(home.settings, recipient): recipient for recipient in _parse(channel, typed)}
    with write_site(home, site_name) as (db, site):
        if site.simulated:
            raise BloomwheelError("A simulated demo site sends no notices.")
        same = recipients.recipients_of(db, site, is_second).values()
        other = list(recipients.recipients_of(db, site, not is_second).values())
        for recipient in other + (recipients_in(home.settings) if is_second else []):
            if _comparable(home.settings, recipient) in new:
                raise BloomwheelError(
                    f"{recipient} is on the {'first' if is_second else 'second'} list already, and "
                    "can be on only one."
                )
        for recipient in same:
            new.pop(_comparable(home.settings, recipient), None)
        if len(same) + len(other) + len(new) > MAX_RECIPIENTS:
            raise BloomwheelError(f"A site has up to {MAX_RECIPIENTS} recipients.")
        for recipient in new.values():
            recipients.add_recipient(db, site, recipient, is_second)


def remove_recipient(home: Home, site_name: str, key: int, author: str) -> None:
    with write_site(home, site_name) as (db, site):
        own = recipients.recipients_of(db, site) | recipients.recipients_of(db, site, True)
        if recipient := own.get(key):
            recipients.remove_recipient(db, site, key)
            if recipient not in everyone_told_of(home, db, site):
                recipients.set_told(db, site, recipient, None)
                owed = [e for e in outbox.open_deliveries(db, site) if e.recipient == recipient]
                outbox.stop(db, owed, f"{author or 'An admin'} removed this recipient.")


def set_reminder_wait(home: Home, site_name: str, minutes: str) -> None:
    """Set how long an urgent alarm waits to be acknowledged before it is sent again."""
    if minutes.strip() not in map(str, range(5, _MAX_WAIT_MINUTES + 1)):
        raise BloomwheelError(f"Give a whole number of minutes from 5 to {_MAX_WAIT_MINUTES:,}.")
    with write_site(home, site_name) as (db, site):
        recipients.set_remind_minutes(db, site, int(minutes))


def parse_email_address(text: str) -> str:
    """Return an address as any mail server can take it, or say what is wrong with it."""
    try:
        checked = email_validator.validate_email(
            text, check_deliverability=False, globally_deliverable=False, allow_smtputf8=False
        )
    except email_validator.EmailNotValidError as error:
        raise BloomwheelError(f'"{text:.60}" is not an e-mail address. {error}') from None
    return checked.ascii_email or checked.normalized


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
    """Read addresses as typed, or as mail programs copy them: "Ng, Ana" <ana@example.org>; ..."""
    addresses = [each for each in re.split(r"[\s,;<>]+", typed) if "@" in each or "<" not in typed]
    return list(map(parse_email_address, list(filter(None, addresses)) or [typed]))


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        is_whole = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_whole and text.isprintable() and " " not in text
