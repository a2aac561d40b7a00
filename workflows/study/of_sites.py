"""Each kind of study, on a site's record."""

from dataclasses import replace

from models.alerts.levels import levels_for
from models.days import today
from models.errors import BloomwheelError, NoModelError, NotFoundError
from models.forecast.training.borrowing import DonorSource
from models.json_keys import JsonFormat
from models.progress import Progress, stage
from models.record import Record, newest_day
from models.study import growth_trial
from models.study.answers.biology import lake_report
from models.study.answers.monitoring import monitoring_report
from models.study.answers.organisms import community_report
from models.study.community.grouping import community_of
from models.study.community.indicators import Offer, choose_offer, compare_at_site
from models.study.community.taxa import taxa_at_site, taxa_series
from models.study.monitoring import Replays, SiteForecast
from models.study.options import Options, StudyKind
from models.study.prediction.compare import study_problem
from models.study.problems.site_problem import our_forecasts, site_problem_of
from models.study.report import Report
from store.alerts import levels
from store.data import records
from store.data.lake_records import with_lake
from store.study.studies import Study
from workflows.forecast.caveats import NOTICEABLE_WEIGHT
from workflows.forecast.open_site import OpenSite, open_site
from workflows.forecast.targets import find_target
from workflows.forecast.track_record import track_record_of
from workflows.home import Home
from workflows.library.donors import donor_pool_for
from workflows.sites import read_site


def study_site(home: Home, site_name: str, study: Study, progress: Progress) -> Report:
    try:
        in_use = _forecast_of(home, site_name, study.options.outcome)
    except NoModelError:
        in_use = None
    with read_site(home, site_name) as (db, site):
        record = records.load_record(db, site)
    options = study.options
    wanted = options.outcome or (in_use and in_use.model.target.name)
    if not wanted:
        raise BloomwheelError(
            f"{site_name} has no model yet, so say which measurement to forecast."
        )
    target, as_of = find_target(record, wanted), min(newest_day(record), today())
    with read_site(home, site_name) as (db, site):
        record = with_lake(db, site, record, target)
    forecast = SiteForecast(record, target, as_of)
    if study.kind is StudyKind.COMMUNITY:
        report = _community(record, target, as_of, options, progress)
    elif study.kind is StudyKind.GROWTH:
        report = _growth(record, target, as_of, options, progress)
    elif study.kind is StudyKind.MONITORING:
        report = _monitoring(home, site_name, forecast, in_use, options, progress)
    else:
        lake = site_problem_of(record, target, as_of, options)
        ours = our_forecasts(lake, stage(progress, 0, 0.1))[0]
        board = study_problem(lake.problem, ours, [], True, stage(progress, 0.1, 0.5))
        pays = _monitoring(home, site_name, forecast, in_use, options, stage(progress, 0.5, 1))
        report = Report(
            board.about, pays.notes, pays.answers + board.answers, pays.figures | board.figures
        )
    model = in_use.version.number if in_use and "half_rate" in report.figures else 0
    return replace(report, record_stamp=site.record_stamp, model=model)


def _forecast_of(home: Home, site_name: str, outcome: str | None) -> OpenSite:
    """Return the forecast of that measurement, or else the main one."""
    try:
        return open_site(home, site_name, target=outcome or "")
    except NotFoundError:
        return open_site(home, site_name)


def _monitoring(
    home: Home,
    site_name: str,
    forecast: SiteForecast,
    in_use: OpenSite | None,
    options: Options,
    progress: Progress,
) -> Report:
    with read_site(home, site_name) as (db, site):
        alert_levels = levels_for(forecast.target, levels.levels_of(db, site))
    # A group's worth is what it could add, whatever a review has made of it.
    replays = Replays(forecast, options.horizon)
    worth, unused = replays.group_worth(stage(progress, 0.05, 0.8)), set[str]()
    notes = ["No model of this measurement has a track record, so the default one was replayed."]
    if (
        in_use
        and in_use.model.target.name == forecast.target
        and track_record_of(in_use, options.horizon)
    ):
        # An earlier release's track cannot be compared with a replay by today's method.
        stored = {days: one.track for days, one in in_use.model.meta_ensembles.items()}
        stored = {} if in_use.model.is_from_earlier_release else stored
        replays = Replays(_as_in_use(home, forecast, in_use), options.horizon, stored)
        notes = ["Edits to the model are left out, as on the Track record."] if in_use.log else []
        sources = in_use.model.meta_ensembles[options.horizon].sources
        heard = (s.recipe.groups for s in sources if s.weight >= NOTICEABLE_WEIGHT)
        unused = set(worth).difference(*heard)
    return monitoring_report(replays, worth, replays.half_rate(alert_levels), notes, unused)


def _as_in_use(home: Home, forecast: SiteForecast, in_use: OpenSite) -> SiteForecast:
    """Return the forecast as it was trained: on its day, with its groups, branches and donors."""
    model, target = in_use.model, forecast.target
    plan = model.plan.renewed()
    known = {
        name: series
        for name, series in forecast.record.items()
        if name == target or series.variable.group in model.groups
    }

    def donors(record: Record) -> DonorSource | None:
        with home.engine.connect() as db:
            return donor_pool_for(db, in_use.site, record, target, plan, model.as_of)

    return SiteForecast(known, target, model.as_of, plan, donors)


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
