"""A lake's briefing. Issuing it issues the briefing of each of its sites."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from models.errors import NotFoundError
from store import issued, sites
from store.issued import Issued
from workflows.alerts.lake_status import LakeStatus, lake_status, together
from workflows.home import Home
from workflows.issued import issue
from workflows.issued.corrections import Correction, corrected_since, read_corrections
from workflows.lakes import MAX_SITES


@dataclass(frozen=True)
class LakeBriefing:
    status: LakeStatus
    by_site: dict[str, Issued]
    corrections: dict[str, list[Correction]]  # made since it was issued, by site

    @property
    def first(self) -> Issued | None:
        return next(iter(self.by_site.values()), None)


def draft_briefing(home: Home, lake: str, recommendation: str = "") -> LakeBriefing:
    statuses = lake_status(home, lake).sites
    drafts = {each.site: issue.draft_briefing(home, each.site, recommendation) for each in statuses}
    shown = (draft.briefing.site_status for draft in drafts.values())
    return LakeBriefing(together(lake, shown), drafts, {})


def issue_briefing(
    home: Home, lake: str, seen: Mapping[str, str], author: str, recommendation: str
) -> list[int]:
    """`seen` holds the fingerprint that was read of each site's briefing."""
    names = [each.site for each in lake_status(home, lake).sites]
    return issue.issue_together(
        home, {name: seen.get(name, "") for name in names}, author, recommendation
    )


def issued_briefing(home: Home, lake: str, numbers: Sequence[int]) -> LakeBriefing:
    """Of the sites that were in the lake then."""
    by_site, corrections = {}, {}
    with home.engine.connect() as db:
        every = {each.id: each for each in sites.all_sites(db)}
        for number in numbers[:MAX_SITES]:
            site = every.get(issued.site_id_of(db, min(abs(number), 2**31 - 1)) or 0)
            found = issued.find_issued(db, site, number) if site else None
            if not (site and found and found.briefing.site_status.lake == lake):
                raise NotFoundError(f"{lake:.80} has no issued forecast {number}.")
            by_site[site.name] = found
            corrections[site.name] = corrected_since(found, read_corrections(db, site))
    statuses = (each.briefing.site_status for each in by_site.values())
    return LakeBriefing(together(lake, statuses), by_site, corrections)
