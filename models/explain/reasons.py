"""Why a forecast is what it is, and why it has changed, in sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models import words
from models.forecast.outlook import Outlook
from models.forecast.scale import from_log
from models.record import Variable

NOTICEABLE = np.log10(1.015)  # anything less would read as 1%


@dataclass(frozen=True)
class Step:
    label: str
    effect: float  # in log values


def last_steps(outlook: Outlook) -> list[Step]:
    """Return the steps from the sources' weighted average to the forecast, if there are any."""
    floor = "zero" if outlook.unadjusted == 0 else "the 7-day peak"
    steps = [
        Step(f"The floor at {floor}", outlook.unadjusted - outlook.blended),
        Step("The adjustment by hand", outlook.log_value - outlook.unadjusted),
    ]
    return [step for step in steps if step.effect]


def reasons_for(steps: Sequence[Step], start: float, offset: float) -> tuple[str, ...]:
    """Word the three strongest steps, each by what it adds in turn to the log value `start`."""
    noticeable = [step for step in steps if abs(step.effect) >= NOTICEABLE]
    ranked = sorted(noticeable, key=lambda step: -abs(step.effect))[:3]
    totals = from_log(np.cumsum([start, *(step.effect for step in ranked)]), offset)
    return tuple(
        f"{step.label}. That {'raises' if move > 0 else 'lowers'} it by {words.number(abs(move))}."
        for step, move in zip(ranked, np.diff(totals).tolist(), strict=True)
        if move
    )


@dataclass(frozen=True)
class Change:
    """How a forecast has moved from an earlier one, in parts in the target's unit that add up."""

    data: float
    model: float
    edits: float
    data_through: str = ""  # what moved the data's part most


def change_since(since: str, then: float, now: float, change: Change, target: Variable) -> str:
    """Say how the 7-day peak has moved, and how much of that each cause made."""
    through = f" (mostly {change.data_through})" if change.data_through else ""
    parts = {
        f"newer data{through}": change.data,
        "the new model": change.model,
        "edits and adjustments": change.edits,
    }
    causes = [
        f"{words.signed(step)} from {cause}"
        for cause, step in sorted(parts.items(), key=lambda part: -abs(part[1]))
        if abs(step) > max(then, now) / 200
    ]
    is_same = words.number(then) == words.number(now)
    why = f": {words.listed(causes)}" if causes[is_same:] else ""
    if is_same:
        return f"Unchanged from {since}{why}."
    return f"{'Up' if now > then else 'Down'} from {words.amount(then, target)} ({since}){why}."
