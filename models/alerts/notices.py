"""A notice, and who it is for."""

from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import urlsplit

from models.alerts.site_status import Status


class Channel(StrEnum):
    EMAIL = "e-mail"
    WEBHOOK = "webhook"
    TEAMS = "Teams"


@dataclass(frozen=True)
class Recipient:
    channel: Channel
    # The webhook in the settings has none here, which keeps that secret out of the database.
    address: str

    def __str__(self) -> str:
        """Safe to show: all of a webhook's address but its host is a secret."""
        if self.channel is Channel.EMAIL:
            return self.address
        where = f"at {urlsplit(self.address).hostname}" if self.address else "in the settings"
        return f"the {'Teams ' if self.channel is Channel.TEAMS else ''}webhook {where}"


class NoticeKind(StrEnum):
    RESULT = "result"  # of new results at a level. It is tried until it arrives.
    STATUS = "status"  # of a change of status. The site's next notice replaces it.
    TEST = "test"  # it is tried once


@dataclass(frozen=True)
class Notice:
    site: str
    kind: NoticeKind
    status: Status
    subject: str
    body: str
