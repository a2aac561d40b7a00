"""Try each refit's rules on the days that followed it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import years_of
from models.forecast.evaluator import Evaluator
from models.forecast.inputs import Input
from models.forecast.rule_paths import RuleRecord, asked_by, paths_of, without_each_rule
from models.forecast.scale import from_log, to_log
from models.forecast.trees import Ensemble, means_of

_LEAST_DAYS = 2  # in a year, for that year to count


class RuleTrials:
    """Each refit has its own offset, so this keeps plain values."""

    def __init__(self, days: Ints, inputs: Sequence[Input]) -> None:
        self.days, self.inputs = days, inputs
        # By rule number: the forecast without that rule, on the days whose forecast it moved.
        self.without: dict[int, Floats] = defaultdict(lambda: np.full(len(days), np.nan))

    def add(
        self, ensembles: Sequence[Ensemble], evaluator: Evaluator, rows: Floats, span: Flags
    ) -> None:
        """Note what each rule did on some days.

        `rows` are those of the days in `span`, none of which the ensembles have seen.
        """
        if not len(rows):
            return
        found = without_each_rule(
            evaluator, paths_of(ensembles, self.inputs), means_of(ensembles), rows
        )
        moved = np.abs(found.blended - evaluator.predict(rows)) > 1e-9
        values = np.where(moved, from_log(found.blended, evaluator.scale.offset), np.nan)
        for rule, own in zip(found.rules.tolist(), values, strict=True):
            self.without[rule][span] = own

    def records(self, errors: Floats, outcome: Floats, offset: float) -> Iterator[RuleRecord]:
        """Yield each rule's record.

        `errors` are those of the whole forecast. They and `outcome` are log values, or NaN.
        """
        years = years_of(self.days)
        for rule, values in sorted(self.without.items()):
            gain = (outcome - to_log(values, offset)) ** 2 - errors**2
            tried = ~np.isnan(gain)
            counts = zip(*np.unique(years[tried], return_counts=True), strict=True)
            days = {int(year): int(count) for year, count in counts if count >= _LEAST_DAYS}
            helped = {year: bool(gain[tried & (years == year)].sum() > 0) for year in days}
            asked, root = asked_by(rule, self.inputs)
            yield RuleRecord(asked, False, days, helped, root)
