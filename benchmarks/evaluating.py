"""The evaluator against scikit-learn, on the same model, rows and grid."""

import numpy as np

from benchmarks.homes import TARGET, VARIABLE
from benchmarks.results import median_seconds, report
from models.explain.dependence import average_over, grid_for
from models.forecast.day_inputs import inputs_on
from models.forecast.training.train import train
from tests.reference import ScikitMetaEnsemble, recording_boosters, scikit_dependence
from workflows.forecast.open_site import open_site


def run(home):
    model_and_data = open_site(home, "usual").model_and_data
    with recording_boosters() as boosters:
        meta_ensemble = train(
            model_and_data.record, TARGET, model_and_data.newest_day
        ).meta_ensembles[7]
    evaluator, typical = meta_ensemble.evaluator, meta_ensemble.typical
    reference = ScikitMetaEnsemble(meta_ensemble, boosters, model_and_data.record)

    rows = typical[:, None]
    np.testing.assert_allclose(evaluator.predict(typical), reference.predict(typical))
    ours, theirs = (median_seconds(work, rows) for work in (evaluator.predict, reference.predict))
    report("One forecast", 1e3 * ours, "ms")
    report("  times faster than scikit-learn", theirs / ours, "x", at_least=50)

    sweeps = []
    for ago in range(5):
        day_inputs = inputs_on(
            model_and_data.record, meta_ensemble, model_and_data.newest_day - 9 * ago
        )
        grid = grid_for(meta_ensemble, day_inputs, VARIABLE, 2, 32)
        sweeps.append((typical, day_inputs.sweep(VARIABLE, grid), day_inputs.columns_of(VARIABLE)))
    np.testing.assert_allclose(
        average_over(evaluator, *sweeps[0]), scikit_dependence(reference, *sweeps[0])
    )
    ours = median_seconds(lambda sweep: average_over(evaluator, *sweep), sweeps)
    theirs = median_seconds(lambda sweep: scikit_dependence(reference, *sweep), sweeps)
    report("Partial dependence", 1e3 * ours, "ms")
    report("  times faster than scikit-learn", theirs / ours, "x", at_least=20)
