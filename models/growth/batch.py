"""Three models of batch cultures: kinetics, a network, and kinetics that a network corrects.

Biomass X grows at the rate max_growth * haldane(S). Yields tie the substrate S and each product
to the biomass grown, so one equation is integrated. Where no substrate was measured, growth slows
toward a capacity instead (Richards' curve).

A set of parameters holds the kinetic ones as logarithms, the products' yields, and perhaps a lag.
"""

from functools import partial

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.growth.cultures import BIOMASS, SUBSTRATE, Cultures
from models.growth.fitting import (
    GROWTH_RATE,
    VAGUE,
    Estimate,
    GrowthFit,
    estimate_from_log,
    half_widths,
    solve,
)
from models.growth.kinetics import haldane
from models.growth.network import Network, search_network
from models.growth.reading_errors import ReadingErrors, reading_errors

NETWORK_SIZES, CORRECTION_SIZES = (1, 2, 4, 6, 9), (1, 2, 3)
_STEPS = 80
_REWEIGHINGS = 3
_SHOTS = 2
_NO_ROOM = 1e-9


def simulate_readings(
    cultures: Cultures, sets: Floats, correction: Network | None = None
) -> Floats:
    """Return what each set of parameters predicts, as [sets, readings].

    Biomass and substrate may first be read at different times, so the state at the start of a run
    is found by shooting for those readings.
    """
    logs, products = _logs(cultures), len(cultures.products)
    rate, *kinetic = np.exp(np.clip(sets[:, :logs], -40, 40)).T[..., None]
    if cultures.has_substrate:
        half, inhibition, cell_yield = kinetic
    else:
        capacity, sharpness = kinetic
    lag = np.maximum(sets[:, logs + products :].sum(axis=1, keepdims=True), 0)
    runs = np.arange(len(cultures.runs))
    length = np.zeros(len(runs))
    np.maximum.at(length, cultures.of_run, cultures.time)
    step = length / _STEPS

    def course(start: Floats, supply: Floats) -> Floats:
        """Return log biomass after the lag as [steps, sets, runs], by exponential midpoint rule."""
        if cultures.has_substrate:
            most = np.log(np.exp(start) + cell_yield * supply)
        else:
            most = np.maximum(np.log(capacity), start)

        def growth(log_value: Floats, at: float) -> Floats:
            cells = np.exp(log_value)
            if cultures.has_substrate:
                left = np.maximum(supply - (cells - np.exp(start)) / cell_yield, 0)
                own, state = rate * haldane(left, half, inhibition), [cells, left]
            else:
                own, state = -rate * np.expm1(sharpness * (log_value - most)), [cells]
            if correction is None:
                return own
            inputs = np.stack(np.broadcast_arrays(at * step, *state), axis=-1)
            return own * np.exp(np.clip(correction(inputs), -5, 5))

        shape = len(sets if correction is None else correction.weights), len(runs)
        log_biomass = [np.broadcast_to(start, shape)]
        for at in range(_STEPS):
            # Each step closes a share of the room that is left, so none can overshoot or stall.
            room = np.maximum(most - log_biomass[-1], _NO_ROOM)
            middle = np.maximum(room * np.exp(-step / 2 * growth(most - room, at) / room), _NO_ROOM)
            log_biomass.append(
                most - room * np.exp(-step * growth(most - middle, at + 0.5) / middle)
            )
        return np.array(log_biomass)

    def biomass_at(log_biomass: Floats, run: Ints, time: Floats) -> Floats:
        position = np.minimum(np.maximum(time - lag, 0) / step[run], _STEPS - 1e-9)
        before, part = position.astype(int), position % 1
        each = np.arange(log_biomass.shape[1])[:, None]
        return np.exp(
            (1 - part) * log_biomass[before, each, run] + part * log_biomass[before + 1, each, run]
        )

    first, when = cultures.first_value, cultures.first_time
    start = np.log(first[BIOMASS])
    supply = given = np.maximum(first[SUBSTRATE], 0) if cultures.has_substrate else np.zeros(0)
    log_biomass = course(start, supply)
    for _ in range(_SHOTS if when[: 1 + cultures.has_substrate].any() else 0):
        log_error = np.log(first[BIOMASS] / biomass_at(log_biomass, runs, when[BIOMASS]))
        if cultures.has_substrate:
            grown = biomass_at(log_biomass, runs, when[SUBSTRATE]) - np.exp(start)
            supply = given + np.exp(log_error) * grown / cell_yield
        start = start + log_error
        log_biomass = course(start, supply)

    own = cultures.of_series, cultures.of_run
    grown = biomass_at(log_biomass, own[1], cultures.time) - biomass_at(
        log_biomass, own[1], when[own]
    )
    used = [-1 / cell_yield] if cultures.has_substrate else []
    per_biomass = np.hstack([np.ones_like(rate), *used, sets[:, logs : logs + products]])
    return first[own] + per_biomass[:, own[0]] * grown


def estimate_parameters(cultures: Cultures) -> list[Estimate]:
    """Estimate the parameters from every reading, each weighed by the size of its error."""
    every = np.ones(len(cultures.time), bool)
    return _estimates(cultures, *_fit_kinetics(cultures, every, _REWEIGHINGS))


