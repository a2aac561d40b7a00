"""Find a column of unknown role that sorts rows into classes, which must not be averaged."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ingest.readings import Divider, Rows
from ingest.tables.body import Body
from ingest.tables.contents import CONTROL_WORD, FREE_TEXT, labels_in
from ingest.tables.headers import date_parts
from ingest.tables.layouts import PLAIN
from ingest.tables.taxa import TAXON_FORM
from ingest.text.cells import distinct, name_of
from ingest.text.quantities import is_known_quantity
from ingest.text.units import converts, split_unit
from models.arrays import Ints
from models.import_choices import ColumnRole

_ABOUT_THE_WORK = (
    rf"{FREE_TEXT}|remark|^rep(licate)?$|method|analyst|time|date|operator|sampler|staff|initials"
    r"|(^|_)by$|^lab(oratory)?(_name)?$|batch|limit|dilut|^df$|weather|result|^cas|year|month"
)
_A_COUNTER = r"(^|_)(id|row|record|index|no|num|number|seq\w*|lat\w*|lon\w*)$|uncert|error|precis"
_PLACE_NAME = (
    r"station|site|location|point|basin|source|matrix|layer|zone|(^|_)(loc|place|tap)(_|$)"
)
_PLACE = re.compile(
    r"\b(raw|finished|treated|untreated|filtered|intake|influent|effluent|inlet|outlet|tap|beach"
    r"|surface|bottom|epi\w*nion|hypo\w*nion|upstream|downstream|scum|distribution)\b",
    re.IGNORECASE,
)
_LAYER = re.compile("layer|depth|surface|bottom|nion", re.IGNORECASE)
_REPEAT = re.compile(r"routine|regular|normal|dup|rep|split|grab|sample|field|^(n|fd)$", re.I)
_KEYS = (
    ColumnRole.VARIABLE,
    ColumnRole.FRACTION,
    ColumnRole.BASIS,
    ColumnRole.STATISTIC,
    ColumnRole.UNIT,
)
_OPEN_ROLES = (
    ColumnRole.MEASUREMENT,
    ColumnRole.SAMPLE,
    ColumnRole.SAMPLE_TYPE,
    ColumnRole.IGNORED,
    ColumnRole.QUALIFIER,
    ColumnRole.DEPTH,
)
_EXAMPLES = 3
_MOST_NUMBERED = 12
_LOGGED = 12  # readings a day, from which a word that changes is a logger's state


@dataclass(frozen=True)
class _Classes:
    """How a column's values fall among rows that would become one series."""

    name: str
    labels: list[str]
    split_share: float  # of the days, at one depth, on which it holds more than one
    recurring: int  # how many of them come on more than one day
    once_a_day: bool
    rows_a_day: float


def divider_of(body: Body, rows: Rows) -> Divider | None:
    """Such as a "Description" that holds "Raw water" and "Finished water"."""
    if body.header.layout is not PLAIN:
        return None
    dated = {*body.header.dated, *date_parts(body.header.names).values()}
    places = [p for p in range(len(body.roles)) if p not in dated and _is_unexplained(body, p)]
    if not places:
        return None
    keys = [distinct(body.text(role))[0] for role in _KEYS if body.places(role)]
    series = _groups(rows.station, *keys)
    taxa = [distinct(body.text(ColumnRole.TAXON))[0]] if body.places(ColumnRole.TAXON) else []
    day = rows.time.astype("M8[D]").view(np.int64)
    sample = _groups(series, day, np.nan_to_num(rows.depth), *taxa)
    for place in places:
        codes, labels = distinct(body.cells[place])
        # Beside "Finished" or "Field blank", an empty cell is a class too.
        is_marked = any(_PLACE.match(each) or _is_control(each) for each in labels[:500])
        filled = np.array([is_marked or label != "" for label in labels], bool)[codes]
        table = pd.DataFrame({"series": series, "sample": sample, "day": day, "class": codes})[
            filled
        ]
        if table.groupby("series")["class"].nunique().max() > 1:
            classes = _Classes(
                name=name_of(body.header.names[place]),
                labels=[label for label in labels if label],
                split_share=float((table.groupby("sample")["class"].nunique() > 1).mean()),
                recurring=int((table.groupby("class")["day"].nunique() > 1).sum()),
                once_a_day=not table.duplicated(["sample", "class"]).any(),
                rows_a_day=len(table) / table["sample"].nunique(),
            )
            divides = _words_divide if labels_in(body, place) else _numbers_divide
            if divides(body, body.roles[place], classes):
                return Divider(body.header.names[place], tuple(classes.labels[:_EXAMPLES]))
    return None


