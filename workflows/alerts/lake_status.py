"""The statuses of a lake's sites, side by side."""

from collections.abc import Iterable
from dataclasses import dataclass

from models.alerts.measured import Measured
from models.alerts.site_status import SiteStatus, Status
from models.record import Variable
from workflows.alerts.status_cache import cached_status
from workflows.home import Home
from workflows.lakes import chart_order, sites_of_lake


@dataclass(frozen=True)
class LakeStatus:
    name: str | None  # None for sites that stand alone
    sites: tuple[SiteStatus, ...]  # worst first

    @property
    def worst(self) -> SiteStatus:
        return self.sites[0]

    @property
    def is_all_clear(self) -> bool:
        return all(each.status is Status.CLEAR for each in self.sites)

    @property
    def intakes(self) -> list[str]:
        return [each.site for each in self.sites if each.is_intake]

    @property
    def by_variable(self) -> dict[Variable, list[SiteStatus]]:
        """What any site forecasts or has levels on, with each site's part, intakes first."""
        in_order = sorted(self.sites, key=lambda each: chart_order(each.site, each.is_intake))
        parts = [each.by_variable for each in in_order]
        names = [each.measured[0].variable.name for each in self.sites if each.history]
        names += [one.target for each in self.sites for one in each.summaries]
        names += [level.variable for each in self.sites for level in each.levels]
        variables = {variable.name: variable for each in parts for variable in each}
        shown = [variables[name] for name in dict.fromkeys(names) if name in variables]
        return {
            variable: [each[variable] for each in parts if variable in each] for variable in shown
        }

    def not_charted(self, site: SiteStatus) -> list[Measured]:
        charted = self.by_variable
        return [each for each in site.measured if each.variable not in charted]


def lake_status(home: Home, lake: str) -> LakeStatus:
    return together(lake, (cached_status(home, each.name) for each in sites_of_lake(home, lake)))


def together(lake: str | None, statuses: Iterable[SiteStatus]) -> LakeStatus:
    return LakeStatus(lake, tuple(sorted(statuses, key=lambda each: each.rank)))


def by_lake(statuses: Iterable[SiteStatus]) -> list[LakeStatus]:
    """Both are worst first. Sites with no lake that follow each other make one group."""
    groups: list[tuple[str | None, list[SiteStatus]]] = []
    for each in statuses:
        candidates = groups if each.lake else groups[-1:]
        own = next((sites for lake, sites in candidates if lake == each.lake), None)
        if own is None:
            groups.append((each.lake, [each]))
        else:
            own.append(each)
    return [LakeStatus(lake, tuple(sites)) for lake, sites in groups]
