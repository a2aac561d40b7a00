"""A forecast's caveats, to be shown beside it."""

from collections.abc import Iterator, Sequence

import numpy as np

from models import words
from models.alerts.levels import AlertLevel
from models.days import YEAR, apart_in_year, days_of_year, today
from models.explain import model_words
from models.explain.reasons import NOTICEABLE
from models.forecast.inputs import InputKind
from models.forecast.model import MIN_DAYS, MetaEnsemble
from models.forecast.scale import SPIKE_TIMES, from_log, offset_of, to_log
from models.forecast.starting_points import Start
from models.forecast.summary import Caveat, CaveatKind
from models.forecast.target import spike_days
from workflows.forecast.predict import Forecast, latest_day

_SHORT_RECORD_YEARS = 3
_SHORT_RECORD_DAYS = 60
_SEASON_DAYS = 30
_SPIKE_DAYS = 60
_CLIMB, _CLIMBING_DAYS = np.log10(1.5), 31  # over the last three samples
_FAST_DOUBLING_DAYS, _LOOKS_AHEAD_DAYS = 10, 28
_NOTICEABLE_NOVELTY = 0.1
NOTICEABLE_WEIGHT = 0.005  # of a source, for its data to be remarked on or waited for


def caveats_of(forecast: Forecast, horizon: int, levels: Sequence[AlertLevel] = ()) -> list[Caveat]:
    """Return a forecast's caveats, the most serious first. `levels` are those of its target."""
    meta_ensemble = forecast.model.meta_ensembles[horizon]
    return [
        *_of_adjustments(forecast, horizon),
        *_of_borrowing(meta_ensemble),
        *_of_time(forecast, meta_ensemble),
        *_of_climbing(forecast, horizon, levels),
        *_of_spikes(forecast, meta_ensemble),
        *_of_experience(forecast, meta_ensemble),
        *_of_missing_data(forecast, meta_ensemble),
        *_of_model(forecast, meta_ensemble),
    ]


def is_out_of_date(forecast: Forecast, on: int) -> bool:
    """Return whether the 7 days that even the newest forecast covers are over."""
    model_and_data = forecast.model_and_data
    is_newest = not model_and_data.frozen and forecast.day == latest_day(model_and_data)
    return is_newest and on - forecast.day >= 7


def is_target_unseen(forecast: Forecast) -> bool:
    """Say whether the latest sample is higher or lower than any that the model has learnt from."""
    return any(
        forecast.model.target.name in _unseen_variables(forecast, meta_ensemble)
        for meta_ensemble in forecast.model.meta_ensembles.values()
    )


def _unseen_variables(forecast: Forecast, meta_ensemble: MetaEnsemble) -> list[str]:
    """Return the variables that are beyond what the model has seen.

    A model that only borrows has too few days of its own to tell.
    """
    if len(meta_ensemble.samples.days) < MIN_DAYS:
        return []
    row = forecast.inputs_by_horizon[meta_ensemble.horizon].row[0]
    low, high = meta_ensemble.seen_range
    votes = forecast.source_votes(meta_ensemble.horizon)
    weighty = (vote.source for vote in votes if vote.share >= NOTICEABLE_WEIGHT)
    read = {name for source in weighty for name in meta_ensemble.variables_of(source)}
    read = (read | {meta_ensemble.variables[0]}) - (
        {meta_ensemble.variables[0]} if forecast.is_rough else set()
    )
    is_outside = ((row < low) | (row > high)) & ((low < high) | (meta_ensemble.owner == 0))
    return [
        item.variable
        for item, outside in zip(meta_ensemble.inputs, is_outside, strict=True)
        if outside
        and item.variable in read
        and item.kind in (InputKind.LOG_VALUE, InputKind.LATEST)
    ]


def _of_adjustments(forecast: Forecast, horizon: int) -> Iterator[Caveat]:
    arrivals = forecast.model_and_data.target_series.arrivals(forecast.day)
    for each in forecast.overlay.adjustments.values():
        if each.horizon <= horizon:
            detail = (
                f"The {each.horizon}-day peak is multiplied by {words.number(each.factor, 6)} "
                f"until {words.day_name(each.last_day)}."
            )
            if arrivals[-1] > each.day:
                detail += " A newer sample has come in since, which the model already counts."
            yield Caveat(CaveatKind.ADJUSTED, "Adjusted by hand", detail)


def _of_borrowing(meta_ensemble: MetaEnsemble) -> Iterator[Caveat]:
    if meta_ensemble.is_unvalidated:
        yield Caveat(
            CaveatKind.NOT_VALIDATED,
            "Borrowed, and not yet validated here",
            "The range is wide. Train again as samples come in.",
        )


