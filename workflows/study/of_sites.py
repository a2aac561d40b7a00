"""Each kind of study, on a site's record."""

from dataclasses import replace

from models.days import today
from models.errors import BloomwheelError
from models.json_keys import JsonFormat
from models.record import Record, newest_day
from models.study import growth_trial
from models.study.answers.biology import lake_report
from models.study.answers.organisms import community_report
from models.study.community.grouping import community_of
from models.study.community.indicators import Offer, choose_offer, compare_at_site
from models.study.community.taxa import taxa_at_site, taxa_series
from models.study.options import Options, StudyKind
from models.study.prediction.compare import study_lake
from models.study.problems.site_problem import our_forecasts, site_problem_of
from models.study.progress import Progress, stage
from models.study.report import Report
from store.data import records
from store.forecast import versions
from store.study.studies import Study
from workflows.forecast.targets import find_target
from workflows.home import Home
from workflows.sites import read_site


def study_site(home: Home, site_name: str, study: Study, progress: Progress) -> Report:
    with read_site(home, site_name) as (db, site):
        record, version = records.load_record(db, site), versions.current_version(db, site)
    options = study.options
    wanted = options.outcome or (version and version.target)
    if not wanted:
        raise BloomwheelError(
            f"{site_name} has no model yet, so say which measurement to forecast."
        )
    target, as_of = find_target(record, wanted), min(newest_day(record), today())
    if study.kind is StudyKind.COMMUNITY:
        return _community(record, target, as_of, options, progress)
    if study.kind is StudyKind.GROWTH:
        return _growth(record, target, as_of, options, progress)
    return study_lake(site_problem_of(record, target, as_of, options), progress)


def _community(
    record: Record, target: str, as_of: int, options: Options, progress: Progress
) -> Report:
    series = taxa_series(record, target, options.group or "taxa")
    taxa = taxa_at_site(series, as_of)
    community = community_of(
        taxa.counts, options.raw_counts, thorough=True, progress=stage(progress, 0, 0.3)
    )
    comparison, offer, notes = None, {}, []
    try:
        lake = site_problem_of(record, target, as_of, options)
        comparison = compare_at_site(lake, series, options.raw_counts, stage(progress, 0.3, 1))
        offer = {
            "offer": JsonFormat(Offer).to_plain(choose_offer(series, as_of, options.raw_counts))
        }
    except BloomwheelError as error:
        notes.append(f"Indicator taxa cannot be offered to the forecast yet. {error}")
    report = community_report(taxa, community, comparison)
    return replace(report, notes=report.notes + notes, figures=report.figures | offer)


def _growth(
    record: Record, target: str, as_of: int, options: Options, progress: Progress
) -> Report:
    chosen = {
        driver: find_target(record, name)
        for driver in ("temperature", "light", "phosphorus")
        if (name := getattr(options, driver))
    }
    drivers = growth_trial.drivers_of(record, chosen)
    lake = site_problem_of(record, target, as_of, replace(options, above=None, above_mean=False))
    problem, conditions = growth_trial.with_temperature(lake, drivers)
    ours, line = our_forecasts(lake, stage(progress, 0, 0.5))
    trial = growth_trial.try_on_lake(problem, conditions, stage(progress, 0.5, 1))
    return lake_report(problem, trial, ours, line, [each.label for each in drivers.values()])
