"""An entry in a site's log."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

CLEANING, PROBE_SWAP, ALGAECIDE = "cleaning", "probe swap", "algaecide treatment"
CHANGE_OF_INTAKE = "change of intake"
# What can be done to a lake or its sensors, each with its letter on the charts.
TREATMENTS = {ALGAECIDE: "A", "carbon dose": "D", CHANGE_OF_INTAKE: "I"}
EVENTS = {CLEANING: "C", PROBE_SWAP: "P", **TREATMENTS}


class Kind(StrEnum):
    """The log stores these values. Entries of the same moment follow this order."""

    IMPORTED = "imported"
    CORRECTED = "corrected"
    WITHDRAWN = "withdrawn"
    EXCLUDED = "excluded"
    EDITED = "edited"
    ISSUED = "issued"
    # The timeline reads the kinds above from their own tables. The log holds those below.
    RECOMMENDED = "recommended"
    DECIDED = "decided"
    NOTED = "noted"
    EVENT = "event"
    SETTINGS = "settings"  # its name, lake or gates
    LEVELS = "levels"
    ALARM = "alarm"
    ACKNOWLEDGED = "acknowledged"
    DONE = "done"
    ENDED = "alarm ended"
    SENT = "notice sent"
    NOT_SENT = "notice failed"


@dataclass(frozen=True)
class Entry:
    at: datetime
    kind: Kind
    author: str
    text: str
    topic: str = ""  # which of `EVENTS` it is, or the subject of a notice
    day: int | None = None  # on which an event took place
    issued_id: int | None = None
    alarm_id: int | None = None
    withdrawn_at: datetime | None = None
    id: int = 0
    import_id: int | None = None


@dataclass(frozen=True)
class Event:
    """Something that was done to the lake or a sensor, as charts and reports show it."""

    kind: str  # one of `EVENTS`
    day: int
    note: str
