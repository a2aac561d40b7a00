"""The sources of a forecast, for programs."""

from dataclasses import dataclass

from models import words
from models.explain import model_words
from models.forecast.scale import from_log
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import forecast_on
from workflows.home import Home
from workflows.typed_values import parse_day, parse_horizon


@dataclass(frozen=True)
class SourceListing:
    name: str
    groups: tuple[str, ...]
    weight: float  # on that day, with the saved edits
    forecast: float | None  # None when it sits out
    r2: float | None  # on later days; None until it has been tested on enough


def list_sources(
    home: Home, name: str, as_of: str | None, horizon: str, target: str = ""
) -> list[SourceListing]:
    """List every source, heaviest first. The weights add up to 1."""
    site, days = open_site(home, name, target=target), parse_horizon(horizon)
    forecast = forecast_on(site.model_and_data, parse_day(as_of) if as_of else None, site.saved, {})
    meta_ensemble = site.model.meta_ensembles[days]

    def value_at(log_value: float | None) -> float | None:
        return None if log_value is None else float(from_log(log_value, meta_ensemble.offset))

    listed = [
        SourceListing(
            name=vote.name,
            groups=vote.groups,
            weight=vote.share,
            forecast=value_at(vote.log_value),
            r2=vote.source.held_out.r2 if vote.source.held_out else None,
        )
        for vote in forecast.source_votes(days)
    ]
    if (rest := 1 - sum(each.weight for each in listed)) > 1e-9:
        naive = meta_ensemble.naive.predict(forecast.inputs_by_horizon[days].row)[0]
        label = words.capital(model_words.naive_name(meta_ensemble.naive, days))
        listed.append(SourceListing(label, (), rest, value_at(naive), None))
    return sorted(listed, key=lambda each: -each.weight)
