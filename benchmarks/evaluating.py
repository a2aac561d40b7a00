"""The evaluator against scikit-learn, on the same model, rows and grid."""

import numpy as np

from benchmarks.homes import TARGET, VARIABLE
from benchmarks.results import median_seconds, report
from models.explain.dependence import average_over, grid_for
from models.forecast.day_inputs import situation_on
from models.forecast.training.train import train
from tests.reference import ScikitForecaster, recording_boosters, scikit_dependence
from workflows.forecast.open_site import open_site


def run(home):
    basis = open_site(home, "usual").basis
    with recording_boosters() as boosters:
        forecaster = train(basis.record, TARGET, basis.newest_day, {}).forecasters[7]
    evaluator, typical = forecaster.evaluator, forecaster.typical
    reference = ScikitForecaster(forecaster, boosters, basis.record)

    rows = typical[:, None]
    np.testing.assert_allclose(evaluator.levels(typical), reference.predict(typical))
    ours, theirs = (median_seconds(work, rows) for work in (evaluator.levels, reference.predict))
    report("One forecast", 1e3 * ours, "ms")
    report("  times faster than scikit-learn", theirs / ours, "x", at_least=50)

    sweeps = []
    for ago in range(5):
        situation = situation_on(basis.record, forecaster.inputs, basis.newest_day - 9 * ago, 7)
        grid = grid_for(forecaster, situation, VARIABLE, 2, 32)
        sweeps.append((typical, situation.sweep(VARIABLE, grid), situation.columns_of(VARIABLE)))
    np.testing.assert_allclose(
        average_over(evaluator, *sweeps[0]), scikit_dependence(reference, *sweeps[0])
    )
    ours = median_seconds(lambda sweep: average_over(evaluator, *sweep), sweeps)
    theirs = median_seconds(lambda sweep: scikit_dependence(reference, *sweep), sweeps)
    report("Partial dependence", 1e3 * ours, "ms")
    report("  times faster than scikit-learn", theirs / ours, "x", at_least=20)
