"""A lake's briefing. Issuing it issues the briefing of each of its sites."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from models.errors import NotFoundError
from store import issued, lakes, sites
from store.issued import Issued
from store.schema import LAST_ID
from workflows.alerts.lake_status import LakeStatus, together
from workflows.home import Home
from workflows.issued import issue
from workflows.issued.corrections import Correction, corrected_since, read_corrections
from workflows.lakes import MAX_SITES, require_lake, sites_of_lake

_LISTED = 20


@dataclass(frozen=True)
class LakeBriefing:
    status: LakeStatus
    by_site: dict[str, Issued]
    corrections: dict[str, list[Correction]]  # made since it was issued, by site

    @property
    def first(self) -> Issued | None:
        return next(iter(self.by_site.values()), None)


def draft_briefing(home: Home, lake: str, recommendation: str = "") -> LakeBriefing:
    own = sites_of_lake(home, lake)
    drafts = {site.name: issue.draft_briefing(home, site.name, recommendation) for site in own}
    statuses = (draft.briefing.site_status for draft in drafts.values())
    return LakeBriefing(together(own[0].lake, statuses), drafts, {})


def issue_briefing(
    home: Home, lake: str, seen: Mapping[str, str], author: str, recommendation: str
) -> list[int]:
    """Issue every site's briefing. `seen` holds the fingerprint that was read of each."""
    read = {site.name: seen.get(site.name, "") for site in sites_of_lake(home, lake)}
    return issue.issue_together(home, read, author, recommendation, for_lake=True)


def issued_briefing(home: Home, lake: str, numbers: Sequence[int]) -> LakeBriefing:
    """Return the briefing that holds those numbered, with the sites that were in the lake then."""
    by_site, corrections = {}, {}
    with home.engine.connect() as db:
        asked = [min(abs(number), LAST_ID) for number in numbers[:MAX_SITES]]
        for number in dict.fromkeys([*asked, *issued.issued_together(db, asked[0])]):
            site = sites.site_by_id(db, issued.site_id_of(db, number) or 0)
            part = issued.find_issued(db, site, number) if site else None
            then = part.briefing.site_status.lake if part else None
            is_same = then == lake or (then and lakes.find_lake(db, then) == require_lake(db, lake))
            if not (site and part and is_same):
                raise NotFoundError(f"{lake:.80} has no issued briefing {number}.")
            by_site[site.name] = part
            corrections[site.name] = corrected_since(part, read_corrections(db, site))
    statuses = [part.briefing.site_status for part in by_site.values()]
    return LakeBriefing(together(statuses[0].lake, statuses), by_site, corrections)


def issued_briefings(home: Home, lake: str) -> list[tuple[int, datetime, str]]:
    """Return the number, time and author of the lake's latest issued briefings."""
    with home.engine.connect() as db:
        own = lakes.find_lake(db, lake)
        listed = issued.lake_briefings(
            db, sites.sites_of_lake(db, own.id if own else None), _LISTED
        )

        def is_its_own(number: int) -> bool:  # a site brings those of its earlier lake along
            site = sites.site_by_id(db, issued.site_id_of(db, number) or 0)
            part = issued.find_issued(db, site, number) if site else None
            return bool(part and lakes.find_lake(db, part.briefing.site_status.lake or "") == own)

        return [briefing for briefing in listed if is_its_own(briefing[0])]
