"""Every site's latest forecast, worst first."""

from dataclasses import dataclass

from models.alerts import WARNING_CHANCE, AlertLevel
from models.errors import BloomwheelError
from workflows.home import Home, site_names
from workflows.summary import Summary, summarise_site


@dataclass(frozen=True)
class Standing:
    site: str
    summary: Summary | None = None
    problem: str = ""  # why there is no summary

    @property
    def doubtful(self) -> bool:
        """Whether the data are too old for "no warning" to be good news."""
        if self.summary is None:
            return True
        kinds = {limit.kind for peak in self.summary.horizons.values() for limit in peak.limits}
        return bool(kinds & {"out_of_date", "stale"})

    @property
    def warned(self) -> list[AlertLevel]:
        """The levels that the latest sample has reached or the forecast warns of, lowest first."""
        if self.summary is None:
            return []
        longest = self.summary.horizons[max(self.summary.horizons)]
        return [
            item.level
            for item in longest.chances
            if item.chance >= WARNING_CHANCE or self.summary.latest.value >= item.level.threshold
        ]


def standings(home: Home) -> list[Standing]:
    every = [_standing(home, name) for name in site_names(home)]
    return sorted(every, key=lambda each: (-len(each.warned), not each.doubtful))


def _standing(home: Home, name: str) -> Standing:
    try:
        return Standing(name, summarise_site(home, name, None))
    except BloomwheelError as error:
        return Standing(name, problem=str(error))
