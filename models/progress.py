"""Progress through work that has stages."""

from collections.abc import Callable, Iterator, Sequence

# Called with the steps done and the steps in all.
Progress = Callable[[int, int], None]
WHOLE = 10_000


def ignore_progress(done: int, total: int) -> None:
    """Report nothing, for work too short to report on."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Report one stage's progress as the span from `start` to `end` of the whole."""
    return lambda done, total: progress(
        round(WHOLE * (start + (end - start) * done / total)), WHOLE
    )


def with_progress[Item](items: Sequence[Item], progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items, 1):
        yield item
        progress(done, len(items))
