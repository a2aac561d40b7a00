"""Today: one row for each site, worst first."""

from dataclasses import dataclass

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from components.charts.site_charts import trend_of
from components.web.context import current_author, current_home
from components.web.looks import note_after_answering
from components.web.templating import page
from models.alerts.alarms import Alarm, Cause
from models.alerts.measured import Measured
from models.alerts.site_status import SiteStatus, Status
from models.forecast.summary import CaveatKind
from workflows.admin.first_start import remove_demo_sites
from workflows.admin.health import problems_of
from workflows.alerts.news import news_for
from workflows.alerts.status_cache import site_statuses
from workflows.sites import site_names

routes = Blueprint("today", __name__)
_NOT_A_LEVEL = {Cause.FORECAST: "Likely", Cause.JUMP: "Sensor jump", Cause.NO_LEVEL: "Found"}


@dataclass(frozen=True)
class TodayRow:
    status: SiteStatus

    @property
    def label(self) -> str:
        """The status in a word or two."""
        status = self.status
        if status.active and status.status is not Status.TOXIN:
            return _NOT_A_LEVEL.get(status.active[0].cause, "Alert")
        return status.status.value.replace("_", " ").capitalize()

    @property
    def latest(self) -> Measured | None:
        """The latest result of what the most pressing alarm is about, or else of the target."""
        alarms = (alarm for alarm in self.status.active[:1] if alarm.cause is not Cause.JUMP)
        about = [alarm.variable.name for alarm in alarms]
        return min(self.status.measured, key=lambda m: m.variable.name not in about, default=None)

    @property
    def part(self) -> SiteStatus:
        """The status whose trend and forecast are shown: that result's, if it is forecast."""
        return (self.latest and self.status.of_target(self.latest.variable.name)) or self.status

    def has_caveat(self, kind: str) -> bool:
        caveats = self.part.summary.caveats(7) if self.part.summary else []
        return any(caveat.kind == CaveatKind(kind) for caveat in caveats)

    @property
    def to_answer(self) -> list[Alarm]:
        """The alarms that need someone: those unacknowledged, and then those not yet done."""
        seen = (alarm for alarm in self.status.active if alarm.acknowledged and not alarm.done)
        return [*self.status.unanswered, *seen]


def respond() -> str:
    home = current_home()
    statuses = site_statuses(home)
    note_after_answering(statuses)
    return page(
        "pages/today.html",
        problems=problems_of(home),
        archived=site_names(home, archived=True),
        statuses=statuses,
        rows=list(map(TodayRow, statuses)),
        news=news_for(home, current_author(), statuses),
        trend_of=trend_of,
    )


@routes.post("/remove-demo-sites")
def remove_demo() -> ResponseReturnValue:
    remove_demo_sites(current_home())
    return redirect(f"{request.script_root}/", 303)
