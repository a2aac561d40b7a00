"""What each source says on one day."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.explain import model_words
from models.explain.consensus import Votes
from models.forecast.evaluator import Evaluator
from models.forecast.inputs import SEASON, latest_log_value
from models.forecast.model import MetaEnsemble, Source
from models.record import Variable


@dataclass(frozen=True, eq=False)
class SourceVote:
    source: Source
    name: str
    groups: tuple[str, ...]  # empty if it reads only the target and the date
    share: float  # of this day's forecast
    log_value: float | None  # None when it sits out


def source_votes(
    meta_ensemble: MetaEnsemble, votes: Votes, variables: Mapping[str, Variable]
) -> list[SourceVote]:
    """Gather the ensembles' votes by source. One that is pruned away still says what it would."""
    names = [model_words.source_name(source.recipe) for source in meta_ensemble.sources]
    gathered = []
    for source, name in zip(meta_ensemble.sources, names, strict=True):
        present = [place for place in source.places if not votes.sits_out[place]]
        shares, log_value = votes.share[present], None
        if present:
            weights = shares if shares.any() else None
            log_value = float(np.average(votes.log_value[present], weights=weights))
        read = set(meta_ensemble.variables_of(source)) - {meta_ensemble.variables[0], SEASON.name}
        groups = source.recipe.groups or tuple(sorted({variables[each].group for each in read}))
        if names.count(name) > 1 and groups:
            name = f"{name} ({' + '.join(groups)})"
        gathered.append(SourceVote(source, name, groups, float(shares.sum()), log_value))
    return gathered


def estimate_of_today(evaluator: Evaluator, row: Floats) -> float | None:
    """Return the log value that the sensors suggest for the day itself. None without their news."""
    takes_part = evaluator.shares(row)[0] * evaluator.start_trust
    heard = [
        (float(sensors.steps(row)[0]), takes_part[places].sum())
        for sensors, places in evaluator.sensors.items()
        if takes_part[places].any() and sensors.slopes.any()
    ]
    if not heard:
        return None
    steps, weights = zip(*heard, strict=True)
    return float(latest_log_value(row)[0] + np.average(steps, weights=weights))
