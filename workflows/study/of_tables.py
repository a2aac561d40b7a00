"""Each kind of study, on a table of samples."""

from dataclasses import replace
from itertools import compress

from models.errors import BloomwheelError
from models.growth.cultures import cultures_in
from models.progress import Progress, ignore_progress, stage
from models.study.answers.biology import cultures_report
from models.study.answers.organisms import community_report
from models.study.community.grouping import community_of
from models.study.community.indicators import compare_in_table
from models.study.community.taxa import Taxa, taxa_in_table
from models.study.growth_trial import try_on_cultures
from models.study.options import StudyKind
from models.study.prediction import new_rows
from models.study.prediction.compare import study_problem, with_repeats_split
from models.study.problems.problem import Problem
from models.study.problems.table_problem import plan_table, problem_of
from models.study.problems.validation import MIN_ROWS
from models.study.report import Report
from store.study import studies
from store.study.studies import Study
from workflows.home import Home
from workflows.study.stored import open_study
from workflows.study.tables import samples_in, samples_of


def study_table(home: Home, study: Study, progress: Progress) -> tuple[Report, bytes | None]:
    """Study a table, and return the report with what scoring will need, for a prediction."""
    if study.kind is StudyKind.SCORING:
        return _score(home, study, progress), None
    samples, options = samples_of(home, study.table_id), study.options
    if study.kind is StudyKind.COMMUNITY:
        return _community(home, study, taxa_in_table(samples, options), progress), None
    if study.kind is StudyKind.GROWTH:
        cultures = cultures_in(samples, options)
        return cultures_report(cultures, try_on_cultures(cultures, progress)), None
    plan = plan_table(samples, options)
    describing = 0.5 if any(each.smiles for each in plan.encodings) else 0
    problem = problem_of(plan, stage(progress, 0, describing))
    end = 0.7 if plan.row_by_row else 1
    report = study_problem(
        problem, None, plan.notes, options.lowest, stage(progress, describing, end)
    )
    if usual := plan.row_by_row:
        split = replace(problem, folds=usual.folds, splits=usual.splits)
        with_repeats_split(report, split, stage(progress, end, 1))
    report.figures["left_out"] = plan.left_out.numeric
    return report, new_rows.pack(problem, plan.encodings, report)


def _score(home: Home, study: Study, progress: Progress) -> Report:
    earlier = _prediction(home, study.options.earlier or 0)
    with home.engine.connect() as db:
        packed, content = (studies.attachment_of(db, each.number) for each in (earlier, study))
    samples = samples_in(study.options.file or "the new rows", content)
    return new_rows.score_rows(packed, samples, earlier.options.lowest, progress)


def _community(home: Home, study: Study, taxa: Taxa, progress: Progress) -> Report:
    comparison, raw = None, study.options.raw_counts
    if study.options.earlier:
        problem, rows = _problem_on_shared_samples(
            home, _prediction(home, study.options.earlier), taxa
        )
        comparison = compare_in_table(problem, taxa.counts[rows], raw, stage(progress, 0, 0.75))
    community = community_of(
        taxa.counts, raw, thorough=True, progress=stage(progress, 0.75 if comparison else 0, 1)
    )
    return community_report(taxa, community, comparison)


def _prediction(home: Home, number: int) -> Study:
    study = open_study(home, number)[0]
    if study.kind is not StudyKind.PREDICTION or study.site:
        raise BloomwheelError(f"Study {number} does not predict a table's outcome. Choose another.")
    return study


def _problem_on_shared_samples(home: Home, earlier: Study, taxa: Taxa) -> tuple[Problem, list[int]]:
    """Return the earlier study's problem on the samples that were counted, and their rows of
    counts.
    """
    samples = samples_of(home, earlier.table_id)
    row_of = {name: row for row, name in enumerate(taxa.samples)}
    names = samples.columns[0].cells
    shared = [row for row, name in enumerate(names) if name in row_of]
    if len(shared) < MIN_ROWS or len(row_of) < len(taxa.samples):
        raise BloomwheelError(
            f"The two tables must name each sample once in their first column, and share "
            f"{MIN_ROWS} samples. They share {len(shared)}. Check the names."
        )
    first, *others = samples.columns
    counted = [each.name for each in others if each.name in taxa.names]
    # Dates stay in, so that the comparison too is made forward in time.
    naming = [] if first.is_dated else [first.name]
    options = replace(earlier.options, ignore=(*earlier.options.ignore, *naming, *counted))
    if samples.column(options.outcome).name in counted:
        raise BloomwheelError(f"{options.outcome} is the outcome, so leave it out of the taxa.")
    plan = plan_table(samples.only(shared), options)
    return problem_of(plan, ignore_progress), [
        row_of[names[row]] for row in compress(shared, plan.used)
    ]
