"""What a site's toxin results mean, worked out from scratch with plain lists.

It shares no code with the product, and is the independent answer for the state machine.
"""

from dataclasses import dataclass, field
from math import inf

TOXIN, SECOND_KIT = "microcystin_ug_l", "microcystin_lr_ug_l"
PARTS = ("particulate_saxitoxin_ug_l", "dissolved_saxitoxin_ug_l")
TOTAL = "the total"


def bounds(text):
    """The least and the most that a result can be."""
    return (0, float(text[1:])) if text.startswith("<") else (float(text), float(text))


@dataclass
class PlainLake:
    thresholds: dict  # by variable
    entries: dict = field(default_factory=dict)  # each import's variable, day and results, by id
    excluded: dict = field(default_factory=dict)  # each exclusion's variable and day, by id

    def days(self, variable):
        """The results of each day. A later entry replaces the day's earlier ones."""
        if variable == TOTAL:
            parts = [self.days(part) for part in PARTS]
            return {
                day: [
                    tuple(
                        sum(max(e[i] for e in p.get(day, [(0, inf)])) for p in parts)
                        for i in (0, 1)
                    )
                ]
                for day in {*parts[0], *parts[1]}
            }
        return {
            day: [bounds(text) for text in results]
            for name, day, results in self.entries.values()
            if name == variable and (name, day) not in self.excluded.values()
        }

    def verdicts(self, variable):
        """True for each day at the level, and False for each day surely below it."""
        level, verdicts = self.thresholds[variable], {}
        for day, results in sorted(self.days(variable).items()):
            if any(least >= level for least, _ in results):
                verdicts[day] = True
            elif all(most < level for _, most in results):
                verdicts[day] = False
        return verdicts

    def day_at_level(self, variable):
        """The latest conclusive day, if it is at the level."""
        verdicts = self.verdicts(variable)
        return max(verdicts) if verdicts and verdicts[max(verdicts)] else None

    def is_cleared(self, variable, since):
        """Whether the latest conclusive day is below the level, and no earlier than `since`."""
        verdicts = self.verdicts(variable)
        return bool(verdicts) and max(verdicts) >= since and not verdicts[max(verdicts)]

    def at_level(self, variable, from_day):
        """Each recent result at the level, as its day and its least value."""
        return {
            (day, round(least, 3))
            for day, results in self.days(variable).items()
            for least, _ in results
            if least >= self.thresholds[variable] and day >= from_day
        }

    def merge(self):
        """An excluded value gives way to the other side's good one, and stays excluded if alone."""
        good = {name: set(self.days(name)) for name in (TOXIN, SECOND_KIT)}
        either = good[TOXIN] | good[SECOND_KIT]
        for key, (name, day, results) in list(self.entries.items()):
            if name in good:
                self.entries[key] = (
                    TOXIN if day in good[name] or day not in either else None,
                    day,
                    results,
                )
        for key, (name, day) in list(self.excluded.items()):
            if name in good:
                self.excluded[key] = (TOXIN, day)
                if day in either:
                    del self.excluded[key]
