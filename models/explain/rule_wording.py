"""A rule as a reason: what is so on this day, and what that has meant here."""

from collections.abc import Mapping

import numpy as np

from models import words
from models.arrays import Floats
from models.days import to_date
from models.forecast.inputs import COLUMN, InputKind, day_of_year_in, latest_log_value
from models.forecast.model import MetaEnsemble
from models.forecast.rule_paths import ROOT_RULES, asked_by
from models.forecast.scale import from_log
from models.forecast.sensors import SensorLine
from models.forecast.starting_points import Start
from models.record import Variable

_CLEAR_STEP = np.log10(1.2)
_SUBJECTS = {
    InputKind.LOG_VALUE: "how high the latest sample is",
    InputKind.SINCE_PREVIOUS: "the trend of recent samples",
    InputKind.OVER_USUAL: "how high the latest sample is for the date",
    InputKind.DAY_OF_YEAR: "the time of year",
    InputKind.AGE: "the age of the latest sample",
    InputKind.WEEK_CHANGE: "the week’s change in {}",
}
_ROOT_SUBJECTS = {
    ROOT_RULES[Start.AVERAGE]: "the pull toward the average peak",
    ROOT_RULES[Start.ESTIMATE]: "the sensors since the latest sample",
}


def rule_subject(meta_ensemble: MetaEnsemble, variables: Mapping[str, Variable], rule: int) -> str:
    """Name what a rule asks about, on any day."""
    item, root = asked_by(rule, meta_ensemble.inputs)
    if item is None:
        return _ROOT_SUBJECTS.get(root, "the usual change here")
    return _SUBJECTS.get(item.kind, "{}").format(variables[item.variable].label)


def rule_reason(
    meta_ensemble: MetaEnsemble,
    variables: Mapping[str, Variable],
    rule: int,
    row: Floats,
    effect: float,
    limit: str = "",
) -> str:
    """Say why a rule moves the forecast for one `row` of inputs by `effect`.

    `limit` is the variable's latest result as the lab gave it, where that is only a limit.
    """
    item, root = asked_by(rule, meta_ensemble.inputs)
    if item is None:
        return _of_roots(meta_ensemble, variables, root, row, effect)
    variable, value = variables[item.variable], float(row[0, rule - 1])
    peaks, tended = ("higher", "rise") if effect > 0 else ("lower", "fall back")
    match item.kind:
        case InputKind.DAY_OF_YEAR:
            return f"it is {_time_of_year(row)}, a time of year that has brought {peaks} peaks"
        case InputKind.OVER_USUAL:
            side = _by_step(value, "low", "about usual", "high")
            fact = f"the sample is {side} for {_time_of_year(row)}"
            return f"{fact}, and such samples have tended to {tended}"
        case InputKind.LOG_VALUE:
            side = _by_rank(meta_ensemble, rule - 1, value)
            return f"the sample is {side} for this site, and such samples have tended to {tended}"
        case InputKind.SINCE_PREVIOUS:
            last = _by_step(row[0, COLUMN[item.kind]], "fell", "held steady", "rose")
            return f"the latest sample {last}, and runs like this have tended to {tended}"
        case InputKind.AGE:
            fact = f"the latest sample is {words.age(value) if value else 'from this day'}"
        case InputKind.WEEK_CHANGE:
            move = "risen" if value > 0 else "fallen" if value else "not moved"
            fact = f"{variable.label} has {move} this week"
        case _:
            side = _by_rank(meta_ensemble, rule - 1, value)
            fact = f"{variable.label} is {side}, at {words.amount(value, variable, 3)}"
            fact = f"{variable.label} is {limit}" if limit else fact
    return f"{fact}, which has gone with {peaks} peaks"


def _of_roots(
    meta_ensemble: MetaEnsemble,
    variables: Mapping[str, Variable],
    root: int,
    row: Floats,
    effect: float,
) -> str:
    for ensemble in meta_ensemble.ensembles:
        if (
            root == ROOT_RULES[Start.ESTIMATE]
            and ensemble.sensors
            and ensemble.sensors.has_news(row).any()
        ):
            return _sensors_since(meta_ensemble, variables, ensemble.sensors, row)
        if root == ROOT_RULES[Start.AVERAGE] and ensemble.average is not None:
            average = float(from_log(ensemble.average, meta_ensemble.offset))
            amount = words.amount(average, variables[meta_ensemble.variables[0]])
            way = "up" if latest_log_value(row)[0] < ensemble.average else "back"
            return f"this site tends {way} toward its average peak of {amount}"
    side = "above" if effect > 0 else "below"
    return f"whatever the day, the peak has averaged {side} the latest sample"


def _sensors_since(
    meta_ensemble: MetaEnsemble,
    variables: Mapping[str, Variable],
    sensors: SensorLine,
    row: Floats,
) -> str:
    """Say how the sensor that counts most has moved since the latest sample."""
    if not sensors.has_news(row).any():
        return "the sensors have moved since the latest sample"
    effects = np.abs(sensors.terms(row)[0] * sensors.slopes) + 1e-9 * sensors.has_news(row)
    term, sensor = np.unravel_index(effects.argmax(), effects.shape)
    now, then, gap = row[0, sensors.columns[:, sensor]].tolist()
    variable = variables[meta_ensemble.inputs[sensors.columns[0, sensor]].variable]
    if term:
        return (
            f"the latest sample was {'high' if gap > 0 else 'low'} for that day’s {variable.label}"
        )
    if now == then:
        return f"{variable.label} has not moved since the latest sample"
    digits = words.digits_to_tell(now, then)
    return (
        f"{variable.label} has {'risen' if now > then else 'fallen'} from "
        f"{words.number(then, digits)} to {words.amount(now, variable, digits)} since the "
        "latest sample"
    )


def _time_of_year(row: Floats) -> str:
    when = to_date(int(day_of_year_in(row)[0]) - 1)
    return f"{'early ' if when.day <= 10 else 'mid-' if when.day <= 20 else 'late '}{when:%B}"


def _by_step(step: float, down: str, level: str, up: str) -> str:
    return up if step > _CLEAR_STEP else down if step < -_CLEAR_STEP else level


def _by_rank(meta_ensemble: MetaEnsemble, column: int, value: float) -> str:
    """Place a value in the lowest, middle or highest third of the site's typical days."""
    low, high = np.quantile(meta_ensemble.typical[:, column], [1 / 3, 2 / 3])
    return "high" if value > high else "low" if value < low or value == low < high else "middling"