def fit_batch(cultures: Cultures, train: Flags, validation: Flags) -> GrowthFit:
    """Fit the growth model to batch cultures.

    The `validation` part of `train` chooses the networks' sizes.
    """
    series, sizes = cultures.of_series, _sizes(cultures, train)

    def scaled_errors(predicted: Floats) -> Floats:
        return ((predicted - cultures.value) / sizes[series])[:, train]

    point = _fit_kinetics(cultures, train, 0)[0]
    predicted = {"kinetics": simulate_readings(cultures, point[None])[0]}

    states = 1 + cultures.has_substrate
    first = cultures.first_value[:states, cultures.of_run].T
    inputs = np.column_stack([cultures.time, first, cultures.first_time[series, cultures.of_run]])
    start = cultures.first_value[series, cultures.of_run]
    predicted["network"] = start.copy()
    hidden: dict[str, int] = {}
    for place, size in enumerate(sizes):
        own = series == place
        if (own & train).any():
            change = (cultures.value - start)[own & train] / size
            network = _plain_network(inputs[own & train], change, validation[own & train])
            predicted["network"][own] += size * network(inputs[own])[0]
            hidden.setdefault("network", network.hidden)

    # Readings of biomass and substrate are rarely paired, so each is scaled on its own values.
    seen = [
        cultures.time[train],
        *(cultures.value[train & (series == each)] for each in range(states)),
    ]
    spans = np.column_stack([np.quantile(each, np.linspace(0, 1, 21)) for each in seen])
    correction = search_network(
        CORRECTION_SIZES,
        spans,
        lambda each: scaled_errors(simulate_readings(cultures, point[None], each)),
        validation[train],
        0.1,
    )
    predicted["hybrid"] = simulate_readings(cultures, point[None], correction)[0]
    return GrowthFit(predicted, hidden | {"hybrid": correction.hidden})


def _plain_network(inputs: Floats, change: Floats, validation: Flags) -> Network:
    return search_network(
        NETWORK_SIZES, inputs, lambda each: each(inputs) - change, validation, 0.05
    )


def _logs(cultures: Cultures) -> int:
    return 4 if cultures.has_substrate else 3


def _fit_kinetics(cultures: Cultures, train: Flags, reweighings: int) -> tuple[Floats, Floats]:
    """Return the parameters, and half the width of their intervals.

    A lag stays only if it is clear. Only a fit to every reading can be reweighed.
    """
    guess = _first_guess(cultures, train)
    point, half = _fit_from(
        cultures, train, np.append(guess, cultures.time.max() / 10), reweighings
    )
    return (point, half) if point[-1] > half[-1] else _fit_from(cultures, train, guess, reweighings)


def _fit_from(
    cultures: Cultures, train: Flags, guess: Floats, reweighings: int
) -> tuple[Floats, Floats]:
    logs, sizes = _logs(cultures), _sizes(cultures, train)[cultures.of_series]
    # What the readings leave open stays near the guess. How firmly depends on how well they fit.
    pull = np.append(np.ones(logs), 1 / guess[logs:]) / VAGUE
    errors: ReadingErrors | None = None

    def residuals(sets: Floats) -> Floats:
        if errors:
            return errors.whitened(simulate_readings(errors.started, sets))
        return ((simulate_readings(cultures, sets) - cultures.value) / sizes)[:, train]

    def improved(start: Floats) -> Floats:
        return solve(
            residuals, start, guess, pull * np.sqrt(np.mean(residuals(start[None]) ** 2)), 30
        )

    point = improved(improved(guess))
    for _ in range(reweighings):
        errors = reading_errors(cultures, partial(_simulate_one, point), errors)
        point = improved(point)
    return point, half_widths(
        residuals, point, cultures.of_run[train], logs, 1.0 if errors else 0.0
    )


def _simulate_one(point: Floats, cultures: Cultures) -> Floats:
    return simulate_readings(cultures, point[None])[0]


def _sizes(cultures: Cultures, train: Flags) -> Floats:
    """Return, for each series, what makes errors in different units comparable."""
    return np.array(
        [
            np.append(cultures.value[train & (cultures.of_series == series)], first.mean()).std()
            or 1.0
            for series, first in enumerate(cultures.first_value)
        ]
    )


def _first_guess(cultures: Cultures, train: Flags) -> Floats:
    own, sizes = train & (cultures.of_series == BIOMASS), _sizes(cultures, train)
    run = cultures.of_run[own]
    rises = np.log(cultures.value[own] / cultures.first_value[BIOMASS, run])
    rate = np.quantile(rises / (cultures.time[own] - cultures.first_time[BIOMASS, run]), 0.75)
    kinetic = [1.2 * max(rate, 0.1 / cultures.time.max())]
    if cultures.has_substrate:
        supply = cultures.first_value[SUBSTRATE].max()
        kinetic += [supply / 20, supply * 20, sizes[BIOMASS] / sizes[SUBSTRATE]]
    else:
        kinetic += [1.1 * cultures.value[own].max(), 2]
    return np.append(np.log(kinetic), sizes[1 + cultures.has_substrate :] / sizes[BIOMASS])


def _estimates(cultures: Cultures, point: Floats, half: Floats) -> list[Estimate]:
    biomass = cultures.series[BIOMASS]
    units = {GROWTH_RATE: f"per unit of {cultures.time_name}"}
    if cultures.has_substrate:
        substrate = cultures.series[SUBSTRATE]
        units["Half-saturation (Monod)"] = units["Inhibition (Haldane)"] = f"as {substrate}"
        units["Biomass yield"] = f"{biomass} per {substrate}"
    else:
        units |= {"Capacity": f"as {biomass}", "Sharpness of the plateau": "1 is logistic"}
    units |= {f"Yield of {name}": f"{name} per {biomass}" for name in cultures.products}
    units["Lag"] = f"as {cultures.time_name}"
    found: list[Estimate] = []
    for (name, unit), value, width in zip(
        units.items(), point.tolist(), half.tolist(), strict=False
    ):
        if len(found) < _logs(cultures):
            found.append(estimate_from_log(name, unit, value, width))
        else:
            found.append(Estimate(name, unit, value, value - width, value + width))
    return found
