"""Lend donors' ensembles to one site, on that site's scale and in its seasons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.forecast.inputs import Input
from models.forecast.model import Samples
from models.forecast.starting_points import Line, Start
from models.forecast.training.borrowing import Loan, usual_move, weeks_of
from models.forecast.trees import Ensemble, Origin, Recipe, Table
from models.library.donor import LEAST_MOVE, TREE_COLUMNS, Donor, Lendable
from models.library.matching import Match, match_of
from models.library.profile import Facts, Profile, traits_of
from models.library.uploaded import Uploaded
from models.record import Record

BEST_MATCHES = 4
# A perfect match weighs as much as all local ensembles together after this many weeks of samples.
_EVEN_WEEKS = 50
_FADING = 1.3
_MATCH_POWER = 4
# Until the site shows how far it moves, donors' steps are taken at this share of their size:
# too small a step costs a little skill, and too large a step can cost any amount.
_TIMID = 0.5
_TIMID_WEEKS = 2


@dataclass(frozen=True, eq=False)
class Lending:
    """The `Lender` for one site."""

    record: Record
    target: str
    facts: Facts
    donors: Sequence[Donor]
    uploads: Sequence[Uploaded] = ()
    # With a number, each refit borrows from only so many: those that then match best.
    best: int | None = None

    def has_donor(self, horizon: int, cut: int) -> bool:
        return any(donor.edition_for(horizon, cut) for donor in self.donors)

    def loans(
        self, horizon: int, cut: int, inputs: Sequence[Input], samples: Samples
    ) -> list[Loan]:
        site = Profile(self.facts, traits_of(self.record, self.target, cut))
        matched = [
            (
                donor,
                edition.lendables[horizon],
                match_of(site, Profile(donor.facts, edition.traits)),
            )
            for donor in self.donors
            if (edition := donor.edition_for(horizon, cut))
        ]
        matched.sort(key=lambda each: (-each[2].score, each[0].name))
        loans = [_loan(*each, horizon, samples) for each in matched[: self.best]]
        return loans + [
            Loan(upload.reading(inputs))
            for upload in self.uploads
            if upload.horizon == horizon
            and upload.known_before <= cut
            and {*upload.inputs} <= {*inputs}
        ]


def borrowed(name: str) -> Recipe:
    return Recipe(Start.BORROWED, (), name)


def _loan(donor: Donor, lendable: Lendable, match: Match, horizon: int, samples: Samples) -> Loan:
    move = max(usual_move(samples, _TIMID * lendable.move, _TIMID_WEEKS), LEAST_MOVE)
    stretch = move / lendable.move
    season = np.append(0, np.roll(lendable.line.season[1:], match.shift_days))
    table, shown = None, 0
    if history := donor.histories.get(horizon):
        shown = int(history.days.searchsorted(lendable.last_day, side="right"))
        rows = history.rows[:shown]
        table = Table(
            history.days[:shown],
            TREE_COLUMNS,
            stretch * rows[:, TREE_COLUMNS],
            lendable.line.levels(rows),
            history.outcome[:shown],
        )
    trees = tuple(
        replace(
            tree,
            threshold=stretch * tree.threshold,
            mean=stretch * tree.mean,
            draws=tree.draws[:shown],
        )
        for tree in lendable.trees
    )
    line = Line(lendable.line.history, stretch * season)
    origin = Origin(line, table, donor.target.unit, stretch, tuple(match.alike), match.shift_days)
    ensemble = Ensemble(
        borrowed(donor.name), trees, lendable.first_day, lendable.last_day, lendable.days, origin
    )
    odds = match.score**_MATCH_POWER * (_EVEN_WEEKS / max(weeks_of(samples.days), 1)) ** _FADING
    return Loan(ensemble, odds, lendable.move)
