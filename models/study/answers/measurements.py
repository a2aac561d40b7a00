"""Which measurements matter?"""

from dataclasses import astuple

import numpy as np

from models.explain import words
from models.study.answers.models import points, share
from models.study.prediction.filters import FILTERS, FilterScores
from models.study.prediction.importance import Importance
from models.study.prediction.metrics import METRICS, main_metric
from models.study.problems.problem import Problem
from models.study.report import Answer, Bar, Bars, Curve, Curves, ResultTable, StudyQuestion

_DRAWN = 10
_PLAIN, _OWN = "In all", "Its own part"
_SMALL = 0.01  # a difference in score that is not worth a claim
_NOUNS = {"accuracy": "accuracy", "r2": "R²", "skill": "skill"}


def variable_importance(problem: Problem, found: list[Importance], predicts: bool) -> Answer:
    top, noun = found[0], _NOUNS[main_metric(problem)]
    sentence = "No measurement matters: shuffling any one of them leaves the score as it was."
    if top.mda > 0:
        sentence = f"{top.variable} matters most: shuffling it costs {points(top.mda)} of {noun}."
        own = max(found[:_DRAWN], key=lambda each: each.cmda)
        if own is not top and own.cmda > 0:
            sentence += f" {own.variable} says the most that nothing else does."
        echoes = [each.variable for each in found[:5] if each.mda > max(4 * each.cmda, _SMALL)]
        if echoes:
            sentence += f" Most of what is in {words.listed(echoes)} is in other measurements too."
        if not predicts:
            sentence += " This could be chance: the forest does not clearly beat having no model."
    drawn = np.array([astuple(each)[1:] for each in found[:_DRAWN]])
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
                [Bar(_PLAIN, drawn[:, 0]), Bar(_OWN, drawn[:, 2])],
            )
        ],
        ResultTable(
            ["Measurement", _PLAIN, f"{_PLAIN} SD", _OWN, f"{_OWN} SD"],
            [list(astuple(each)) for each in found],
            (_PLAIN, _OWN),
        ),
    )


def fewer_inputs(problem: Problem, filtered: FilterScores) -> Answer:
    metric, kept = main_metric(problem), filtered.kept
    values = {name: np.array([each.value for each in row]) for name, row in filtered.score.items()}
    everything = values["fisher"][-1]
    # Among so many lists one is lucky, so a list counts only if every longer one does as well too.
    shortest = {
        name: len(row) - int(np.cumprod(row[::-1] >= everything - _SMALL).sum())
        for name, row in values.items()
    }
    name = min(shortest, key=shortest.__getitem__)
    place = shortest[name]
    sentence = f"No shorter list of inputs does as well as all {kept[-1]:,}."
    if kept[place] < kept[-1]:
        sentence = (
            f"Ranked by “{FILTERS[name]}”, {kept[place]:,} of the {kept[-1]:,} inputs can do as "
            f"well as all of them, which give {_NOUNS[metric]} of {share(everything)}."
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
    )


def data_groups(problem: Problem, worth: dict[str, tuple[float, float]]) -> Answer:
    """`worth` is what each group adds to history alone, and what it adds to all the others."""
    noun, groups = _NOUNS[main_metric(problem)], sorted(worth, key=lambda each: -worth[each][0])
    paying = [group for group in groups if worth[group][0] > _SMALL]
    idle = [group for group in groups if max(worth[group]) <= _SMALL]
    sentence = f"No data group adds as much as a point of {noun} to history and season."
    if paying:
        sentence = (
            f"{words.capital(paying[0])} pays most: it adds {points(worth[paying[0]][0])} of "
            f"{noun} to history and season."
        )
        if idle:
            sentence += f" There is no clear gain from {words.listed(idle, 8)}."
    table = np.array([worth[group] for group in groups])
    names = ["Added to history and season", "Added to everything else"]
    return Answer(
        "groups",
        StudyQuestion.MEASUREMENTS,
        "Which monitoring pays",
        sentence,
        "A random forest is refitted with and without each data group. Added to history, a group "
        "must also beat a shuffled copy of itself. A few points either way are noise. Monitoring "
        "that does not help this forecast may still be needed for other ends.",
        [Bars(f"Gain in {noun}", list(map(words.capital, groups)), list(map(Bar, names, table.T)))],
        ResultTable(
            ["Data group", *names],
            [[words.capital(group), *worth[group]] for group in groups],
            tuple(names),
        ),
    )
