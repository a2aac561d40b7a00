"""Errors whose message is meant for the user."""


class BloomwheelError(Exception):
    """Something the user can put right. The message gives the cause and what to do.

    It names no command or option. How to do it by command goes in `by_command`, which only the
    command line prints.
    """

    def __init__(self, *message: object, by_command: str = "") -> None:
        super().__init__(*message)
        self.by_command = by_command


class NotFoundError(BloomwheelError):
    """The site, model or variable that was asked for does not exist."""


class NoModelError(NotFoundError):
    """The site exists, but has not been trained."""


class ShortHistoryError(BloomwheelError):
    """The site has too few samples to train on alone."""


class ConflictError(BloomwheelError):
    """Someone else changed the same thing first."""


class ForbiddenError(BloomwheelError):
    """The user may not do this."""


class TooManyError(BloomwheelError):
    """A limit of rate was reached."""


class DatabaseDownError(BloomwheelError):
    """The database cannot be written to for now. The same work may succeed later."""


OUT_OF_MEMORY = (
    "There was not enough memory for that, and nothing was stored. Split a large file by year, or "
    "give Bloomwheel more memory."
)
