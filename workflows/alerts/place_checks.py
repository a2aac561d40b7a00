"""Checks that a lake's levels, and the levels at the gate in use, can be judged at a site."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import Connection

from models import words
from models.alerts.levels import AlertLevel, Judgement, levels_for
from models.alerts.results import Results
from models.alerts.site_status import Status
from models.gates import GateWater
from models.measures.counterparts import measures_alike
from models.measures.finished_water import is_finished
from models.record import STALE_AFTER_DAYS
from store.alerts import levels
from store.alerts.levels import LevelOrigin
from store.data import records
from store.lakes import variables_of_lake
from store.sites import Site
from workflows.alerts.status_checks import ALL_CLEAR, StatusCheck


def checks_of_lake(
    db: Connection, site: Site, results: Mapping[str, Results], on: int
) -> Iterator[StatusCheck]:
    """Point out each of the lake's levels that is not judged here."""
    from_lake, own = levels.from_lake(db, site), levels.own_levels_of(db, site)
    of_lake = variables_of_lake(db, site.lake_id)
    held = (
        [v for v in records.every_variable_of(db, site) if not is_finished(v)] if from_lake else []
    )
    unmeasured = []
    for name in dict.fromkeys(level.variable for level, here in from_lake.items() if not here):
        variable = of_lake[name]
        if other := next((v for v in held if measures_alike(v, variable)), None):
            caution = (
                f"The lake’s levels on {variable.title} cannot be judged here, where it is in "
                f"{other.unit or 'no stated unit'}. Give this site levels of its own."
            )
            if not levels_for(other.name, own):
                yield StatusCheck(
                    Status.UNKNOWN, "A lake’s level cannot be judged", caution, variable.label
                )
        else:
            unmeasured.append(variable.label)
    if unmeasured:
        caution = f"The lake has levels on what is not measured here: {words.listed(unmeasured)}."
        yield StatusCheck(Status.CLEAR, ALL_CLEAR, caution, notifies=False)

    in_force = levels.levels_of(db, site)
    for level in (level for here in from_lake.values() for level in here if level not in in_force):
        latest, instead = results.get(level.variable), levels_for(level.variable, own)
        if (
            latest
            and on - latest.last_day <= STALE_AFTER_DAYS
            and _is_missed(level, instead, latest)
        ):
            caution = (
                f"{latest.variable.label} is at the lake’s “{level.name}”, but this site has "
                "higher levels of its own."
            )
            if any(own[other] is LevelOrigin.UNREVIEWED for other in instead):
                caution += " They may be an old copy: check them, and save them if they are meant."
                yield StatusCheck(Status.UNKNOWN, "Check this site’s levels", caution)
            else:
                yield StatusCheck(Status.CLEAR, ALL_CLEAR, caution, notifies=False)


def checks_of_gate(
    gates: Sequence[GateWater], gate_levels: Sequence[AlertLevel], results: Mapping[str, Results]
) -> Iterator[StatusCheck]:
    """Point out a gate in use that no profile has reached, and gates of which none is in use."""
    in_use = next((water.gate for water in gates if water.gate.in_use), None)
    if gates and in_use is None:
        caution = "No gate is marked as in use, so levels are judged at the surface alone."
        yield StatusCheck(Status.CLEAR, ALL_CLEAR, caution, notifies=False)
    elif in_use and any(level.variable not in results for level in gate_levels):
        caution = f"No profile reaches “{in_use.name}”, so its levels cannot be judged there."
        yield StatusCheck(Status.UNKNOWN, "The gate in use is not measured", caution)


def _is_missed(level: AlertLevel, instead: Sequence[AlertLevel], results: Results) -> bool:
    """Return whether the latest result reaches a level, and none as high in its place."""

    def is_reached(threshold: float) -> bool:
        return results.latest.against(threshold) is Judgement.REACHED

    as_high = (own for own in instead if own.threshold >= level.threshold or own.name == level.name)
    return is_reached(level.threshold) and not any(is_reached(own.threshold) for own in as_high)
