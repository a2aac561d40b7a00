"""Find the outside variables, and the combinations of groups, that are worth a trial."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from models.arrays import Floats
from models.days import samples_a_week
from models.forecast.inputs import MEASURED, OWN
from models.forecast.model import MIN_DAYS, TrainingSamples

# Few enough that drivers can try every subset, and that few days are lost to a missing value.
VARIABLES_PER_ENSEMBLE = 4
_TRIED_GROUPS, _PAIRED_GROUPS = 5, 3
# Standard errors of rank correlation: more than most noise gives, and far more than chance gives.
_PROMISING, _SIGNIFICANT = 1.5, 3.5


@dataclass(frozen=True)
class ScreenedVariable:
    group: str
    columns: list[int]
    strength: float  # of its link to what the smoother misses, in standard errors


def screen(
    samples: TrainingSamples, unexplained: Floats, groups: Sequence[str]
) -> list[ScreenedVariable]:
    """Variables that are still being measured, strongest first.

    `groups` names the group of each variable other than the target, in column order.
    """
    table = samples.rows[:, len(OWN) : len(OWN) + len(MEASURED) * len(groups)]
    present = ~np.isnan(table)
    count = present.sum(axis=0)
    ranks = np.nan_to_num(pd.DataFrame(table).rank().to_numpy() - (count + 1) / 2)
    means = unexplained @ present / np.maximum(count, 1)
    centred = np.where(present, unexplained[:, None] - means, 0)
    spread = np.sqrt((ranks**2).sum(axis=0) * (centred**2).sum(axis=0))
    correlation = np.abs((ranks * centred).sum(axis=0)) / np.maximum(spread, 1e-12)
    evidence = correlation * np.sqrt(count / samples_a_week(samples.days))
    # Mostly tied values, such as a taxon that is rarely seen, have little spread of rank.
    varied = (ranks**2).sum(axis=0) > 0.5 * count**3 / 12
    lately = present[samples.days > samples.days[-1] - 730].mean(axis=0) >= 0.4
    usable = (varied & lately & (count >= MIN_DAYS))[:: len(MEASURED)]
    strength = evidence.reshape(-1, len(MEASURED)).max(axis=1).round(6)
    screened = []
    for place in np.argsort(-strength, kind="stable"):
        if usable[place]:
            value, mean, change = len(OWN) + len(MEASURED) * place + np.arange(len(MEASURED))
            # With weekly samples the week's mean is just the latest value again.
            differs = np.abs(samples.rows[:, value] - samples.rows[:, mean]) > 0
            columns = [value, mean, change] if differs.mean() > 0.25 else [value, change]
            screened.append(ScreenedVariable(groups[place], columns, float(strength[place])))
    return screened


def combinations_to_try(screened: Sequence[ScreenedVariable]) -> list[tuple[str, ...]]:
    """Each promising group, strongest first, then pairs, then all that are significant together."""
    promising = list(dict.fromkeys(v.group for v in screened if v.strength > _PROMISING))
    significant = list(dict.fromkeys(v.group for v in screened if v.strength > _SIGNIFICANT))
    found = [(group,) for group in promising[:_TRIED_GROUPS]]
    pairs = combinations(promising[:_PAIRED_GROUPS], 2)
    together = [significant[:VARIABLES_PER_ENSEMBLE]] if len(significant) > 2 else []
    return [*found, *(tuple(sorted(groups)) for groups in (*pairs, *together))]


def columns_for(
    samples: TrainingSamples, screened: Sequence[ScreenedVariable], groups: Sequence[str]
) -> list[int] | None:
    """The inputs of the groups' strongest variables, if they were measured on much the same days.

    None if one of the groups has no such variable.
    """
    own = [variable for variable in screened if variable.group in groups]
    leaders = [next((v for v in own if v.group == group), None) for group in groups]
    # Beside a significant variable, a weak one would only add noise.
    least = _PROMISING + 0.5 if own and own[0].strength > _SIGNIFICANT else 0
    others = [variable for variable in own if variable not in leaders and variable.strength > least]
    chosen: list[ScreenedVariable] = []
    complete = np.ones(len(samples.days), np.bool_)
    for variable in (*filter(None, leaders), *others):
        left = complete & ~np.isnan(samples.rows[:, variable.columns[0]])
        needed = MIN_DAYS if variable in leaders else max(MIN_DAYS, 0.8 * complete.sum())
        if left.sum() >= needed and len(chosen) < VARIABLES_PER_ENSEMBLE:
            chosen.append(variable)
            complete = left
    if {variable.group for variable in chosen} != set(groups):
        return None
    return [column for variable in chosen for column in variable.columns]
