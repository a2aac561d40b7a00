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
        """Name the recipient in a way that is safe to show.

        All of a webhook's address but its host is a secret.
        """
        if self.channel is Channel.EMAIL:
            return self.address
        where = f"at {urlsplit(self.address).hostname}" if self.address else "in the settings"
        return f"the {'Teams ' if self.channel is Channel.TEAMS else ''}webhook {where}"


class NoticeKind(StrEnum):
    RESULT = "result"  # of new results at a level
    STATUS = "status"  # of any other alarm that is raised or ends
    REMINDER = "reminder"  # of an alarm that nobody has answered
    DIGEST = "digest"  # of housekeeping
    TEST = "test"  # it is tried once

    @property
    def must_arrive(self) -> bool:
        """Whether it is tried until it arrives. Any other gives way to a newer notice."""
        return self in (NoticeKind.RESULT, NoticeKind.STATUS)


@dataclass(frozen=True)
class Notice:
    site: str
    kind: NoticeKind
    status: Status
    subject: str
    body: str

    @property
    def topic(self) -> str:
        """The subject, without the names of the product and the site."""
        return self.subject.partition(": ")[2]
