"""The rules of every write: a repeat does nothing, and a stale one says what has changed."""

import hashlib
import time
from collections.abc import Iterable, Sequence

from models import words
from models.errors import ConflictError
from store import writes
from store.database import writing
from workflows.home import Home

PATIENCE_SECONDS = 60


def require_unchanged(seen: Iterable[str] | None, current: Sequence[str]) -> None:
    """Call it under the write lock. Both describe the object in phrases, as the user reads them.

    `seen` is what the user's page showed. A command or a program, which saw nothing, gives None.
    """
    if seen is None or (before := set(seen)) == set(current):
        return
    parts = ["Someone else changed this after you opened the page."]
    if new := [each for each in current if each not in before]:
        parts.append(f"Now: {words.listed(new, 8)}.")
    if gone := sorted(before - set(current)):
        parts.append(f"No longer: {words.listed(gone, 8)}.")
    raise ConflictError(" ".join([*parts, "Check it, and try again."]))


def begin(home: Home, request: str) -> str | None:
    """Begin a write.

    Return None for the first of its kind, and for a repeat where the first led.
    """
    key, deadline = _digest(request), time.monotonic() + PATIENCE_SECONDS
    while True:
        with writing(home.engine) as db:
            outcome = writes.claim(db, key)
        if outcome != writes.UNDER_WAY:
            return outcome
        if time.monotonic() > deadline:
            raise ConflictError(
                "That was already sent, and has not finished. Open the page again to see whether "
                "it was saved."
            )
        time.sleep(0.1)


def finish(home: Home, request: str, outcome: str | None) -> None:
    """Note a write's outcome. With no outcome the write was refused, and may be tried again."""
    with writing(home.engine) as db:
        writes.settle(db, _digest(request), outcome)


def _digest(request: str) -> str:
    return hashlib.sha256(request.encode(errors="replace")).hexdigest()