def _of_time(forecast: Forecast, meta_ensemble: MetaEnsemble) -> Iterator[Caveat]:
    age = forecast.inputs_by_horizon[meta_ensemble.horizon].age
    if is_out_of_date(forecast, today()):
        yield Caveat(
            CaveatKind.OUT_OF_DATE,
            "Out of date",
            f"This forecast rests on data from {words.day_name(forecast.day)}, and does not cover "
            "today.",
        )
    elif forecast.is_rough:
        yield Caveat(
            CaveatKind.ROUGH,
            "A rough outlook, with no recent sample",
            f"The latest is {words.age(age)}, so this comes from the conditions and the season "
            "alone. It cannot show that the water is clear. Take a sample.",
        )
    elif age > meta_ensemble.usual_age + 1:
        yield Caveat(
            CaveatKind.STALE,
            f"Latest sample {words.age(age)}",
            "A newer one is overdue, so the range is wider than usual.",
        )
    if meta_ensemble.has_seen(forecast.day):
        yield Caveat(
            CaveatKind.TRAINED_ON,
            "The model was trained on this day",
            "It has seen what came next, so this is not a fair test.",
        )


def _of_climbing(
    forecast: Forecast, horizon: int, levels: Sequence[AlertLevel]
) -> Iterator[Caveat]:
    """Say where the last samples are heading, if they rise fast or the forecast does not follow."""
    target, offset = forecast.model.target, forecast.model.offset
    known = forecast.model_and_data.target_series.known_by(forecast.day)
    days, values = known.sampled[-3:], known.value[-3:]
    log_values = to_log(values, offset)
    is_measured = not forecast.is_rough and target.name not in forecast.what_if
    if not is_measured or len(days) < 3 or days[-1] - days[0] > _CLIMBING_DAYS:
        return
    if not (np.diff(log_values) > 0).all() or np.ptp(log_values) < _CLIMB:
        return
    rate = np.ptp(log_values) / np.ptp(days)
    doubling = round(np.log10(2) / rate)
    is_lower = forecast.outlooks[horizon].log_value < log_values[-1] - NOTICEABLE
    # A sensor's three days are too few to project weeks from.
    if not is_lower and (doubling > _FAST_DOUBLING_DAYS or np.ptp(days) < 7):
        return
    reached = from_log(log_values[-1] + rate * (forecast.day + horizon - days[-1]), offset)
    onward = f"they would reach about {words.amount(float(reached), target)} within {horizon} days"
    if level := next((level for level in levels if level.threshold > values[-1]), None):
        wait = (float(to_log(level.threshold, offset)) - log_values[-1]) / rate
        if wait <= _LOOKS_AHEAD_DAYS:
            day = max(int(days[-1] + np.ceil(wait)), forecast.day)
            onward = f"they would reach “{level.name}” by about {words.day_name(day)}"
    every = "week" if 6 <= doubling <= 8 else "day" if doubling <= 1 else f"{doubling} days"
    yield Caveat(
        CaveatKind.CLIMBING,
        f"Samples are doubling about every {every}"
        + ", and the forecast is lower" * bool(is_lower),
        f"Rises often end. At this rate, {onward}.",
    )


def _of_spikes(forecast: Forecast, meta_ensemble: MetaEnsemble) -> Iterator[Caveat]:
    target = forecast.model_and_data.target_series.known_by(forecast.day)
    offset = meta_ensemble.offset if meta_ensemble.scale.drops_spikes else offset_of(target.value)
    days = spike_days(target, offset or 1.0)
    for day in days[days > forecast.day - _SPIKE_DAYS][-1:].tolist():
        value = words.amount(target.value[target.sampled == day][0], target.variable)
        effect = "leaves it out" if meta_ensemble.scale.drops_spikes else "still uses it"
        yield Caveat(
            CaveatKind.SPIKE,
            "A sample looks wrong",
            f"{value} on {words.day_name(day)} is over {SPIKE_TIMES} times the samples on either "
            f"side. The forecast {effect}. Check it on the Data screen.",
        )


def _of_experience(forecast: Forecast, meta_ensemble: MetaEnsemble) -> Iterator[Caveat]:
    variables = forecast.model_and_data.variables
    unseen = [variables[name].label for name in _unseen_variables(forecast, meta_ensemble)]
    sentences, outlook = [], forecast.outlooks[meta_ensemble.horizon]
    if unseen:
        sentences.append(f"Beyond anything seen in training: {words.listed(unseen)}.")
    if outlook.novelty >= _NOTICEABLE_NOVELTY:
        sentences.append("The model has seen few days like this, so its range is wider.")
        if floor := float(from_log(outlook.fade_floor, outlook.offset)):
            lowest = words.amount(floor, forecast.model.target)
            sentences.append(f"Rules that would pull it below {lowest} have faded.")
    if sentences:
        yield Caveat(CaveatKind.OUTSIDE_RANGE, "Outside past experience", " ".join(sentences))


