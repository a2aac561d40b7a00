"""Which monitoring pays?"""

from collections.abc import Collection
from dataclasses import astuple
from typing import Any

import numpy as np

from models import words
from models.days import years_of
from models.forecast.scoring.onsets import Events
from models.json_keys import JsonFormat
from models.study.answers.models import SKILL, share, with_interval
from models.study.chance import Gain, matters
from models.study.monitoring import GroupWorth, HalfRate, Replays, Warnings
from models.study.report import (
    INTERVAL,
    Answer,
    Bar,
    Bars,
    Cell,
    Report,
    ResultTable,
    StudyQuestion,
)

_TO_THE_REST, _TO_HISTORY = "Added to everything else", "Added to history and season"
_RATES = ["As sampled", "Half as often"]
_NOTHING = "tells little or nothing"
_GAIN = JsonFormat(Gain)


def monitoring_report(
    replays: Replays,
    worth: dict[str, GroupWorth],
    half: HalfRate,
    notes: list[str],
    unused: Collection[str] = (),
) -> Report:
    """Report on monitoring. `unused` are the groups that have no say in the forecast in use."""
    outcome = f"{replays.horizon}-day peak of {replays.target.variable.label}"
    span = " to ".join(map(str, np.unique(years_of(replays.days[[0, -1]]))))
    return Report(
        f"The {outcome}, scored on {len(replays.days):,} mornings in {span}. The site’s own "
        "forecast is made again from less data, each year from earlier years only.",
        notes,
        [
            _data_groups(worth, unused),
            _skill_at_half_rate(half),
            _warning_at_half_rate(half, replays.horizon),
        ],
        {
            "outcome": outcome,
            "groups": {group: _group_figures(each) for group, each in worth.items()},
            "half_rate": {
                "days_between_samples": half.gaps,
                "skill": half.skills,
                "skill_lost": _GAIN.to_plain(half.loss),
                "levels": list(map(_warning_figures, half.warnings)),
            },
        },
    )


def _data_groups(worth: dict[str, GroupWorth], unused: Collection[str]) -> Answer:
    groups = sorted(worth, key=lambda group: -np.nan_to_num(worth[group].to_the_rest.value))
    needed = [group for group in groups if matters(worth[group].to_the_rest)]
    useful = [g for g in groups if matters(worth[g].to_history) and g not in needed]
    sentences = []
    if needed:
        sentences.append(
            f"{words.capital(needed[0])} pays most: it adds "
            f"{with_interval(worth[needed[0]].to_the_rest)} of skill to everything else."
        )
    if needed[1:]:
        sentences.append(f"The forecast also needs {words.listed(needed[1:], 8)}.")
    if useful:
        sentences.append(
            f"Added to history and season alone, these help: {words.listed(useful, 8)}. With "
            "everything else at hand, their gain could be chance."
        )
    if not sentences:
        sentences.append(
            "No data group clearly improves this forecast."
            if groups
            else "This site has no other measurements. Its forecast rests on history and season."
        )
    if wasted := [group for group in needed + useful if group in unused]:
        sentences.append(
            f"The forecast in use does not hear {words.listed(wasted, 8)}: train it again, and "
            "accept the new branches."
        )
    if unsettled := [group for group in groups if worth[group].is_unsettled]:
        sentences.append(f"There are too few samples to tell for {words.listed(unsettled, 8)}.")
    if idle := [group for group in groups if _finding(worth[group]) == _NOTHING]:
        sentences.append(f"Little or nothing is gained from {words.listed(idle, 8)}.")
    table = np.array(
        [(astuple(worth[g].to_the_rest), astuple(worth[g].to_history)) for g in groups]
    ).reshape(-1, 2, 3)
    bars = [
        Bar(name, table[:, place, 0], interval=table[:, place, 1:])
        for place, name in enumerate((_TO_THE_REST, _TO_HISTORY))
    ]
    columns = [name + end for name in (_TO_THE_REST, _TO_HISTORY) for end in ("", *INTERVAL)]
    rows: list[list[Cell]] = [
        [
            words.capital(group),
            *row.ravel().tolist(),
            "yes" if worth[group].pays else "no",
            _finding(worth[group]),
            "not used" if group in unused else "used",
            words.listed(worth[group].holds, 6),
        ]
        for group, row in zip(groups, table, strict=True)
    ]
    return Answer(
        "groups",
        StudyQuestion.MONITORING,
        "Which monitoring pays",
        " ".join(sentences),
        "The forecast is trained again with and without each data group, used or not, and "
        "scored on the mornings when that group was being measured. Whiskers are 95% intervals, "
        "widened for the number of groups tried: one that reaches zero could be chance. "
        "A group that tells the forecast nothing may still be needed for other ends. "
        f"{SKILL}",
        [Bars("Gain in skill", list(map(words.capital, groups)), bars)] if groups else [],
        ResultTable(
            ["Data group", *columns, "Beyond chance", "Finding", "In the forecast", "Holds"],
            rows,
            tuple(columns),
        ),
        bool(needed or useful),
    )


