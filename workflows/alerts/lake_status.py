"""The statuses of a lake's sites, side by side."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from models.alerts.levels import AlertLevel, levels_for
from models.alerts.measured import Measured
from models.alerts.site_status import SiteStatus, Status
from models.forecast.summary import Peak
from models.measures.counterparts import converted, counterparts
from models.measures.finished_water import is_finished
from models.record import Variable
from workflows.alerts.status_cache import cached_status
from workflows.home import Home
from workflows.lakes import sites_of_lake


@dataclass(frozen=True)
class LakeStatus:
    name: str | None  # None for sites that stand alone
    sites: tuple[SiteStatus, ...]  # worst first

    @property
    def worst(self) -> SiteStatus:
        return self.sites[0]

    @property
    def is_all_clear(self) -> bool:
        return all(site.status is Status.CLEAR for site in self.sites)

    @property
    def intakes(self) -> list[str]:
        return [site.site for site in self.sites if site.is_intake]

    @property
    def colours(self) -> dict[str, int]:
        """Each site's place among the lake's, which gives it one colour on every chart."""
        in_order = sorted(self.sites, key=lambda site: (not site.is_intake, site.site))
        return {site.site: place for place, site in enumerate(in_order)}

    @cached_property
    def by_variable(self) -> dict[Variable, list[SiteStatus]]:
        """What any site forecasts or has levels on, with each site's part in one unit."""
        in_order = sorted(self.sites, key=lambda site: self.colours[site.site])
        parts = [site.by_variable for site in in_order]
        names = [site.measured[0].variable.name for site in in_order if site.history]
        names += [summary.target for site in in_order for summary in site.summaries]
        names += [level.variable for site in in_order for level in site.levels]
        variables = {v.name: v for own in reversed(parts) for v in own if not is_finished(v)}
        charts: dict[Variable, list[SiteStatus]] = {}
        for variable in (variables[name] for name in dict.fromkeys(names) if name in variables):
            charts[variable] = [
                _in_unit_of(variable, own.pop(same[0]))
                for own in parts
                if (same := counterparts(variable, own, {}))
            ]
        return {variable: own for variable, own in charts.items() if own}

    def not_charted(self, site: SiteStatus) -> list[Measured]:
        charted = [
            v for v, parts in self.by_variable.items() if any(p.site == site.site for p in parts)
        ]
        held = [latest.variable for latest in site.measured]
        shown = {same for variable in charted for same in counterparts(variable, held, {})[:1]}
        return [latest for latest in site.not_in_alarms if latest.variable not in shown]


def lake_status(home: Home, lake: str) -> LakeStatus:
    own = sites_of_lake(home, lake)
    return together(own[0].lake, (cached_status(home, site.name) for site in own))


def together(lake: str | None, statuses: Iterable[SiteStatus]) -> LakeStatus:
    return LakeStatus(lake, tuple(sorted(statuses, key=lambda each: each.rank)))


def _in_unit_of(variable: Variable, part: SiteStatus) -> SiteStatus:
    """Return a site's results, levels and forecast of one variable in the lake's name and unit."""
    latest, summary = part.measured[0], part.summary
    if latest.variable == variable:
        return part

    def convert(value: float) -> float:
        return converted(value, latest.variable.unit, variable.unit)

    def moved(level: AlertLevel) -> AlertLevel:
        return replace(level, variable=variable.name, threshold=convert(level.threshold))

    def scaled[Kind: Peak](peak: Kind) -> Kind:
        return replace(
            peak,
            forecast=convert(peak.forecast),
            low80=convert(peak.low80),
            high80=convert(peak.high80),
        )

    if summary:
        horizons = {
            h: replace(scaled(p), unedited=scaled(p.unedited)) for h, p in summary.horizons.items()
        }
        summary = replace(summary, horizons=horizons)
    return replace(
        part,
        measured=(replace(latest, variable=variable, value=convert(latest.value)),),
        history=tuple((day, convert(value)) for day, value in part.history),
        levels=tuple(map(moved, levels_for(latest.variable.name, part.levels))),
        summary=summary,
    )
