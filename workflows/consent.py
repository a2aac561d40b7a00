"""A person's consent to the alarms that their act would end.

Any write can end an alarm, so the rule is kept where every write ends, and not in each workflow. An
interface that can ask names its user with `acting`. Without that nobody is asked, and an alarm that
has lost its result, level or forecast holds.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from models.alerts.alarms import AlarmChange


@dataclass(frozen=True)
class Person:
    name: str
    reason: str = ""
    # The alarms that they have agreed to end, by id. None where their screen has already said so.
    agreed: frozenset[int] | None = frozenset()

    def has_agreed_to(self, change: AlarmChange) -> bool:
        is_named = self.agreed is None or change.alarm.id in self.agreed
        return is_named and bool(self.name and self.reason)


class WouldEndAlarms(Exception):
    """Nothing was stored, since the person has yet to agree. No route should handle this."""

    def __init__(self, by_site: dict[str, Sequence[AlarmChange]]) -> None:
        super().__init__(" ".join(one.text for changes in by_site.values() for one in changes))
        self.by_site = by_site


_person: ContextVar[Person | None] = ContextVar("person", default=None)


def person_acting() -> Person | None:
    return _person.get()


@contextmanager
def acting(person: Person | None) -> Iterator[None]:
    with _person.set(person):
        yield
