"""Lend donors' ensembles to one site, on that site's scale and in its seasons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.forecast.inputs import COLUMN, OWN, SEASON, Input, InputKind, latest_log_value
from models.forecast.model import TrainingSamples
from models.forecast.starting_points import Start
from models.forecast.training.borrowing import BorrowedEnsemble, typical_change, weeks_of
from models.forecast.trees import Ensemble, Origin, OriginSamples, Recipe
from models.library.donor import LEAST_CHANGE, TREE_COLUMNS, Donor, DonorModel
from models.library.matching import Match, match_of
from models.library.profile import Facts, Profile, traits_of
from models.library.uploaded import Uploaded
from models.record import Record

BEST_MATCHES = 8
# A perfect match weighs as much as all local ensembles together after this many weeks of samples.
_EVEN_WEEKS = 30
_FADING = 1.3
# Ensembles fitted on less than a year mislead, so until then donors count for much more.
_YOUNG_WEEKS, _YOUNG_TIMES = 48, 30
_MATCH_POWER = 4
# Until the site shows how far it moves, donors' steps are taken at this share of their size:
# too small a step costs a little skill, and too large a step can cost any amount.
_FIRST_SCALE = 0.6
_FIRST_SCALE_WEEKS = 2


@dataclass(frozen=True, eq=False)
class DonorPool:
    """The `DonorSource` for one site."""

    record: Record
    target: str
    facts: Facts
    donors: Sequence[Donor]
    uploads: Sequence[Uploaded] = ()
    # With a number, each refit borrows from only so many: those that then match best.
    best: int | None = None

    def has_donor(self, horizon: int, cutoff: int) -> bool:
        return any(donor.snapshot_for(horizon, cutoff) for donor in self.donors)

    def borrow(
        self,
        horizon: int,
        cutoff: int,
        inputs: Sequence[Input],
        samples: TrainingSamples,
        offset: float,
    ) -> list[BorrowedEnsemble]:
        site = Profile(self.facts, traits_of(self.record, self.target, cutoff))
        matched = [
            (match_of(site, Profile(donor.facts, snapshot.traits)), donor, snapshot)
            for donor in self.donors
            if (snapshot := donor.snapshot_for(horizon, cutoff))
        ]
        matched.sort(key=lambda each: (-each[0].score, each[1].name))
        from_donors = [
            _borrow(donor, snapshot.models[horizon], match, horizon, inputs, samples)
            for match, donor, snapshot in matched[: self.best]
        ]
        uploaded = [
            BorrowedEnsemble(upload.for_site(inputs, offset))
            for upload in self.uploads
            if upload.horizon == horizon
            and upload.known_before <= cutoff
            and set(upload.inputs) <= set(inputs)
        ]
        return from_donors + uploaded


def borrowed(name: str) -> Recipe:
    return Recipe(Start.BORROWED, (), name)


def _borrow(
    donor: Donor,
    model: DonorModel,
    match: Match,
    horizon: int,
    inputs: Sequence[Input],
    samples: TrainingSamples,
) -> BorrowedEnsemble:
    change = typical_change(samples, _FIRST_SCALE * model.change, _FIRST_SCALE_WEEKS)
    scale = max(change, LEAST_CHANGE) / model.change
    date = COLUMN[InputKind.DAY_OF_YEAR]
    by_column = np.where(np.arange(len(OWN)) == date, 1.0, scale)
    table, shown, offset = None, 0, 1.0
    if history := donor.histories.get(horizon):
        shown, offset = int(history.days.searchsorted(model.last_day, side="right")), history.offset
        rows = history.rows[:shown]
        table = OriginSamples(
            days=history.days[:shown],
            columns=TREE_COLUMNS,
            values=(by_column * rows)[:, TREE_COLUMNS],
            start=latest_log_value(rows),
            outcome=history.outcome[:shown],
        )
    trees = tuple(
        replace(
            tree,
            threshold=by_column[tree.column] * tree.threshold,
            mean=scale * tree.mean,
            draws=tree.draws[:shown],
        )
        for tree in model.trees
    )
    origin = Origin(
        line=None,
        table=table,
        unit=donor.target.unit,
        scale=scale,
        reasons=tuple(match.alike),
        shift_days=match.shift_days,
        offset=offset,
    )
    ensemble = Ensemble(
        borrowed(donor.name), trees, model.first_day, model.last_day, model.days, origin
    )
    if match.shift_days:
        new_column = np.arange(len(OWN))
        new_column[date] = inputs.index(Input(SEASON.name, InputKind.DAY_FROM_JULY))
        ensemble = ensemble.renumbered(new_column)
    weeks = max(weeks_of(samples.sampled), 1)
    odds = match.score**_MATCH_POWER * (_EVEN_WEEKS / weeks) ** _FADING
    odds *= _YOUNG_TIMES if weeks < _YOUNG_WEEKS else 1
    return BorrowedEnsemble(ensemble, odds, model.change)
