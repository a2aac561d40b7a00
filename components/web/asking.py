"""Ask before any form ends an alarm, and send the form again with the person's reason."""

from contextlib import ExitStack

from flask import Flask, g, request
from flask.typing import ResponseReturnValue

from components.web.context import current_author
from components.web.forms import TOKEN
from components.web.templating import page
from workflows.consent import Person, WouldEndAlarms, acting
from workflows.typed_values import MAX_NAME, parse_note

_ALARMS, _REASON, _NAME = _FIELDS = ("ends_alarm", "ending_reason", "ending_author")


def install(server: Flask) -> None:
    """Call it after `access.install`, which finds who is asking."""
    server.before_request(_name_the_person)
    server.teardown_request(lambda _: g.pop("acting", ExitStack()).close())
    server.register_error_handler(WouldEndAlarms, _ask)


def _name_the_person() -> None:
    form = request.form
    if request.method == "POST" and not request.is_json:
        name = current_author() or parse_note(form.get(_NAME, ""))[:MAX_NAME]
        agreed = frozenset(form.getlist(_ALARMS, int))
        g.acting = ExitStack()
        g.acting.enter_context(acting(Person(name, parse_note(form.get(_REASON, "")), agreed)))


def _ask(refusal: WouldEndAlarms) -> ResponseReturnValue:
    form = request.form
    return page(
        "pages/ends_alarms.html",
        by_site=refusal.by_site,
        fields=[pair for pair in form.items(multi=True) if pair[0] not in (TOKEN, *_FIELDS)],
        path=request.full_path.rstrip("?"),
        reason=form.get(_REASON) or form.get("reason", ""),
        author=form.get(_NAME, ""),
    ), 409
