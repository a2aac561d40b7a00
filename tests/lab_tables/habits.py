"""Choose how one lab writes its tables."""

from dataclasses import dataclass, field
from random import Random

LAYOUTS = {"long": 7, "wide": 5, "across": 2, "certificate": 2, "blocks": 2, "two_row": 2}
DATES = {
    "iso": "%Y-%m-%d",
    "named_month": "%d-%b-%Y",
    "us": "%m/%d/%Y",
    "iso_time": "%Y-%m-%d %H:%M",
    "us_time": "%m/%d/%Y %I:%M %p",
}
LIMIT_BESIDE_NUMBER = ["<", "<", "<", "U", "UJ"]
LIMIT_ELSEWHERE = [
    "ND",
    "ND",
    "BDL",
    "Not detected above reporting limit",
    "Not Detected at Reporting Limit",
]
# What tells other water from raw water. All but "station" call for a question.
SEPARATORS = {
    "long": ["description", "code", "number", "sample_id"],
    "wide": ["description", "code", "number", "sample_id"],
    "blocks": ["description", "code", "sample_id"],
    "two_row": ["heading"],
}


@dataclass(frozen=True)
class Habits:
    """Hold one table's conventions, and note the variations and questions that reach it."""

    rng: Random
    layout: str
    dates: str
    units: str
    non_detect: str
    above: str
    has_limits: bool
    has_code_column: bool
    has_semicolons: bool
    separator: str | None
    features: set = field(default_factory=set)
    questions: set = field(default_factory=set)

    def uses(self, feature, chance):
        """Decide whether the table has a feature, and note it if so."""
        if is_used := self.rng.random() < chance:
            self.features.add(feature)
        return is_used


def choose_habits(rng):
    """Return a lab's habits, each drawn independently as far as its layout allows."""
    [layout] = rng.choices(list(LAYOUTS), LAYOUTS.values())
    is_wide = layout in ("wide", "two_row")
    units = rng.choice(["brackets", "mid_name", "title", *["row" if is_wide else "column"] * 3])
    if rng.random() < 0.11:
        units = "missing"
    non_detect = rng.choice(LIMIT_BESIDE_NUMBER + LIMIT_ELSEWHERE)
    separator = None
    if layout in SEPARATORS and rng.random() < (0.55 if layout == "two_row" else 0.22):
        separator = rng.choice(SEPARATORS[layout])
    elif layout in ("long", "wide") and rng.random() < 0.35:
        separator = "station"
    limit_chance = 0.3 if non_detect in LIMIT_BESIDE_NUMBER else 0.6 if non_detect == "ND" else 1
    habits = Habits(
        rng=rng,
        layout=layout,
        dates=rng.choice(["iso", *DATES]),
        units=units,
        non_detect=non_detect,
        above=rng.choice([">", ">", "GT"]),
        has_limits=rng.random() < limit_chance,
        has_code_column=layout != "across" and rng.random() < 0.5,
        has_semicolons=rng.random() < 0.12,
        separator=separator,
    )
    habits.features.update([f"layout:{layout}", f"dates:{habits.dates}", f"units:{units}"])
    if units == "missing":
        habits.questions.add("units:missing")
    if separator == "station":
        habits.features.add("separator:station")
    elif separator:
        habits.questions.add(f"separator:{separator}")
    return habits
