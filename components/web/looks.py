"""Note that the visitor has looked at some sites."""

from collections.abc import Sequence
from contextlib import suppress

from flask import Response, after_this_request, request

from components.web.context import current_author, current_home
from models.alerts.site_status import SiteStatus
from models.errors import DatabaseDownError
from workflows.alerts.news import note_look
from workflows.sites import ReadOutage


def note_after_answering(statuses: Sequence[SiteStatus], in_full: bool = False) -> None:
    """Store the look once the page has gone out. A page that renews itself is not a look."""
    home, person = current_home(), current_author()

    def note() -> None:
        with suppress(DatabaseDownError, ReadOutage):  # the marks then stay
            note_look(home, person, statuses, in_full)

    def on_close(response: Response) -> Response:
        response.call_on_close(note)
        return response

    if "X-Renewal" not in request.headers:
        after_this_request(on_close)
