"""Say how a site's alert levels have changed, with their old values."""

from collections.abc import Iterator, Mapping, Sequence

from models import words
from models.alerts.levels import AlertLevel, pair_levels


def level_changes(
    before: Sequence[AlertLevel], after: Sequence[AlertLevel], labels: Mapping[str, str]
) -> Iterator[str]:
    """Yield a sentence for each level that was added, changed or removed."""

    def title(level: AlertLevel) -> str:
        return f"“{level.name}” on {labels.get(level.variable, level.variable)}"

    def whole(level: AlertLevel) -> str:
        usual = _parts(AlertLevel(level.name, 0, "", ""))
        own = _parts(level).items()
        return ", ".join(f"{part} {value}" for part, value in own if value != usual[part])

    pairs = pair_levels(before, after)
    for place, old in enumerate(before):
        if place not in pairs:
            yield f"Removed {title(old)}: {whole(old)}."
            continue
        was, now = _parts(old), _parts(pairs[place])
        if changed := [
            f"{part} from {was[part]} to {now[part]}" for part in was if was[part] != now[part]
        ]:
            yield f"Changed {title(old)}: {'; '.join(changed)}."
    for level in after:
        if level not in pairs.values():
            yield f"Added {title(level)}: {whole(level)}."


def _parts(level: AlertLevel) -> dict[str, str]:
    return {
        "name": f"“{level.name}”",
        "threshold": f"{words.number(level.threshold, 9)} {level.unit}".strip(),
        "action": f"“{level.action}”" if level.action else "none",
        "deadline": words.count(level.deadline_hours, "hour") if level.deadline_hours else "none",
        "trigger chance": f"{level.trigger_chance:.0%}",
        "samples in a row": str(level.samples_in_a_row),
    }