def _is_unexplained(body: Body, place: int) -> bool:
    header, name = body.header, body.header.names[place]
    if not name or body.roles[place] not in _OPEN_ROLES or body.is_chosen(place):
        return False
    unit = header.units[place] or split_unit(name)[1]
    if not body.places(ColumnRole.VALUE) and (
        is_known_quantity(name) or not converts(unit or "m", "m")
    ):
        return False
    return bool(labels_in(body, place)) or body.cells[place].iloc[:1000].nunique() <= _MOST_NUMBERED


def _words_divide(body: Body, role: ColumnRole, classes: _Classes) -> bool:
    name, on_one_day = classes.name, classes.split_share > 0
    named = (_PLACE.findall(each.casefold()) for each in classes.labels if len(each.split()) <= 6)
    kinds = {tuple(words) for words in named if words}
    is_layer = _LAYER.search(name) or (kinds and all(_LAYER.search(each[0]) for each in kinds))
    if any(map(_is_control, classes.labels)):
        return True
    if role is ColumnRole.QUALIFIER or re.search(_ABOUT_THE_WORK, name):
        return len(kinds) > 1 and on_one_day
    if is_layer and body.places(ColumnRole.DEPTH):
        return on_one_day  # otherwise the depths tell them apart
    if len(kinds) > 1 or (kinds and on_one_day):
        return True
    if role is not ColumnRole.SAMPLE and _names_places(body, classes):
        return True
    if role is ColumnRole.SAMPLE_TYPE:
        return on_one_day and not all(map(_REPEAT.search, classes.labels))
    if re.search(TAXON_FORM, name) and body.places(ColumnRole.TAXON):
        return False
    # Bottle numbers never come round again, and the names of places do.
    bottle = r"\d|^\w$" if role is ColumnRole.SAMPLE else r"\d"
    numbered = sum(bool(re.search(bottle, label)) for label in classes.labels)
    if 2 * classes.recurring < len(classes.labels) < 2 * numbered:
        return False
    return classes.split_share > (0.2 if classes.rows_a_day >= _LOGGED else 0)


def _is_control(label: str) -> bool:
    return len(label.split()) <= 2 and bool(re.search(CONTROL_WORD, label, re.I))


def _numbers_divide(body: Body, role: ColumnRole, classes: _Classes) -> bool:
    """Numbered places, or depths under another name."""
    if role not in (ColumnRole.MEASUREMENT, ColumnRole.IGNORED):
        return False
    if re.search(f"{_ABOUT_THE_WORK}|{_A_COUNTER}", classes.name):
        return False
    if body.places(ColumnRole.VALUE):
        return classes.split_share > 0 or _names_places(body, classes)
    # In a wide table it may be a measurement, unless each of its values comes once in every round.
    is_regular = classes.split_share > 0.8 and classes.once_a_day
    return is_regular and (body.is_long or classes.recurring == len(classes.labels))


def _names_places(body: Body, classes: _Classes) -> bool:
    if not re.search(_PLACE_NAME, classes.name):
        return False
    # Beside a station's code stands its name, which may be spelt in more than one way.
    is_named = body.places(ColumnRole.STATION) and not re.search("point|matrix|layer", classes.name)
    return classes.split_share > 0 or not is_named


def _groups(*keys: np.ndarray) -> Ints:
    table = pd.DataFrame(dict(enumerate(keys)))
    return np.asarray(table.groupby(list(table), sort=False).ngroup(), np.int64)
