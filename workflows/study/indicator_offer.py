"""Offer a study's indicator taxa to the forecast, as a new data group."""

from models import words
from models.derived import Derived, derived_name
from models.errors import BloomwheelError
from models.record import Variable
from models.study.options import OFFERED_GROUP, Grouping
from store.data import derived, records
from workflows.home import Home
from workflows.sites import write_site
from workflows.study.stored import Subject, open_study


def offer_indicators(home: Home, number: int, grouping: Grouping, site: str | None = None) -> str:
    """Give a site a study's indicator taxa.

    Each follows its taxon in the record, from the day after it was chosen.
    """
    study, report = open_study(home, number, Subject(site) if site else None)
    offer = report.figures.get("offer")
    if not study.site or not offer:
        raise BloomwheelError(
            f"Study {number} has no indicator taxa to offer. Study a site's organisms first."
        )
    first_day = offer["chosen_on"] + 1
    with write_site(home, study.site) as (db, stored):
        record = records.load_record(db, stored)
        taxa = [record[name] for name in offer["variables"][grouping] if name in record]
        if not any(taxon.sampled[-1] >= first_day for taxon in taxa):
            raise BloomwheelError(
                f"These taxa were chosen from the samples up to {words.day_name(first_day - 1)}, "
                "and there are no later ones to offer. Import more counts."
            )
        offered = {each.variable for each in derived.derived_of(db, stored)}
        for indicator in (_indicator(taxon.variable, first_day) for taxon in taxa):
            if indicator.variable not in offered:
                derived.put_derived(db, stored, indicator)
    return (
        f'{study.site} now has the data group "{OFFERED_GROUP}", which holds {len(taxa)} taxa '
        f"from {words.day_name(first_day)} on. Train again to try them."
    )


def _indicator(taxon: Variable, first_day: int) -> Derived:
    name, label = derived_name(f"indicator_{taxon.name}"), f"Indicator {taxon.label}"
    return Derived(
        Variable(name, label, taxon.unit, OFFERED_GROUP), {taxon.name: 1.0}, first_day=first_day
    )
