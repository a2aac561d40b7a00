"""A site's alert levels and lab delays."""

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from components.context import current_home
from components.templating import page
from models.alerts import PRESETS, WARNING_CHANCE
from models.errors import BloomwheelError
from models.explain import words
from workflows import site_settings
from workflows.site_settings import SiteSettings, TypedLevel


def respond(site: str) -> ResponseReturnValue:
    settings = site_settings.settings_of(current_home(), site)
    problem, typed = "", None
    if request.method == "POST":
        form = request.form
        if form.get("do") == "levels":
            columns = map(form.getlist, ("name", "threshold", "variable", "action"))
            typed = list(map(TypedLevel, *columns))
        try:
            _save(site, typed)
            return redirect(url_for("settings", site=site, saved=form.get("do")), 303)
        except BloomwheelError as error:
            problem = str(error)
    html = page(
        "settings.html",
        settings=settings,
        rows=_rows(settings, typed),
        presets={preset.framework: preset for preset in PRESETS},
        warning_chance=WARNING_CHANCE,
        max_delay=site_settings.MAX_DELAY_DAYS,
        problem=problem,
        saved="" if problem else request.args.get("saved", ""),
    )
    return html, 400 if problem else 200


def _save(site: str, typed: list[TypedLevel] | None) -> None:
    home, form = current_home(), request.form
    if typed is not None:
        removed = form.getlist("remove")
        kept = [row for place, row in enumerate(typed) if str(place) not in removed]
        site_settings.set_levels(home, site, kept)
    elif form.get("do") == "preset":
        site_settings.add_preset(home, site, form["framework"], form["variable"])
    else:
        delays = dict(zip(form.getlist("group"), form.getlist("days"), strict=False))
        site_settings.set_delays(home, site, delays)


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
