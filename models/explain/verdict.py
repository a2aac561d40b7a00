"""How far to trust a site's forecast, in a few sentences."""

from models.days import to_date
from models.forecast.scoring.track_record import Baseline, TrackRecord
from models.words import count


def verdict(record: TrackRecord | None) -> str:
    if record is None:
        return (
            "Do not rely on this forecast yet: too few days have been forecast and then checked "
            "to say how good it is."
        )
    score, interval = record.overall, record.skill_interval
    skill = score.skill[Baseline.NAIVE]
    if skill <= 0:
        advice = "Trust this forecast no more than the latest samples"
    elif interval and interval[0] > 0:
        advice = "This forecast is a better guide than the latest samples alone"
    else:
        advice = "This forecast may be a better guide than the latest samples, but that is unproven"
    if interval:
        uncertainty = f"the truth could be from {_change(interval[0])} to {_change(interval[1])}"
    else:
        uncertainty = "too short a record to say how sure that is"
    first, last = to_date(record.days[0]).year, to_date(record.days[-1]).year
    span = f"in {first}" if first == last else f"from {first} to {last}"
    sentences = [
        f"{advice}: on {score.days:,} unseen mornings {span}, with {score.peaks:,} samples after "
        f"them, it scored {_change(skill)} than assuming "
        f"no change ({uncertainty}), and its likely range held the peak "
        f"{score.coverage:.0%} of the time."
    ]
    for scored in [level for level in record.levels if level.events.onsets][:1]:
        onsets = count(len(scored.events.onsets), "rise")
        sentences.append(
            f"It warned of {scored.events.caught} of {onsets} to “{scored.level.name}”."
        )
    if record.excluded:
        sentences.append(f"These scores leave out {count(record.excluded, 'excluded sample')}.")
    return " ".join(sentences)


def _change(skill: float) -> str:
    return f"{abs(skill):.0%} {'better' if skill > 0 else 'worse'}"
