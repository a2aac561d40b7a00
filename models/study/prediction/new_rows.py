"""Score new rows with the best model of a finished study."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from models import words
from models.arrays import Flags
from models.errors import BloomwheelError
from models.json_keys import JsonFormat
from models.progress import Progress, stage
from models.study.prediction import learners
from models.study.problems import compounds
from models.study.problems.problem import Problem, TrainingSet, possible, prepare
from models.study.problems.samples import Encoding, Samples
from models.study.problems.table_problem import inputs_of
from models.study.report import Answer, Bar, Bars, Cell, Report, ResultTable, StudyQuestion

_DRAWN = 20
# Among a thousand descriptors, a few lie outside the range for almost any new compound.
_STRAY_SHARE = 0.02
_OUTSIDE = "Outside what was studied"
_NO_BETTER = "The model is no better than chance"


@dataclass(frozen=True)
class RowScore:
    sample: str
    score: float  # NaN for a row that could not be scored
    inputs_outside_range: float
    cautions: list[str]


@dataclass(frozen=True)
class ScoringRecipe:
    model: str
    classes: bool
    outcome_name: str
    encodings: list[Encoding]
    columns: list[str]  # those that the model reads
    beats_chance: bool | None = None  # the first release did not record it
    typical_error: float | None = None  # for an amount, on samples that were held out


def pack(problem: Problem, encodings: list[Encoding], report: Report) -> bytes:
    """Return the winner's name with its training table.

    Fitting is seeded, so that is the whole model.
    """
    # The scores of these two cannot be read as chances.
    best = next(name for name in report.figures["models"] if name not in ("svm", "naive_bayes"))
    prepared = prepare(problem, problem.whole)
    columns = [problem.columns[column] for column in prepared.columns]
    score = report.figures["models"][best]
    recipe = ScoringRecipe(
        best,
        problem.classes,
        problem.outcome_name,
        encodings,
        columns,
        score["beats_chance"],
        score.get("rmse"),
    )
    packed = io.BytesIO()
    # These keys are stored, and so never change.
    arrays: dict[str, Any] = {
        "recipe": np.frombuffer(JsonFormat(ScoringRecipe).to_json(recipe), np.uint8),
        "rows": prepared.train,
        "fill": prepared.fill,
        "taught": prepared.y_train,
    }
    np.savez_compressed(packed, **arrays)
    return packed.getvalue()


def score_rows(packed: bytes, samples: Samples, lowest: bool, progress: Progress) -> Report:
    """Score new rows with a stored study. `lowest` says that a low score is the good one."""
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        recipe = JsonFormat(ScoringRecipe).from_json(arrays["recipe"].tobytes())
        train, fill, y_train = arrays["rows"], arrays["fill"], arrays["taught"]
    labels, readable = _labels_and_readable(recipe, samples)
    names, variables, rows = inputs_of(samples, recipe.encodings, readable, stage(progress, 0, 0.5))
    if missing := set(recipe.columns) - set(names):
        raise BloomwheelError(
            f"The input {min(missing)} is no longer available. Run the study again."
        )
    read = [names.index(name) for name in recipe.columns]
    rows, variable_of = rows[:, read], np.array(variables)[read]
    blank, outside = np.isnan(rows), (rows < train.min(axis=0)) | (rows > train.max(axis=0))
    if blank.all():
        raise BloomwheelError("The new rows have no value for any input. Fill them in.")
    model = learners.fit(recipe.model, TrainingSet(train, y_train, recipe.classes, is_site=False))
    raw = learners.predict(model, np.where(blank, fill, rows))
    predicted = possible(raw, recipe.outcome_name, y_train)

    scores = [RowScore(label, np.nan, np.nan, ["Unreadable or too large"]) for label in labels]
    for at, row in enumerate(np.flatnonzero(readable).tolist()):
        if blank[at].all():  # its score would only be that of the median sample
            scores[row] = RowScore(labels[row], np.nan, 0, ["Every input is empty"])
            continue
        strange = [*variable_of[outside[at]], *_unknown_categories(recipe, samples, row)]
        cautions = [_NO_BETTER] if recipe.beats_chance is False else []
        cautions += _caution("Left empty", list(variable_of[blank[at]]), recipe)
        cautions += _caution(_OUTSIDE, strange, recipe)
        if raw[at] != predicted[at]:
            cautions.append(f"The model gave an impossible {words.number(raw[at])}")
        scores[row] = RowScore(labels[row], float(predicted[at]), len(strange), cautions)

    notes = list(samples.notes)
    if unscored := [f"{score.sample:.40}" for score in scores if np.isnan(score.score)]:
        notes.append(f"Not scored, as empty or unreadable: {words.listed(unscored)}.")
    if recipe.beats_chance is None:
        notes.append("That study’s model was not tested against chance. Run the study again.")
    return Report(
        f"{recipe.outcome_name} for {words.count(len(scores), 'new row')}, by the study’s best "
        f"model ({learners.NAMES[recipe.model]}) fitted to all {len(train):,} of its samples.",
        notes,
        [_answer(recipe, scores, lowest)],
        {
            "outcome": recipe.outcome_name,
            "model": recipe.model,
            "scores": JsonFormat(list[RowScore]).to_plain(scores),
        },
    )


def _labels_and_readable(recipe: ScoringRecipe, samples: Samples) -> tuple[list[str], Flags]:
    labels, readable = samples.labels, np.ones(len(samples.lines), bool)
    for encoding in recipe.encodings:
        try:
            cells = samples.column(encoding.name).cells
        except BloomwheelError as error:
            needed = words.listed([each.name for each in recipe.encodings], 12)
            raise BloomwheelError(
                f'The new rows have no column "{encoding.name}". This study needs {needed}.'
            ) from error
        if encoding.smiles:
            labels = labels if samples.naming else cells
            readable = np.array(compounds.canonical(cells)) != ""
    if not readable.any():
        raise BloomwheelError("None of these is a readable SMILES. Ethanol, for example, is CCO.")
    return labels, readable


def _unknown_categories(recipe: ScoringRecipe, samples: Samples, row: int) -> list[str]:
    return [
        each.name
        for each in recipe.encodings
        if each.categories
        and samples.column(each.name).cells[row].lower()
        not in ("", *map(str.lower, each.categories))
    ]


def _caution(fault: str, variables: list[str], recipe: ScoringRecipe) -> list[str]:
    """Say why a row calls for care.

    Every column of the table counts, but descriptors only where many are at fault.
    """
    columns = {each.name for each in recipe.encodings}
    named = [each for each in dict.fromkeys(variables) if each in columns]
    descriptors = sum(each not in columns for each in variables)
    if descriptors > _STRAY_SHARE * len(recipe.columns) and fault == _OUTSIDE:
        named.append(words.count(descriptors, "descriptor"))
    return [f"{fault}: {words.listed(named)}"] if named else []


def _answer(recipe: ScoringRecipe, scores: list[RowScore], lowest: bool) -> Answer:
    scored = [score for score in scores if not np.isnan(score.score)]
    ranked = sorted(scored, key=lambda each: each.score, reverse=not lowest)
    # A row with a caution is no ground for a choice, while there is one without.
    top = next((each for each in ranked if not each.cautions), ranked[0])
    name, end = recipe.outcome_name, "lowest" if lowest else "highest"
    aside = "" if top is ranked[0] else " without a caution"
    axis = f"Chance that {name}" if recipe.classes else f"Predicted {name}"
    if recipe.beats_chance is False:
        sentence = f"Do not use these scores. {_NO_BETTER} on samples that it had not seen."
    elif recipe.classes:
        sentence = (
            f"“{name}” is more likely than not for {sum(each.score >= 0.5 for each in scored)} of "
            f"{len(scored)}. The {end} chance{aside} is {words.chance(top.score)}, "
            f"for {top.sample}."
        )
    else:
        score = words.number(top.score, 3)
        sentence = f"The {end} predicted {name}{aside} is {score}, for {top.sample}."
        if recipe.typical_error:
            sentence += f" The model typically misses by {words.number(recipe.typical_error)}."
    if recipe.beats_chance is not False and (doubtful := sum(bool(e.cautions) for e in scored)):
        sentence += f" Take care with {words.count(doubtful, 'row')}: see the cautions."
    labels = [each.sample + (" (caution)" if each.cautions else "") for each in ranked[:_DRAWN]]
    bar = Bar(axis, np.array([each.score for each in ranked[:_DRAWN]]))
    plot = Bars(f"{axis}, {end} first", labels, [bar], percent=recipe.classes)
    rows: list[list[Cell]] = [
        [score.sample, score.score, score.inputs_outside_range, ". ".join(score.cautions)]
        for score in scores
    ]
    return Answer(
        "scores",
        StudyQuestion.COMPOUNDS,
        "Scores for new rows",
        sentence,
        "A score is a screen, not a test result. An empty input takes the study’s median.",
        [] if recipe.beats_chance is False else [plot],
        ResultTable(
            ["Sample", axis, "Inputs outside the studied range", "Cautions"],
            rows,
            shares=(axis,) if recipe.classes else (),
        ),
        recipe.beats_chance,
    )
