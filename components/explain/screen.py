"""A view together with the forecast that it is looking at: what every panel draws from."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from components.charts.axes import Axis, axis_over
from components.charts.figures import Figure
from components.explain.controls import calls
from components.explain.view import Message, View
from components.web.access import Visitor
from components.web.templating import fragment
from models.alerts.levels import AlertLevel
from models.alerts.measured import Measured, latest_of
from models.arrays import Flags
from models.days import today
from models.explain.consensus import Votes
from models.explain.leading_rules import DayRule
from models.explain.sources import SourceVote
from models.forecast.day_inputs import DayInputs
from models.forecast.edits import Address, Overlay, source_address
from models.forecast.model import MetaEnsemble
from models.forecast.outlook import Outlook
from models.forecast.pruning import Edited
from models.forecast.scale import from_log
from models.forecast.trees import SEASON_RECIPE
from models.memoize import memoize
from models.record import Variable
from models.user_roles import Role
from workflows.forecast.current_values import CurrentValue, current_values_on
from workflows.forecast.open_site import ModelAndData, OpenSite
from workflows.forecast.predict import Forecast, forecast_on, latest_day
from workflows.home import Home


@dataclass(frozen=True)
class Panel:
    html: str
    figure: Figure | None = None


@dataclass(frozen=True, eq=False)
class Screen:
    home: Home
    site: OpenSite
    view: View
    visitor: Visitor
    message: Message | None = None

    @cached_property
    def day(self) -> int:
        return latest_day(self.site.model_and_data) if self.view.day is None else self.view.day

    @property
    def is_latest(self) -> bool:
        return self.day >= latest_day(self.site.model_and_data)

    @property
    def can_save(self) -> bool:
        return self.visitor.may(Role.EDITOR) and self.site.is_current

    @cached_property
    def stored_checksum(self) -> int:
        """It changes with anything that is stored for the site, and with the date."""
        site = self.site
        stored = (site.site, site.version.number, site.is_current, self.visitor, today())
        return zlib.crc32(repr(stored).encode())

    @cached_property
    def overlay(self) -> Overlay:
        """The saved edits, and then the draft."""
        return self.site.saved.after(self.view.draft)

    @cached_property
    def forecast(self) -> Forecast:
        return forecast_on(self.site.model_and_data, self.day, self.overlay, self.view.what_if)

    @cached_property
    def latest(self) -> Measured:
        return _latest_sample(self.site.model_and_data, self.day, self.site.levels)

    @property
    def thresholds(self) -> list[float]:
        return [level.threshold for level in self.site.target_levels]

    @cached_property
    def rules_under_edits(self) -> list[DayRule]:
        return self.forecast.rules(self.view.horizon)

    @cached_property
    def day_rules(self) -> list[DayRule]:
        """As they stand before any of them is pruned."""
        if not self.overlay.rules:
            return self.rules_under_edits
        return self.forecast.under(replace(self.overlay, steps={}, rules={})).rules(
            self.view.horizon
        )

    @cached_property
    def proposed(self) -> Forecast:
        """The forecast if the proposal were made."""
        edits = [self.view.proposal] if self.view.proposal else []
        return self.forecast.under(self.forecast.overlay.after(edits))

    @property
    def target(self) -> Variable:
        return self.site.model.target

    @property
    def offset(self) -> float:
        return self.site.model.offset

    def value_at(self, log_value: float) -> float:
        """Return a log value in the target's unit."""
        return float(from_log(log_value, self.offset))

    @property
    def variables(self) -> dict[str, Variable]:
        return self.site.variables

    @property
    def meta_ensemble(self) -> MetaEnsemble:
        return self.site.model.meta_ensembles[self.view.horizon]

    @property
    def day_inputs(self) -> DayInputs:
        return self.forecast.inputs_by_horizon[self.view.horizon]

    @property
    def edited(self) -> Edited:
        return self.forecast.edited[self.view.horizon]

    @property
    def outlook(self) -> Outlook:
        return self.forecast.outlooks[self.view.horizon]

    @cached_property
    def votes(self) -> Votes:
        return self.forecast.votes(self.view.horizon)

    @cached_property
    def current_values(self) -> dict[str, CurrentValue]:
        return current_values_on(self.site.model_and_data, self.day)

    @property
    def variable(self) -> Variable:
        return self.variables[self.view.variable or self.target.name]

    @cached_property
    def is_offered(self) -> Flags:
        """[ensembles]: the new branches that wait for a decision."""
        offered = self.site.model.plan.offered
        return np.array(
            [ensemble.recipe.branch in offered for ensemble in self.meta_ensemble.ensembles]
        )

    @cached_property
    def changed_by_discount(self) -> Flags:
        """[ensembles, trees, nodes]: arcs that the proposed discount moves, or else the last."""
        view, other = self.view, self.forecast
        if view.proposal and view.proposal.days:
            other = self.proposed
        elif view.draft and view.draft[-1].days:
            other = self.forecast.under(self.site.saved.after(view.draft[:-1]))
        return abs(other.edited[view.horizon].departure - self.edited.departure) > 1e-9

    def value_of(self, name: str) -> float:
        """Return what the model reads for a variable: NaN if it is stale and no what-if sets it."""
        current = self.current_values[name]
        return self.view.what_if.get(name, current.value if current.fresh else float("nan"))

    def axis_of(self, name: str) -> Axis:
        return _axis(self.current_values[name], self.offset if name == self.target.name else None)

    def plot_axis_of(self, name: str) -> Axis:
        """Return a variable's axis, stretched to hold a what-if that lies beyond the record."""
        return self.axis_of(name).including(self.value_of(name))

    @cached_property
    def source_votes(self) -> list[SourceVote]:
        return self.forecast.source_votes(self.view.horizon)

    def vote_of(self, ensemble: int) -> SourceVote:
        """Return the vote of the source that an ensemble belongs to."""
        return next(vote for vote in self.source_votes if ensemble in vote.source.places)

    def source_address(self, ensemble: int) -> Address:
        return source_address(self.meta_ensemble, ensemble)

    @cached_property
    def season_r2(self) -> float | None:
        """What the date alone explained on later days, for a source's R² to be set against."""
        records = (e.held_out for e in self.meta_ensemble.sources if e.recipe == SEASON_RECIPE)
        return next((record.r2 for record in records if record), None)

    @cached_property
    def unheard_groups(self) -> dict[str, str]:
        """The site's data groups that no source reads, each with the reason."""
        model, heard = self.site.model, {g for vote in self.source_votes for g in vote.groups}
        others = (each for name, each in self.site.record.items() if name != self.target.name)
        reasons = {}
        for group in sorted({each.variable.group for each in others} - heard):
            if group not in model.groups:
                reasons[group] = (
                    "It came after this model was trained. Train again to give it a say."
                )
            elif group not in model.groups_in_play:
                reasons[group] = "It was rejected in a review."
            elif model.is_from_earlier_release:
                reasons[group] = "This model is from an earlier Bloomwheel. Train again."
            else:
                reasons[group] = "It has too few recent values, or they hardly vary."
        return reasons

    def ensemble_name(self, ensemble: int) -> str:
        vote = self.vote_of(ensemble)
        places = vote.source.places
        return f"{vote.name}, ensemble {places.index(ensemble) + 1}" if places[1:] else vote.name

    def view_with(self, *fields: str) -> View:
        """Return the view with only those fields kept, and those that say which model it is of."""
        kept = ("site", "pinned", "issued", "target", "key", "version", *fields)
        return View(**{name: getattr(self.view, name) for name in kept})

    def render(self, template: str, **values: object) -> str:
        name = f"explain/{template}.html"
        return fragment(name, screen=self, view=self.view, calls=calls, **values)


@memoize(2)
def _axis(current: CurrentValue, offset: float | None) -> Axis:
    return axis_over(current.seen, current.variable, offset)


@memoize(4)
def _latest_sample(
    model_and_data: ModelAndData, day: int, levels: tuple[AlertLevel, ...]
) -> Measured:
    return latest_of(model_and_data.target_series.known_by(day), levels)
