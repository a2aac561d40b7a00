"""What a notice says."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from models import words
from models.alerts.alarms import Alarm, AlarmChange, Happened, headline_for
from models.alerts.levels import thresholds_for
from models.alerts.notices import Notice, NoticeKind
from models.alerts.site_status import SiteStatus, Status
from models.days import now
from models.forecast.summary import CaveatKind, Summary
from workflows.settings import Settings

_UNANSWERED = "Not acknowledged"
_CHASING = (Happened.REMINDER, Happened.ESCALATED, Happened.OVERDUE)
_OPENINGS = {
    Happened.RAISED: "New",
    Happened.NEW_RESULT: "New result",
    Happened.UPDATED: "In force",
    Happened.UNSUPPORTED: "Still open",
    Happened.ENDED: "Ended",
    Happened.REMINDER: _UNANSWERED,
    Happened.ESCALATED: _UNANSWERED,
    Happened.OVERDUE: "Overdue",
}


def alarm_notice(
    settings: Settings, site_status: SiteStatus, changes: Sequence[AlarmChange]
) -> Notice:
    """Say what has happened to some alarms, what is to be done, and how the site stands."""
    kind = NoticeKind.STATUS
    if any(map(_is_of_result, changes)):
        kind = NoticeKind.RESULT
    elif all(change.happened in _CHASING for change in changes):
        kind = NoticeKind.REMINDER
    causes = [
        f"{'New result' if _is_of_result(change) else _OPENINGS[change.happened]}: {change.text}"
        for change in changes
    ]
    # A result keeps its level's action, even where a lower one has already followed it.
    reached = {c.alarm.level: c.alarm for c in changes if _is_of_result(c) and c.alarm.is_due}
    acted_on = [*site_status.active, *(a for a in reached.values() if not _is_open(a, site_status))]
    due = [_action(alarm, site_status) for alarm in acted_on if alarm.is_due]
    prepare = [_action(alarm, site_status) for alarm in acted_on if not alarm.is_due]
    site = _address_of(settings, site_status.site)
    paragraphs = [
        causes,
        ["DUE NOW", *due] if due else [],
        ["PREPARE FOR", *prepare] if prepare else [],
        [f"As of {words.moment(now())}:", *_state(site_status), *site_status.cautions],
        [f"Answer it here: {site}", f"Briefing: {site}/briefing"] if site else [],
    ]
    subject = _subject(site_status.site, _headline(site_status, changes))
    return Notice(site_status.site, kind, site_status.status, subject, _body(paragraphs))


def digest_notice(settings: Settings, statuses: Sequence[SiteStatus]) -> Notice:
    """List the housekeeping of some sites, worst first."""
    paragraphs = [
        [
            f"{site_status.site}: {site_status.headline}",
            *(f"- {concern}." for concern in site_status.concerns),
            *site_status.cautions,
            *filter(None, [_address_of(settings, site_status.site)]),
        ]
        for site_status in statuses
    ]
    worst, count = statuses[0], sum(len(site_status.concerns) for site_status in statuses)
    about = f"{words.count(count, 'thing')} to put right" if count else "nothing left to put right"
    names = words.listed([site_status.site for site_status in statuses], 3)
    subject = _subject(names, f"Daily digest, {about}")
    return Notice(worst.site, NoticeKind.DIGEST, worst.status, subject, _body(paragraphs))


def trial_notice(site: str, status: Status, author: str) -> Notice:
    """Return a test notice. It carries the site's real status, for a program that acts on that."""
    body = f"{author or 'An admin'} sent this test. Warnings for {site} will reach you this way."
    return Notice(site, NoticeKind.TEST, status, _subject(site, "This is a test"), body)


def _is_of_result(change: AlarmChange) -> bool:
    is_new = change.happened in (Happened.RAISED, Happened.NEW_RESULT)
    return is_new and change.alarm.is_at_level


def _is_open(alarm: Alarm, site_status: SiteStatus) -> bool:
    return any(other.level == alarm.level and other.is_due for other in site_status.active)


def _headline(site_status: SiteStatus, changes: Sequence[AlarmChange]) -> str:
    """Name the worst of the news. An ending never reads as an all-clear while an alarm is open."""

    def alarms_that(*happened: Happened) -> list[Alarm]:
        return [change.alarm for change in changes if change.happened in happened]

    if warnings := alarms_that(Happened.RAISED, Happened.NEW_RESULT, Happened.UPDATED):
        return headline_for(warnings)
    for happened in (Happened.OVERDUE, Happened.ESCALATED, Happened.REMINDER, Happened.UNSUPPORTED):
        if alarms := alarms_that(happened):
            return f"{_OPENINGS[happened]}: {headline_for(alarms)}"
    if site_status.active:
        return f"One alarm has ended. Still open: {headline_for(site_status.active)}"
    return f"Ended: {headline_for(alarms_that(Happened.ENDED))}"


def _address_of(settings: Settings, site: str) -> str:
    return settings.public_url and f"{settings.public_url.rstrip('/')}/sites/{quote(site)}"


def _subject(site: str, headline: str) -> str:
    """Put it on one line, with straight quotes, which need no encoding in a mail header."""
    return " ".join(re.sub("[“”]", '"', f"Bloomwheel, {site}: {headline}").split())


def _body(paragraphs: Sequence[Sequence[str]]) -> str:
    return "\n\n".join("\n".join(dict.fromkeys(lines)) for lines in paragraphs if lines)


def _action(alarm: Alarm, site_status: SiteStatus) -> str:
    level = alarm.level
    name = level.name
    if alarm.is_at_level or alarm.is_forecast:
        name += f" ({f'{words.number(level.threshold, 6)} {level.unit}'.strip()})"
    notes = [alarm.evidence, alarm.unsupported, "The data are old." if alarm.is_old else ""]
    if alarm.done:
        notes.append(f"Done by {alarm.done.author}, {words.moment(alarm.done.at)}.")
    elif alarm.acknowledged:
        notes.append(f"Acknowledged by {alarm.acknowledged.author}.")
    if alarm.deadline and not alarm.done and alarm in site_status.active:
        notes.append(f"Due by {words.moment(alarm.deadline)}.")
    return f"{name}: {alarm.action}\n  {' '.join(filter(None, notes))}"


def _state(site_status: SiteStatus) -> Iterator[str]:
    for latest in site_status.measured:
        result = latest.result(site_status.levels)
        line = f"{latest.variable.label}: {result} on {words.day_name(latest.sampled)}."
        yield f"{line} {latest.new_high}".strip()
    for summary in site_status.summaries:
        yield from _forecast(summary, thresholds_for(summary.target, site_status.levels))


def _forecast(summary: Summary, thresholds: list[float]) -> Iterator[str]:
    if any(caveat.kind is CaveatKind.OUT_OF_DATE for caveat in summary.caveats()):
        yield f"There is no current forecast of {summary.label}."
        return

    def number(value: float) -> str:
        return words.number(value, thresholds=thresholds)

    for horizon, peak in summary.horizons.items():
        line = (
            f"{summary.label}, peak within {horizon} days of {summary.as_of}: "
            f"about {number(peak.forecast)} {summary.unit}, "
            f"likely {number(peak.low80)} to {number(peak.high80)}"
        )
        if summary.edited:
            line += f" ({number(peak.unedited.forecast)} before edits)"
        yield f"{line}."
    for caveat in summary.caveats():
        yield f"About that forecast: {caveat.headline}. {caveat.detail}"
