"""HTML from templates. Everything that a template prints is escaped."""

from pathlib import Path
from urllib.parse import unquote

from flask import request, url_for
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from components.web.access import visitor
from components.web.context import current_home, current_target
from components.web.forms import seen_field, with_fields_locked, with_tokens
from components.web.navigation import STEPS, TABS, current_screen
from models import words
from models.alerts.levels import thresholds_for
from models.days import local_day, now, to_date, to_day
from models.explain import model_words
from models.gates import lowest_in_pigment
from models.site_log import EVENTS
from models.user_roles import Role
from workflows.alerts.setup_steps import missing_steps
from workflows.forecast.targets import targets_of
from workflows.sites import find_site, site_names

ASSETS = Path(__file__).parents[2] / "assets"

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(
    words=words,
    model_words=model_words,
    event_letters=EVENTS,
    lowest_in_pigment=lowest_in_pigment,
    seen_field=seen_field,
    thresholds_for=thresholds_for,
    url_for=url_for,
)
_templates.filters.update(
    number=words.number,
    amount=words.amount,
    factor=words.factor,
    chance=words.chance,
    day_name=words.day_name,
    capital=words.capital,
    counted=words.count,
    percent=lambda share: f"{share:.0%}".replace("-", "−"),
    decimal=lambda value, places=2: f"{value:.{places}f}".replace("-", "−"),
    moment=words.moment,
    to_date=to_date,
    to_day=to_day,
    local_day=local_day,
)


def fragment(template: str, **values: object) -> str:
    return _templates.get_template(template).render(values)


def page(template: str, **values: object) -> str:
    """Draw a whole page, with the site chooser and the navigation around it."""
    who = visitor()
    sites = site_names(current_home()) if who.may(Role.VIEWER) else []
    place = request.view_args or {}
    shown = (
        find_site(current_home(), place["site"])
        if who.may(Role.VIEWER) and "site" in place
        else None
    )
    site = shown.name if shown else None
    targets = targets_of(current_home(), site) if site else []
    screen, archived_at = current_screen() if site else None, shown and shown.archived_at
    is_guided = screen and screen.endpoint in ("overview.show", *STEPS.values())
    is_read_only = who.role is Role.VIEWER or (archived_at and request.blueprint != "place")
    html = fragment(
        template,
        tabs=TABS,
        here=screen,
        setup_steps=STEPS,
        missing=missing_steps(current_home(), site) if site and is_guided else [],
        is_read_only=is_read_only,
        sites=sites,
        site=site,
        archived_at=archived_at,
        targets=targets,
        chosen_target=next(
            (target for target in targets[1:] if target.name == current_target()), None
        ),
        lake_name=place.get("lake") if who.may(Role.VIEWER) else None,
        section=request.endpoint,
        root=request.script_root,
        visitor=who,
        at=now(),
        embedded=request.blueprint == "embed",
        **values,
    )
    return with_tokens(with_fields_locked(html) if is_read_only else html)


def site_in(path: str) -> str:
    """Return the site that a path like /sites/NAME/explain is about."""
    return unquote(path.split("/")[-2])
