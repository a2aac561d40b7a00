"""Results go to standard output, progress and messages to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from models import words
from models.days import to_date
from models.forecast.summary import SUMMARY_JSON

if TYPE_CHECKING:
    from models.forecast.summary import Summary
    from workflows.training.backtest import Backtest
    from workflows.training.train import Trained


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(escape(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_trained(site: str, trained: Trained) -> None:
    print(f"{site}: model version {trained.version} forecasts {trained.model.target.title}")
    for horizon, meta_ensemble in trained.model.meta_ensembles.items():
        print(
            f"{horizon:>4} days: {words.count(len(meta_ensemble.sources), 'source')}, "
            f"{words.count(len(meta_ensemble.members), 'ensemble')}, "
            f"{meta_ensemble.arcs} arcs, trained on {len(meta_ensemble.samples.days):,} days"
        )
    for note in (*trained.about_borrowing, *trained.about_edits):
        print(note)


def print_forecast(summary: Summary, as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.write(SUMMARY_JSON.to_json(summary) + b"\n")
        return
    unit = summary.unit
    thresholds = [chance.level.threshold for chance in summary.horizons[7].chances]
    number = partial(words.number, thresholds=thresholds)
    simulated = " (simulated data)" if summary.simulated else ""
    print(f"{summary.site}{simulated}: {summary.label} as of {summary.as_of}")
    latest = summary.latest
    result = words.result(latest.value, latest.qualifier, unit, thresholds)
    print(f"Latest sample: {result} on {latest.sampled}")
    if summary.estimate is not None:
        print(
            f"Estimate for {summary.as_of}, from sensors: about {number(summary.estimate)} {unit}"
        )
    for horizon, peak in summary.horizons.items():
        about = "roughly" if summary.is_rough else "about"
        lead = about if peak.has_model else "no model left; the naive forecast is"
        print(
            f"Peak within {horizon} days: {lead} {number(peak.forecast)} {unit}, "
            f"likely {number(peak.low80)} to {number(peak.high80)}"
        )
        if summary.edited:
            print(f"  Before edits: {number(peak.unedited.forecast)} {unit}")
        for item in peak.chances:
            print(
                f"  Chance of {item.level.name} ({number(item.level.threshold, 6)} {unit}): "
                f"{words.chance(item.chance, item.level.trigger_chance)}"
            )
    if summary.lowered_by_edits:
        print(f"Saved edits lower an alert: {words.listed(summary.lowered_by_edits)}.")
    caveats = (caveat for peak in summary.horizons.values() for caveat in peak.caveats)
    for caveat in dict.fromkeys(caveats):
        print(f"{caveat.headline}. {caveat.detail}")


def print_days(backtest: Backtest) -> None:
    print("date,forecast,low80,high80,observed")
    for day, values in zip(*backtest.day_by_day(), strict=True):
        cells = ("" if np.isnan(value) else f"{value:.12g}" for value in values)
        print(to_date(day), *cells, sep=",")


def print_track_record(backtest: Backtest) -> None:
    from models.explain.verdict import verdict

    record = backtest.scored()
    print(verdict(record))
    if record is None:
        return
    print("\nSkill is the share of another forecast's squared error that this one removes.")
    print("year   days  vs naive  vs seasonal  vs line  in range  typical miss")
    for year, score in [*record.by_year.items(), ("all", record.overall)]:
        naive, seasonal, line = score.skill.values()
        print(
            f"{year:<5}{score.days:>6}{naive:>10.2f}{seasonal:>13.2f}{line:>9.2f}"
            f"{score.coverage:>10.0%}{words.factor(score.rmse):>14}"
        )
    overall = record.overall
    print(
        f"Interval score {overall.interval_score:.3f}, against {overall.naive_interval_score:.3f} "
        "for the naive forecast with its own past errors (lower is better)."
    )
    if not record.levels:
        print("\nThis site has no alert levels for this target, so onsets are not counted.")
    for scored in record.levels:
        level, events = scored.level, scored.events
        naive, seasonal, _ = scored.baseline_brier.values()
        warning = f", with {events.days_of_warning:g} days' warning" if events.caught else ""
        print(
            f"\n{level.name} ({words.number(level.threshold, 6)} {level.unit})\n"
            f"  Onsets: {events.caught} caught{warning}; {events.missed} missed; "
            f"{events.unwatched} with no forecast just before\n"
            f"  False alarms: {len(events.false_alarms) / events.seasons:.1f} a season\n"
            f"  Brier score: {scored.brier:.3f} (naive {naive:.3f}, seasonal {seasonal:.3f})"
        )
