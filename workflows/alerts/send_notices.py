"""Send what is in the outbox, and try again what failed, with back-off."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

from models.alerts.notices import Channel, NoticeKind, Recipient
from models.errors import DatabaseDownError
from store.alerts import outbox
from store.alerts.outbox import Delivery, DeliveryState
from store.database import is_recent, writing
from workflows.alerts import channels
from workflows.home import Home

_FIRST_WAIT, _LONGEST_WAIT = timedelta(seconds=15), timedelta(minutes=15)
# A sender that has held a delivery for this long has died.
_CLAIM = timedelta(minutes=2)
_RECORDING_SECONDS = 90
_SERVERS_AT_ONCE = 16

# Each delivery that was tried, with why it failed, or nothing.
Outcomes = dict[Delivery, str]


def send_notices(home: Home, at_once: bool = False) -> Outcomes:
    """`at_once` ends the back-off. Each server has its own thread, so a slow one holds up none."""
    with home.engine.connect() as db:
        due = [each for each in outbox.open_deliveries(db) if _is_due(each, at_once)]
    by_server: dict[Recipient | None, dict[str, list[Delivery]]] = defaultdict(dict)
    for each in due:
        server = None if each.recipient.channel is Channel.EMAIL else each.recipient
        by_server[server].setdefault(each.message_id, []).append(each)
    with ThreadPoolExecutor(_SERVERS_AT_ONCE) as pool:
        queues = [messages.values() for messages in by_server.values()]
        outcomes = list(pool.map(partial(_send_in_order, home), queues))
    return {each: failure for some in outcomes for each, failure in some.items()}


def _is_due(delivery: Delivery, at_once: bool) -> bool:
    if delivery.tried_at is None:
        return True
    if delivery.state is DeliveryState.SENDING:
        return not is_recent(delivery.tried_at, _CLAIM)
    wait = min(_FIRST_WAIT * 2 ** min(delivery.attempts - 1, 10), _LONGEST_WAIT)
    return at_once or not is_recent(delivery.tried_at, wait)


def _send_in_order(home: Home, messages: Iterable[list[Delivery]]) -> Outcomes:
    """Once the server proves unreachable, the rest fail without another wait for it."""
    outcomes: Outcomes = {}
    unreachable = ""
    for message in messages:
        with writing(home.engine) as db:
            claimed = [each for each in message if outbox.claim(db, each)]
        if not claimed:
            continue
        to = [each.recipient for each in claimed]
        refusals = dict.fromkeys(to, unreachable)
        try:
            if not unreachable:
                first = claimed[0]
                refusals = channels.send(home.settings, first.notice, first.message_id, to)
        except channels.UnreachableError as error:
            unreachable = str(error)
            refusals = dict.fromkeys(to, unreachable)
        except Exception as error:
            logging.getLogger(__name__).exception("A notice could not be sent")
            refusals = dict.fromkeys(to, f"A fault ({type(error).__name__}); see the worker's log.")
        tried = {each: refusals.get(each.recipient, "") for each in claimed}
        _record_patiently(home, tried)
        outcomes |= tried
    return outcomes


def _record_patiently(home: Home, tried: Mapping[Delivery, str]) -> None:
    """Through a short outage of the database, since a notice that is not recorded goes again."""
    for each, failure in tried.items():
        if failure:
            logging.getLogger(__name__).warning(
                "A notice of %s did not reach %s. %s", each.notice.site, each.recipient, failure
            )
    for _ in range(_RECORDING_SECONDS):
        try:
            return _record(home, tried)
        except DatabaseDownError:
            time.sleep(1)
    return _record(home, tried)


def _record(home: Home, tried: Mapping[Delivery, str]) -> None:
    with writing(home.engine) as db:
        for each, failure in tried.items():
            if not failure:
                outbox.mark_sent(db, each)
            elif each.notice.kind is NoticeKind.TEST:
                outbox.stop(db, [each], failure)
            else:
                outbox.mark_failed(db, each, failure)
