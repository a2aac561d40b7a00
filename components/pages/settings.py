"""A site's alert levels, lab delays and embed links."""

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.web.access import is_single_user
from components.web.context import current_home
from components.web.templating import page
from models.alert_levels import PRESETS, WARNING_CHANCE
from models.errors import BloomwheelError
from models.explain import words
from workflows.admin import keys
from workflows.alerts import levels
from workflows.alerts.levels import SiteSettings, TypedLevel
from workflows.data import lab_delays

routes = Blueprint("settings", __name__, url_prefix="/sites/<site>/settings")


@routes.get("")
def show(
    site: str, problem: str = "", typed: list[TypedLevel] | None = None, new_key: str = ""
) -> str:
    home = current_home()
    settings = levels.settings_of(home, site)
    return page(
        "pages/settings.html",
        settings=settings,
        rows=_rows(settings, typed),
        presets={preset.framework: preset for preset in PRESETS},
        warning_chance=WARNING_CHANCE,
        delays=lab_delays.delays_of(home, site),
        max_delay=lab_delays.MAX_DELAY_DAYS,
        problem=problem,
        saved=request.args.get("saved", "") if request.method == "GET" else "",
        links=keys.keys_of(home, site_name=site),
        new_key=new_key,
        single_user=is_single_user(),
        parents=home.settings.frame_parents,
    )


@routes.post("")
def change(site: str) -> ResponseReturnValue:
    form, typed = request.form, None
    if form.get("do") == "levels":
        columns = [form.getlist(field) for field in ("name", "threshold", "variable", "action")]
        typed = [TypedLevel(*row) for row in zip(*columns, strict=False)]
    try:
        _save(site, typed)
    except BloomwheelError as error:
        return show(site, str(error), typed), 400
    return redirect(url_for(".show", site=site, saved=form.get("do")), 303)


def _save(site: str, typed: list[TypedLevel] | None) -> None:
    home, form = current_home(), request.form
    if typed is not None:
        removed = form.getlist("remove")
        kept = [row for place, row in enumerate(typed) if str(place) not in removed]
        levels.set_levels(home, site, kept)
    elif form.get("do") == "preset":
        levels.add_preset(home, site, form["framework"], form["variable"])
    else:
        delays = dict(zip(form.getlist("group"), form.getlist("days"), strict=False))
        lab_delays.set_delays(home, site, delays)


def _rows(settings: SiteSettings, typed: list[TypedLevel] | None) -> list[tuple[TypedLevel, str]]:
    """Each row of the form with its framework. After a mistake, the rows are as they were typed."""
    if typed is not None:
        return [(row, "") for row in typed]
    rows = [
        (
            TypedLevel(level.name, words.number(level.threshold, 12), level.variable, level.action),
            level.framework,
        )
        for level in settings.levels
    ]
    return [*rows, (TypedLevel("", "", settings.target, ""), "")]
