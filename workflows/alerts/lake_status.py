"""The statuses of a lake's sites, side by side."""

from collections.abc import Iterable
from dataclasses import dataclass

from models.alerts.measured import Measured
from models.alerts.site_status import SiteStatus, Status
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
        return all(each.status is Status.CLEAR for each in self.sites)

    @property
    def intakes(self) -> list[str]:
        return [each.site for each in self.sites if each.is_intake]

    @property
    def by_variable(self) -> dict[Variable, list[SiteStatus]]:
        """What any site forecasts, with each site's part that is about it, in order of name."""
        found: dict[Variable, list[SiteStatus]] = {}
        parts = [one for each in self.sites for one in each.forecasts[:1]]
        for part in [*parts, *(one for each in self.sites for one in each.others)]:
            if part.history:
                found.setdefault(part.measured[0].variable, []).append(part)
        return {variable: sorted(own, key=lambda e: e.site) for variable, own in found.items()}

    def not_forecast(self, site: SiteStatus) -> list[Measured]:
        """Its other results that a card shows, such as toxins."""
        charted = {each.measured[0].variable for each in site.forecasts if each.history}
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
