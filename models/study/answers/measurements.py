"""Which measurements matter?"""

import numpy as np

from models import words
from models.study.answers.models import points, share
from models.study.prediction.filters import FILTERS, FilterScores
from models.study.prediction.importance import Importance
from models.study.prediction.metrics import METRICS, main_metric
from models.study.problems.problem import Problem
from models.study.report import Answer, Bar, Bars, Curve, Curves, ResultTable, StudyQuestion

_DRAWN = 10
_PLAIN, _OWN = "In all", "Its own part"
_NOUNS = {"accuracy": "accuracy", "r2": "R²", "skill": "skill"}


def variable_importance(
    problem: Problem, found: list[Importance], real: list[Importance]
) -> Answer:
    """Report which variables matter. `real` are those that beat chance."""
    noun = _NOUNS[main_metric(problem)]
    besides = " besides history and season" if problem.is_site else ""
    sentence = f"No single measurement{besides} clearly matters: this ranking could be chance."
    if real:
        top, names = real[0], [each.variable for each in real]
        cost = f"{points(top.mda)} of {noun}"
        sentence = f"{top.variable} matters most{besides}: shuffling it costs {cost}. "
        if len(real) > 1:
            sentence += f"Also beyond chance: {words.listed(names[1:], 6)}."
        else:
            sentence += "Any other could be chance."
        own = max(real, key=lambda each: each.cmda)
        if own is not top and own.own_part_beats_chance:
            sentence += f" {own.variable} says the most that nothing else does."
        if echoes := [each.variable for each in real[:5] if each.mda > 4 * each.cmda]:
            sentence += f" Most of what is in {words.listed(echoes)} is in other measurements too."
    drawn = np.array([(each.mda, each.cmda) for each in found[:_DRAWN]])
    return Answer(
        "importance",
        StudyQuestion.MEASUREMENTS,
        "What each measurement is worth",
        sentence,
        "A random forest is scored on unseen samples with one measurement shuffled (mean decrease "
        "in accuracy, MDA). For its own part (conditional MDA) it is shuffled only among samples "
        "that are alike in related measurements, so one that merely echoes another gets no credit.",
        [
            Bars(
                f"Fall in {noun} when shuffled",
                [each.variable for each in found[:_DRAWN]],
                [Bar(_PLAIN, drawn[:, 0]), Bar(_OWN, drawn[:, 1])],
            )
        ],
        ResultTable(
            ["Measurement", _PLAIN, f"{_PLAIN} SD", _OWN, f"{_OWN} SD", "Beyond chance"],
            [
                [e.variable, e.mda, e.mda_sd, e.cmda, e.cmda_sd, "yes" if e.beats_chance else "no"]
                for e in found
            ],
            (_PLAIN, _OWN),
        ),
        bool(real),
    )


def fewer_inputs(problem: Problem, filtered: FilterScores, enough: list[str] | None) -> Answer:
    """Report whether fewer inputs would do.

    `enough` is the shortest list that does as well as all, or None if nothing beats chance.
    """
    metric, kept = main_metric(problem), filtered.kept
    values = {name: np.array([each.value for each in row]) for name, row in filtered.score.items()}
    name, place = filtered.shortest
    if enough is None:
        sentence = "No short list of inputs clearly beats chance."
    elif place == len(kept) - 1:
        sentence = f"No shorter list of inputs does as well as all {kept[-1]:,}."
    else:
        sentence = (
            f"{len(enough):,} of the {kept[-1]:,} inputs would do: {words.listed(enough, 12)}. "
            f"{words.capital(_NOUNS[metric])} is {share(values[name][place])} with that many, "
            f"ranked by “{FILTERS[name]}”, and {share(values[name][-1])} with all."
        )
    curves = [Curve(FILTERS[name], np.array(kept, float), row) for name, row in values.items()]
    return Answer(
        "filters",
        StudyQuestion.MEASUREMENTS,
        "How few would do",
        sentence,
        "Each filter ranks the inputs on the training rows alone, and XGBoost is scored with the "
        "top few. Mutual information finds any kind of link, the Fisher score finds a shift, and "
        "the collinearity filter drops inputs that repeat others.",
        [Curves("Inputs kept", METRICS[metric], curves, "doubling", percent=True)],
        ResultTable(
            ["Filter", "Inputs kept", METRICS[metric], "SD"],
            [
                [FILTERS[name], size, score.value, score.spread]
                for name, row in filtered.score.items()
                for size, score in zip(kept, row, strict=True)
            ],
            (METRICS[metric],),
        ),
        enough is not None and place < len(kept) - 1,
    )
