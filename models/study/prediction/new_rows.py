"""Score new rows with the best model of a finished study."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.arrays import Floats
from models.errors import BloomwheelError
from models.explain import words
from models.json_keys import JsonFormat, json_keys
from models.study.prediction import learners
from models.study.problems import compounds
from models.study.problems.problem import Problem, TrainingSet, prepare
from models.study.problems.samples import Encoding, Samples
from models.study.problems.table_problem import inputs_of
from models.study.progress import Progress, stage
from models.study.report import Answer, Bar, Bars, Report, ResultTable, StudyQuestion

_DRAWN = 20
# Among a thousand descriptors, a few lie outside the range for almost any new compound.
_STRAY_SHARE = 0.02


@json_keys("model classes outcome_name encodings columns")
@dataclass(frozen=True)
class ScoringRecipe:
    model: str
    classes: bool
    outcome_name: str
    encodings: list[Encoding]
    columns: list[str]  # those that the model reads


def pack(problem: Problem, encodings: list[Encoding], report: Report) -> bytes:
    """The winner's name with its training table. Fitting is seeded, so that is the whole model."""
    # The scores of these two cannot be read as chances.
    best = next(name for name in report.figures["models"] if name not in ("svm", "naive_bayes"))
    prepared = prepare(problem, problem.whole)
    columns = [problem.columns[each] for each in prepared.columns]
    recipe = ScoringRecipe(best, problem.classes, problem.outcome_name, encodings, columns)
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


def score_rows(packed: bytes, samples: Samples, progress: Progress) -> Report:
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        recipe = JsonFormat(ScoringRecipe).from_json(arrays["recipe"].tobytes())
        train, fill, y_train = arrays["rows"], arrays["fill"], arrays["taught"]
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
            labels = labels if samples.columns[0].cells is labels else cells
            readable = np.array(compounds.canonical(cells)) != ""
    if not readable.any():
        raise BloomwheelError("None of these is a readable SMILES. Ethanol, for example, is CCO.")
    names, _, rows = inputs_of(samples, recipe.encodings, readable, stage(progress, 0, 0.5))
    if missing := set(recipe.columns) - set(names):
        raise BloomwheelError(
            f"The input {min(missing)} is no longer available. Run the study again."
        )
    rows = rows[:, [names.index(name) for name in recipe.columns]]
    blank = np.isnan(rows).all(axis=1)
    rows = np.where(np.isnan(rows), fill, rows)
    model = learners.fit(recipe.model, TrainingSet(train, y_train, recipe.classes, is_site=False))
    predicted, outside = np.full((2, len(readable)), np.nan)
    predicted[readable] = learners.predict(model, rows)
    outside[readable] = ((rows < train.min(axis=0)) | (rows > train.max(axis=0))).sum(axis=1)
    for encoding in recipe.encodings:
        if encoding.categories:
            outside += ~np.isin(samples.column(encoding.name).cells, ["", *encoding.categories])
    # With nothing to go on, a score would only be that of the median sample.
    predicted[np.flatnonzero(readable)[blank]] = np.nan
    if blank.all():
        raise BloomwheelError("The new rows have no value for any input. Fill them in.")

    notes = []
    if blank.any():
        notes.append(
            f"Not scored, as every input is empty: {words.count(int(blank.sum()), 'row')}."
        )
    unread = [f"{label:.40}" for label, ok in zip(labels, readable, strict=True) if not ok]
    if unread:
        notes.append(
            f"Not scored, as the SMILES is unreadable or too large: {words.listed(unread)}."
        )
    return Report(
        f"Scored by the study’s best model ({learners.NAMES[recipe.model]}), fitted to all "
        f"{len(train):,} of its samples.",
        notes,
        [_answer(recipe, labels, predicted, outside)],
        {
            "model": recipe.model,
            "scores": [
                {"sample": label, "score": score, "inputs_outside_range": beyond}
                for label, score, beyond in zip(
                    labels, predicted.tolist(), outside.tolist(), strict=True
                )
            ],
        },
    )


def _answer(recipe: ScoringRecipe, labels: list[str], predicted: Floats, outside: Floats) -> Answer:
    scored = int((~np.isnan(predicted)).sum())
    order = np.argsort(-predicted, kind="stable")[: min(_DRAWN, scored)]
    top, name = order[0], recipe.outcome_name
    if recipe.classes:
        axis = f"Chance that {name}"
        sentence = (
            f"“{name}” is more likely than not for {int((predicted >= 0.5).sum())} of {scored}. "
            f"The highest chance is {words.chance(predicted[top])}, for {labels[top]}."
        )
    else:
        axis = f"Predicted {name}"
        sentence = (
            f"The highest predicted {name} is {words.number(predicted[top], 3)}, for {labels[top]}."
        )
    strangers = int((outside > _STRAY_SHARE * len(recipe.columns)).sum())
    if strangers:
        sentence += f" Take care with {strangers} of them, outside the range that was studied."
    return Answer(
        "scores",
        StudyQuestion.COMPOUNDS,
        "Scores for new rows",
        sentence,
        "A score is a screen, not a test result. Missing inputs take the study’s median.",
        [
            Bars(
                axis,
                [labels[each] for each in order],
                [Bar(axis, predicted[order])],
                percent=recipe.classes,
            )
        ],
        ResultTable(
            ["Sample", axis, "Inputs outside the studied range"],
            [[*row] for row in zip(labels, predicted.tolist(), outside.tolist(), strict=True)],
            shares=(axis,) if recipe.classes else (),
        ),
    )
