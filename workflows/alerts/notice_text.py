"""What a notice says."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from models.alerts.active_levels import ActiveLevel, in_order
from models.alerts.levels import thresholds_for
from models.alerts.notices import Notice, NoticeKind
from models.alerts.site_status import SiteStatus, Status
from models.days import now
from models.explain import words
from models.forecast.summary import Summary
from workflows.alerts.decide_status import headline_for, status_for
from workflows.settings import Settings


def result_notice(
    settings: Settings, site_status: SiteStatus, reached: Sequence[ActiveLevel]
) -> Notice:
    """The levels that new results reached keep their actions, even after a lower result."""
    highest = {(each.variable, each.sampled, each.result): each for each in reached}
    causes = [
        f"New result: {each.variable.label} {each.result}, sampled "
        f"{words.day_name(each.sampled)}, is at or above “{each.level.name}”."
        for each in highest.values()
    ]
    active = in_order([*site_status.active, *reached])
    body = _body(settings, site_status, causes, active)
    subject = _subject(site_status.site, headline_for(reached))
    return Notice(site_status.site, NoticeKind.RESULT, status_for(active), subject, body)


def status_notice(
    settings: Settings, site_status: SiteStatus, begun: Iterable[str], ended: Iterable[str]
) -> Notice:
    causes = [f"New: {concern}." for concern in sorted(begun)]
    causes += [f"No longer: {concern}." for concern in sorted(ended)]
    body = _body(settings, site_status, causes, site_status.active)
    headline = headline_for(site_status.active) if site_status.active else site_status.headline
    subject = _subject(site_status.site, headline)
    return Notice(site_status.site, NoticeKind.STATUS, site_status.status, subject, body)


def trial_notice(site: str, status: Status, author: str) -> Notice:
    """It carries the site's real status, for a program that acts on that."""
    body = f"{author or 'An admin'} sent this test. Warnings for {site} will reach you this way."
    return Notice(site, NoticeKind.TEST, status, _subject(site, "This is a test"), body)


def _subject(site: str, headline: str) -> str:
    """On one line, with straight quotes, which need no encoding in a mail header."""
    return " ".join(re.sub("[“”]", '"', f"Bloomwheel, {site}: {headline}").split())


def _body(
    settings: Settings, site_status: SiteStatus, causes: list[str], active: Sequence[ActiveLevel]
) -> str:
    due = [_action(each) for each in active if each.is_due]
    prepare = [_action(each) for each in active if not each.is_due]
    link = f"{settings.public_url.rstrip('/')}/sites/{quote(site_status.site)}/briefing"
    paragraphs = [
        causes,
        ["DUE NOW", *due] if due else [],
        ["PREPARE FOR", *prepare] if prepare else [],
        [f"As of {words.moment(now())}:", *_state(site_status), *site_status.cautions],
        [link] if settings.public_url else [],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _action(active: ActiveLevel) -> str:
    level = active.level
    threshold = f"{words.number(level.threshold, 6)} {level.unit}".strip()
    action = level.action or "No action has been written down."
    old = " The data are old." if active.is_old else ""
    return f"{level.name} ({threshold}): {action}\n  {active.evidence}{old}"


def _state(site_status: SiteStatus) -> Iterator[str]:
    for each in site_status.measured:
        result = each.result(site_status.levels)
        line = f"{each.variable.label}: {result} on {words.day_name(each.sampled)}."
        yield f"{line} {each.new_high}".strip()
    for summary in site_status.summaries:
        yield from _forecast(summary, thresholds_for(summary.target, site_status.levels))


def _forecast(summary: Summary, thresholds: list[float]) -> Iterator[str]:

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
        yield f"{caveat.headline}. {caveat.detail}"
