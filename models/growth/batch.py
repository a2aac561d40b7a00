"""Three models of batch cultures: kinetics, a network, and kinetics that a network corrects.

Biomass X grows at the rate max_growth * haldane(S). Yields tie the substrate S and each product
to the biomass grown, so one equation is integrated.
"""

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.growth.cultures import BIOMASS, SUBSTRATE, Cultures
from models.growth.fitting import VAGUE, Estimate, GrowthFit, estimate_from_log, half_widths, solve
from models.growth.kinetics import haldane
from models.growth.network import Network, search_network

NETWORK_SIZES, CORRECTION_SIZES = (1, 2, 4, 6, 9), (1, 2, 3)
_STEPS = 80
_KINETIC = 4  # the parameters before the product yields, each as a logarithm
_SHOTS = 2
_NO_ROOM = 1e-9


def simulate_readings(
    cultures: Cultures, sets: Floats, correction: Network | None = None
) -> Floats:
    """[sets, readings].

    Biomass and substrate may first be read at different times, so the state at the start of a run
    is found by shooting for those readings.
    """
    rate, half, inhibition, cell_yield = np.exp(np.clip(sets[:, :_KINETIC], -40, 40)).T[..., None]
    runs = np.arange(len(cultures.runs))
    length = np.zeros(len(runs))
    np.maximum.at(length, cultures.of_run, cultures.time)
    step = length / _STEPS

    def course(start: Floats, supply: Floats) -> Floats:
        """[steps, sets, runs]: log biomass, by an exponential midpoint rule."""
        most = np.log(np.exp(start) + cell_yield * supply)

        def growth(log_value: Floats, at: float) -> Floats:
            cells = np.exp(log_value)
            left = np.maximum(supply - (cells - np.exp(start)) / cell_yield, 0)
            own = rate * haldane(left, half, inhibition)
            if correction is None:
                return own
            inputs = np.stack(np.broadcast_arrays(at * step, cells, left), axis=-1)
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
        position = np.minimum(time / step[run], _STEPS - 1e-9)
        before, part = position.astype(int), (position % 1)[:, None]
        return np.exp(
            (1 - part) * log_biomass[before, :, run] + part * log_biomass[before + 1, :, run]
        ).T

    first, when = cultures.first_value, cultures.first_time
    start, supply = np.log(first[BIOMASS]), np.maximum(first[SUBSTRATE], 0)
    log_biomass = course(start, supply)
    for _ in range(_SHOTS if when[:2].any() else 0):
        log_error = np.log(first[BIOMASS] / biomass_at(log_biomass, runs, when[BIOMASS]))
        grown = np.exp(log_error) * (biomass_at(log_biomass, runs, when[SUBSTRATE]) - np.exp(start))
        start, supply = start + log_error, np.maximum(first[SUBSTRATE], 0) + grown / cell_yield
        log_biomass = course(start, supply)

    own = cultures.of_series, cultures.of_run
    grown = biomass_at(log_biomass, own[1], cultures.time) - biomass_at(
        log_biomass, own[1], when[own]
    )
    per_biomass = np.hstack([np.ones_like(cell_yield), -1 / cell_yield, sets[:, _KINETIC:]])
    return first[own] + per_biomass[:, own[0]] * grown


def fit_batch(cultures: Cultures, train: Flags, validation: Flags | None) -> GrowthFit:
    """Networks are fitted only given the `validation` part of `train` to choose their size on."""
    series = cultures.of_series
    sizes = np.array([_size(cultures, train, each) for each in range(len(cultures.series))])

    def scaled_errors(predicted: Floats) -> Floats:
        return ((predicted - cultures.value) / sizes[series])[:, train]

    def residuals(sets: Floats) -> Floats:
        return scaled_errors(simulate_readings(cultures, sets))

    guess = _first_guess(cultures, train, sizes)
    # What the readings leave open stays near the guess. How firmly depends on how well they fit.
    pull = np.append(np.ones(_KINETIC), 1 / guess[_KINETIC:]) / VAGUE
    point = guess
    for _ in range(2):
        point = solve(
            residuals, point, guess, pull * np.sqrt(np.mean(residuals(point[None]) ** 2)), 30
        )
    half = half_widths(residuals, point, cultures.of_run[train], _KINETIC)
    estimates = _estimates(cultures, point, half)
    predicted = {"kinetics": simulate_readings(cultures, point[None])[0]}
    if validation is None:
        return GrowthFit(estimates, predicted, {})

    first = cultures.first_value[:2, cultures.of_run].T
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
    seen = [cultures.time[train], *(cultures.value[train & (series == each)] for each in range(2))]
    spans = np.column_stack([np.quantile(each, np.linspace(0, 1, 21)) for each in seen])
    correction = search_network(
        CORRECTION_SIZES,
        spans,
        lambda each: scaled_errors(simulate_readings(cultures, point[None], each)),
        validation[train],
        0.1,
    )
    predicted["hybrid"] = simulate_readings(cultures, point[None], correction)[0]
    return GrowthFit(estimates, predicted, hidden | {"hybrid": correction.hidden})


def _plain_network(inputs: Floats, change: Floats, validation: Flags) -> Network:
    return search_network(
        NETWORK_SIZES, inputs, lambda each: each(inputs) - change, validation, 0.05
    )


def _size(cultures: Cultures, train: Flags, series: int) -> float:
    """What makes errors in different units comparable."""
    values = cultures.value[train & (cultures.of_series == series)]
    return float(np.append(values, cultures.first_value[series].mean()).std()) or 1.0


def _first_guess(cultures: Cultures, train: Flags, sizes: Floats) -> Floats:
    own = train & (cultures.of_series == BIOMASS)
    run = cultures.of_run[own]
    rises = np.log(cultures.value[own] / cultures.first_value[BIOMASS, run])
    rate = np.quantile(rises / (cultures.time[own] - cultures.first_time[BIOMASS, run]), 0.75)
    supply, least = cultures.first_value[SUBSTRATE].max(), 0.1 / cultures.time.max()
    kinetic = [1.2 * max(rate, least), supply / 20, supply * 20, sizes[BIOMASS] / sizes[SUBSTRATE]]
    return np.append(np.log(kinetic), sizes[2:] / sizes[BIOMASS])


def _estimates(cultures: Cultures, point: Floats, half: Floats) -> list[Estimate]:
    biomass, substrate, *products = cultures.series
    kinetic = {
        "Maximum growth rate": f"per unit of {cultures.time_name}",
        "Half-saturation (Monod)": f"as {substrate}",
        "Inhibition (Haldane)": f"as {substrate}",
        "Biomass yield": f"{biomass} per {substrate}",
    }
    found = [
        estimate_from_log(name, unit, value, width)
        for (name, unit), value, width in zip(kinetic.items(), point, half, strict=False)
    ]
    for name, value, width in zip(
        products, point[_KINETIC:].tolist(), half[_KINETIC:].tolist(), strict=True
    ):
        found.append(
            Estimate(
                f"Yield of {name}", f"{name} per {biomass}", value, value - width, value + width
            )
        )
    return found