def _finding(worth: GroupWorth) -> str:
    return "pays" if worth.pays else "too few samples to tell" if worth.is_unsettled else _NOTHING


def _skill_at_half_rate(half: HalfRate) -> Answer:
    now, then = (f"{gap:.0f} days" if round(gap) > 1 else "day" for gap in half.gaps)
    change = (
        f"Sampling every {then} instead of every {now} takes skill from {share(half.skills[0])} to "
        f"{share(half.skills[1])}"
    )
    sentence = f"{change}: a loss of {with_interval(half.loss)}."
    if not matters(half.loss):
        sentence = f"{change}. That could be chance: the loss is {with_interval(half.loss)}."
    elif not half.loses_skill:
        sentence = (
            f"{change}. That could be chance: the skipped samples do not clearly tell it more."
        )
    return Answer(
        "half-rate",
        StudyQuestion.MONITORING,
        "Skill at half the sampling rate",
        sentence,
        "Every second sample is taken out, with whatever was measured on the same visits, and the "
        "forecast is trained again. On a skipped day the latest forecast stands. Both are scored "
        "against the peaks in the whole record.",
        [Bars("Skill over no change", _RATES, [Bar("Skill", np.array(half.skills))])],
        ResultTable(
            ["Sampling", "Days between samples", "Skill"],
            [
                [name, round(gap), skill]
                for name, gap, skill in zip(_RATES, half.gaps, half.skills, strict=True)
            ],
            ("Skill",),
        ),
        half.loses_skill,
    )


def _warning_at_half_rate(half: HalfRate, horizon: int) -> Answer:
    shown = max(half.warnings, key=lambda each: (half.loses_warning(each), _watched(each.full)))
    onsets, lost = _watched(shown.full), shown.days_lost
    sentence = (
        f"No bloom reached {_level_name(shown)} in these years, so there is no warning to count."
    )
    if onsets:
        sentence = (
            f"Of {words.count(onsets, 'bloom')} that reached {_level_name(shown)}, the forecast "
            f"warned of {_caught(shown.full)}. At half the rate it would have warned of "
            f"{_caught(shown.half)}. False alarms go from {len(shown.full.false_alarms)} to "
            f"{len(shown.half.false_alarms)}. "
        )
        if half.loses_warning(shown):
            value, low, high = (f"{each:.1f}" for each in astuple(lost))
            sentence += f"On average that loses {value} days of warning (likely {low} to {high})."
        else:
            sentence += "The difference in warning could be chance."
    stand_in = " This site has no alert level, so a high value from its early samples stands in."
    return Answer(
        "warning",
        StudyQuestion.MONITORING,
        "Days of warning at half the sampling rate",
        sentence,
        f"Counted as on the Track record, so a warning comes at most {horizon} days ahead. A bloom "
        "starts when a level is reached after four weeks below it."
        + ("" if shown.level.name else stand_in),
        [],
        ResultTable(
            ["Level", "Sampling", "Blooms", "Warned of", "Usual days of warning", "False alarms"],
            [
                [
                    _level_name(warning),
                    rate,
                    _watched(events),
                    events.caught,
                    events.days_of_warning,
                    len(events.false_alarms),
                ]
                for warning in half.warnings
                if warning is shown or _watched(warning.full)
                for rate, events in zip(_RATES, (warning.full, warning.half), strict=True)
            ],
        ),
        half.loses_warning(shown),
    )


def _watched(events: Events) -> int:
    return events.caught + events.missed


def _caught(events: Events) -> str:
    if events.days_of_warning is None:
        return "none"
    return f"{events.caught}, usually {words.count(round(events.days_of_warning), 'day')} ahead"


def _level_name(warnings: Warnings) -> str:
    level = warnings.level
    amount = f"{words.number(level.threshold, 6)} {level.unit}".strip()
    return f"{level.name} ({amount})" if level.name else amount


def _group_figures(worth: GroupWorth) -> dict[str, Any]:
    figures: dict[str, Any] = {
        "beats_chance": worth.pays,
        "finding": _finding(worth),
        "holds": worth.holds,
    }
    for key, gain in (
        ("added_to_history", worth.to_history),
        ("added_to_the_rest", worth.to_the_rest),
    ):
        figures |= {key: gain.value, f"{key}_low": gain.low, f"{key}_high": gain.high}
    return figures


def _warning_figures(warnings: Warnings) -> dict[str, Any]:
    """Return the warnings at one level as figures.

    Each pair is as sampled, then at half the rate.
    """
    both = warnings.full, warnings.half
    return {
        "level": warnings.level.name,
        "threshold": warnings.level.threshold,
        "blooms": _watched(warnings.full),
        "warned_of": [each.caught for each in both],
        "days_of_warning": [each.days_of_warning for each in both],
        "false_alarms": [len(each.false_alarms) for each in both],
        "days_lost": _GAIN.to_plain(warnings.days_lost),
    }