def _of_missing_data(forecast: Forecast, meta_ensemble: MetaEnsemble) -> Iterator[Caveat]:
    """Name the sources that sit out, unless they have next to no weight."""
    row, variables = (
        forecast.inputs_by_horizon[meta_ensemble.horizon].row[0],
        forecast.model_and_data.variables,
    )
    sits_out = forecast.votes(meta_ensemble.horizon).sits_out
    stale = {
        item.variable
        for item, value in zip(meta_ensemble.inputs, row, strict=True)
        if item.kind is InputKind.LATEST and np.isnan(value)
    }
    sentences, lacking = [], {}
    for source in meta_ensemble.sources:
        lost = sum(meta_ensemble.members[e].weight for e in source.places if sits_out[e])
        if lost < NOTICEABLE_WEIGHT or (
            forecast.is_rough and source.recipe.start is not Start.AVERAGE
        ):
            continue
        read, name = meta_ensemble.variables_of(source), model_words.source_name(source.recipe)
        if own := [variables[each].label for each in read if each in stale]:
            lacking[f"“{name}”"] = own
        elif source.recipe.start is Start.ESTIMATE:
            sensors = [
                variables[each].label for each in read if each not in meta_ensemble.variables[:2]
            ]
            sentences.append(
                f"“{name}” sits out: no usable readings of {words.listed(sensors)} both from the "
                "day of the latest sample and since."
            )
    if lacking:
        verb = "sits" if len(lacking) == 1 else "sit"
        labels = words.listed(
            list(dict.fromkeys(label for own in lacking.values() for label in own))
        )
        sentences.insert(
            0, f"{words.listed(list(lacking), 9)} {verb} out: no recent value for {labels}."
        )
    if sentences:
        yield Caveat(CaveatKind.SITTING_OUT, "Part of the model has no data", " ".join(sentences))


def _of_model(forecast: Forecast, meta_ensemble: MetaEnsemble) -> Iterator[Caveat]:
    model_and_data = forecast.model_and_data
    excluded = dict.fromkeys(each.variable for each in model_and_data.excluded_since_training)
    if excluded:
        labels = words.listed([model_and_data.variables[name].label for name in excluded])
        yield Caveat(
            CaveatKind.EXCLUDED_SINCE,
            "Train again",
            f"The model learnt from days of {labels} that have since been excluded.",
        )
    if built_in := forecast.model.discounts:
        yield Caveat(
            CaveatKind.TRAINED_WITH_EDITS,
            "Edits are built into this model",
            f"It was trained with {words.count(len(built_in), 'day')} discounted. Its forecast "
            "before edits and its track record include that, and Restore cannot undo it. "
            "Train again.",
        )
    untested = [member for member in meta_ensemble.members if member.is_untested]
    if untested and not meta_ensemble.is_unvalidated:
        names = words.listed([model_words.source_name(each.ensemble.recipe) for each in untested])
        weight = words.weight(sum(each.weight for each in untested))
        yield Caveat(
            CaveatKind.UNTESTED,
            "Part of the model is untested",
            f"{names} has not been tried on later days here, so the track record says nothing of "
            f"it. It has {weight} of the weight.",
        )
    if meta_ensemble.naive_share:
        yield Caveat(
            CaveatKind.LEANS_ON_NAIVE,
            "No better than the naive forecast",
            f"The model has not beaten it here, so {meta_ensemble.naive_share:.0%} of this "
            "forecast is simply "
            f"{model_words.naive_name(meta_ensemble.naive, meta_ensemble.horizon)}.",
        )
    days = meta_ensemble.samples.days
    if len(days) < MIN_DAYS:
        return
    apart = apart_in_year(days_of_year(days), days_of_year(np.array([forecast.day])))
    if apart.min() > _SEASON_DAYS:
        yield Caveat(
            CaveatKind.OUT_OF_SEASON,
            "Out of season",
            "The model has never seen this time of year here.",
        )
    if days[-1] - days[0] < (_SHORT_RECORD_YEARS - 1) * YEAR or len(days) < _SHORT_RECORD_DAYS:
        yield Caveat(
            CaveatKind.SHORT_RECORD,
            "Short record",
            f"It had only {len(days)} days to learn from, {words.day_name(days[0])} to "
            f"{words.day_name(days[-1])}.",
        )
