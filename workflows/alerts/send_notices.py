"""Send what is in the outbox, and try again what failed, with back-off.

Each recipient has a thread of their own, so that none waits for another. A site's notices reach a
recipient in the order in which they were written.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import timedelta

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
_RECORDING_SECONDS = 80
_TURN_SECONDS = 0.5

# Each delivery that was tried, with why it failed, or nothing.
Outcomes = dict[Delivery, str]

_senders: dict[tuple[Home, Recipient], threading.Thread] = {}
_starting, _mail_turn = threading.Lock(), threading.Lock()


def send_notices(home: Home, at_once: bool = False) -> Outcomes:
    """Send all that is due, and wait for the answers. `at_once` ends the back-off."""
    outcomes: Outcomes = {}
    for sender in start_sending(home, at_once, outcomes):
        sender.join()
    return outcomes


def start_sending(
    home: Home, at_once: bool = False, outcomes: Outcomes | None = None
) -> list[threading.Thread]:
    """Start a thread for each recipient who has something due, unless one is already at work."""
    queues: dict[Recipient, dict[int, list[Delivery]]] = defaultdict(lambda: defaultdict(list))
    started = []
    with _starting:
        for key in [key for key, sender in _senders.items() if not sender.is_alive()]:
            del _senders[key]
        with home.engine.connect() as db:
            for delivery in outbox.open_deliveries(db):
                queues[delivery.recipient][delivery.site_id].append(delivery)
        for recipient, by_site in queues.items():
            due = [queue for queue in by_site.values() if _is_due(queue[0], at_once)]
            if due and (home, recipient) not in _senders:
                work = [home, due, {} if outcomes is None else outcomes]
                sender = threading.Thread(target=_send_queues, args=work, daemon=True)
                _senders[home, recipient] = sender
                sender.start()
                started.append(sender)
    return started


def _is_due(delivery: Delivery, at_once: bool) -> bool:
    if delivery.tried_at is None:
        return True
    if delivery.state is DeliveryState.SENDING:
        return not is_recent(delivery.tried_at, _CLAIM)
    wait = min(_FIRST_WAIT * 2 ** min(delivery.attempts - 1, 10), _LONGEST_WAIT)
    return at_once or not is_recent(delivery.tried_at, wait)


def _send_queues(home: Home, queues: Sequence[Sequence[Delivery]], outcomes: Outcomes) -> None:
    """Send each site's notices to one recipient. One that must arrive holds back those after it."""
    for queue in queues:
        for delivery in queue:
            with _turn() if delivery.recipient.channel is Channel.EMAIL else nullcontext():
                with writing(home.engine) as db:
                    if not outbox.claim(db, delivery):
                        break
                failure = outcomes[delivery] = _send(home, delivery)
            kind = delivery.notice.kind
            gives_way = kind is NoticeKind.TEST or not (kind.must_arrive or delivery is queue[-1])
            _record_patiently(home, delivery, failure, gives_way)
            if failure and not gives_way:
                break


@contextmanager
def _turn() -> Iterator[None]:
    """Take turns at the mail server, which allows few connections. A slow turn is cut short."""
    _mail_turn.acquire()
    is_over = threading.Event()

    def pass_on() -> None:
        is_over.wait(_TURN_SECONDS)
        _mail_turn.release()

    threading.Thread(target=pass_on, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


def _send(home: Home, delivery: Delivery) -> str:
    notice, recipient = delivery.notice, delivery.recipient
    try:
        failure = channels.send(home.settings, notice, delivery.message_id, recipient)
    except Exception as error:
        logging.getLogger(__name__).exception("A notice could not be sent")
        return f"A fault ({type(error).__name__}); see the worker's log."
    if failure:
        logging.getLogger(__name__).warning(
            "A notice of %s did not reach %s. %s", notice.site, recipient, failure
        )
    return failure


def _record_patiently(home: Home, delivery: Delivery, failure: str, gives_way: bool) -> None:
    """Record an answer through a short outage of the database, or the notice would go again."""
    deadline = time.monotonic() + _RECORDING_SECONDS
    while True:
        try:
            with writing(home.engine) as db:
                if not failure:
                    outbox.mark_sent(db, delivery)
                elif gives_way:
                    outbox.stop(db, [delivery], failure)
                else:
                    outbox.mark_failed(db, delivery, failure)
            return
        except DatabaseDownError:
            if time.monotonic() > deadline:
                raise
            time.sleep(1)
