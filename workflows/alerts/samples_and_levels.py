"""What a site can show from its first day, with or without a model."""

from dataclasses import dataclass

from models.alerts.levels import AlertLevel, levels_for
from models.alerts.measured import Measured, latest_of
from models.record import Series
from models.variable_kinds import likeliest_targets
from store.alerts import levels
from store.data import records
from store.forecast import versions
from workflows.home import Home
from workflows.sites import read_site


@dataclass(frozen=True, eq=False)
class SamplesSoFar:
    series: Series
    levels: tuple[AlertLevel, ...]

    @property
    def latest(self) -> Measured:
        return latest_of(self.series, self.levels)


def samples_so_far(home: Home, name: str, target: str = "") -> SamplesSoFar | None:
    """Return the samples of the model's target, else of what has alert levels, else of the
    likeliest target.
    """
    with read_site(home, name) as (db, site):
        record, every_level = records.load_record(db, site), levels.levels_of(db, site)
        version = versions.current_version(db, site, target)
    wanted = [version.target] if version else []
    wanted += [level.variable for level in every_level]
    wanted += [variable.name for variable in likeliest_targets(s.variable for s in record.values())]
    series = next((record[each] for each in wanted if each in record), None)
    if series is None:
        return None
    own = tuple(levels_for(series.variable.name, every_level))
    return SamplesSoFar(series.known_by(int(series.known.max())), own)
