"""A profile's traits in words."""

from models import words
from models.days import to_date
from models.library.profile import Profile, Traits


def described(profile: Profile) -> dict[str, str]:
    """Describe a profile, by heading. The text is empty where the data cannot say."""
    traits, southern = profile.traits, profile.is_southern
    hemisphere = "Southern" if southern else "Northern"
    count = words.count(traits.samples, "sample")
    return {
        "Record": f"{count}, {interval(traits)}" if traits.interval_days else count,
        "Typical level": "" if traits.typical is None else typical(traits),
        "Usual swing": "" if traits.swing is None else f"{words.factor(traits.swing)} up or down",
        "Peaks in": peak_month(traits) if traits.peak_day else "",
        "Hemisphere": "" if southern is None else hemisphere,
        "Summer water": _amount(traits.summer_water_c, "°C"),
        "Total phosphorus": _amount(traits.phosphorus_ug_l, "µg/L"),
        "Total nitrogen": _amount(traits.nitrogen_ug_l, "µg/L"),
    }


def interval(traits: Traits) -> str:
    days = traits.interval_days or 1
    return "daily" if days <= 1 else f"every {words.number(days)} days"


def typical(traits: Traits) -> str:
    return _amount(10 ** (traits.typical or 0) - 1, traits.unit)


def peak_month(traits: Traits) -> str:
    return f"{to_date((traits.peak_day or 1) - 1):%B}"


def _amount(value: float | None, unit: str) -> str:
    return "" if value is None else f"{words.number(value)} {unit}".strip()
