"""A site's five tabs, and the screens under each."""

from dataclasses import dataclass

from flask import request

from models.study.report import StudyQuestion
from models.user_roles import Role
from workflows.alerts.setup_steps import SetupStep


@dataclass(frozen=True)
class SiteScreen:
    name: str
    endpoint: str
    also: tuple[str, ...] = ()  # other endpoints or whole blueprints that answer on this screen
    is_of_one_forecast: bool = False
    needs: Role = Role.VIEWER


# Each tab with the endpoint that it leads to.
TABS = {
    ("Overview", "overview.show"): (SiteScreen("Overview", "overview.show", ("overview",)),),
    ("Explain", "explain"): (SiteScreen("Explain", "explain", is_of_one_forecast=True),),
    ("Reports", "issued.briefing"): (
        SiteScreen("Briefing", "issued.briefing", ("issued.issue_or_note",)),
        SiteScreen("Issued", "issued.history", ("issued",), is_of_one_forecast=True),
        SiteScreen("Look back", "issued.known"),
        SiteScreen("Season", "season.of_site"),
        SiteScreen("Track record", "record", ("track_record",), is_of_one_forecast=True),
        SiteScreen("Which monitoring pays?", "study.show", ("study",)),
    ),
    ("Data", "data.overview"): (SiteScreen("Data", "data.overview", ("data",)),),
    ("Setup", "settings.next_step"): (
        SiteScreen("Forecasts", "model.show", ("model",), is_of_one_forecast=True),
        SiteScreen("Levels", "settings.show", ("settings",)),
        SiteScreen("Who is told", "settings.notices", ("settings.change_notices",)),
        SiteScreen("Borrowing", "library.show", ("library",), is_of_one_forecast=True),
        SiteScreen("Embed", "links.show", ("links",), needs=Role.ADMIN),
        SiteScreen("Name, lake and gates", "place.show", ("place",)),
    ),
}
STEPS = {
    SetupStep.DATA: "data.overview",
    SetupStep.FORECAST: "model.show",
    SetupStep.LEVELS: "settings.show",
    SetupStep.RECIPIENTS: "settings.notices",
}
_SCREENS = [screen for screens in TABS.values() for screen in screens]


def current_screen() -> SiteScreen | None:
    """Return the screen of this request. An analyst's tool is under no tab."""
    endpoint, question = request.endpoint or "", request.args.get("question")
    is_other_study = request.blueprint == "study" and question not in (
        None,
        StudyQuestion.MONITORING,
    )
    if is_other_study or "detail" in request.args:
        return None
    named = (s for s in _SCREENS if endpoint in (s.endpoint, *s.also))
    return next(named, None) or next((s for s in _SCREENS if request.blueprint in s.also), None)
