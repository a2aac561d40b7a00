"""What a review must show: every part that one model has and another has not."""

from dataclasses import dataclass

from models import words
from models.explain import model_words
from models.forecast.model import Model
from models.forecast.starting_points import Start
from models.forecast.trees import Ensemble, Recipe


@dataclass(frozen=True)
class Differences:
    """Each is a phrase."""

    comes: list[str]
    goes: list[str]
    changes: list[str]

    def __bool__(self) -> bool:
        return bool(self.comes or self.goes or self.changes)


def differences(old: Model | None, new: Model) -> Differences:
    before, after = _parts(old) if old else {}, _parts(new)
    changes = [
        f"{name} {change}"
        for name, ensembles in after.items()
        if name in before and (change := _change(before[name], ensembles))
    ]
    return Differences(
        comes=[name for name in after if name not in before],
        goes=[name for name in before if name not in after],
        changes=changes,
    )


def is_same_fit(one: Ensemble, other: Ensemble) -> bool:
    """Return whether two ensembles are the same, whatever scale each has since been put on."""
    fits = [[(t.weight, t.left.tolist()) for t in each.trees] for each in (one, other)]
    return fits[0] == fits[1]


def _parts(model: Model) -> dict[str, list[Ensemble]]:
    """Return a model's parts by name. A target or a data group has no ensembles of its own."""
    parts: dict[str, list[Ensemble]] = {f"The forecast of {model.target.title}": []}
    parts |= {f"The data group {group}": [] for group in model.groups_in_play}
    for horizon, meta_ensemble in model.meta_ensembles.items():
        for ensemble in meta_ensemble.ensembles:
            parts.setdefault(_name(ensemble.recipe, horizon), []).append(ensemble)
    return parts


def _name(recipe: Recipe, horizon: int) -> str:
    if recipe.start is Start.BORROWED:
        return f"The donor {recipe.source}"
    if recipe.start is Start.TABLE:
        return f"The upload {recipe.source}"
    seasonal_line = ", on a seasonal line" if recipe.start is Start.LINE else ""
    return f"The {horizon}-day source “{model_words.source_name(recipe)}”{seasonal_line}"


def _change(old: list[Ensemble], new: list[Ensemble]) -> str:
    """Word how one part of a model changes.

    The site's own ensembles are always fitted afresh, so only their number is news.
    """
    if not new or new[0].recipe.is_local:
        return "" if len(old) == len(new) else f"goes from {len(old)} to {len(new)} ensembles"
    was, now = (bool(each[0].origin and each[0].origin.shift_days) for each in (old, new))
    if was != now:
        return f"{'now has' if now else 'no longer has'} its seasons shifted by half a year"
    if len(old) == len(new) and all(map(is_same_fit, old, new, strict=True)):
        return ""
    return f"is another fit under the same name, on data to {words.day_name(new[0].last_day)}"
