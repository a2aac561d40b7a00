"""Find a column of unknown role that sorts rows into classes, which must not be averaged."""

import re

import numpy as np
import pandas as pd

from ingest.readings import Rows
from ingest.tables.body import Body
from ingest.tables.contents import FREE_TEXT, labels_in
from ingest.tables.headers import date_parts
from ingest.tables.layouts import PLAIN
from ingest.tables.taxa import TAXON_FORM
from ingest.text.cells import distinct, name_of
from ingest.text.quantities import is_known_quantity
from ingest.text.units import split_unit
from models.arrays import Ints
from models.import_choices import ColumnRole

_ABOUT_THE_WORK = (
    rf"{FREE_TEXT}|remark|^rep(licate)?$|method|analyst|time|date|operator|sampler|staff|initials"
    r"|(^|_)by$|^lab(oratory)?(_name)?$|batch|limit|dilut|^df$|weather|result|^cas|year|month"
)
_PLACE_NAME = (
    r"station|site|location|point|basin|source|matrix|layer|zone|(^|_)(loc|place|tap)(_|$)"
)
_PLACE = re.compile(
    r"\b(raw|finished|treated|untreated|filtered|intake|influent|effluent|inlet|outlet|tap|beach"
    r"|surface|bottom|epi\w*nion|hypo\w*nion|upstream|downstream|scum|distribution)\b",
    re.IGNORECASE,
)
_KEYS = (
    ColumnRole.VARIABLE,
    ColumnRole.FRACTION,
    ColumnRole.BASIS,
    ColumnRole.STATISTIC,
    ColumnRole.UNIT,
)
_MOST_NUMBERED = 12
_LOGGED = 12  # readings a day, from which a word that changes is a logger's state


def divider_of(body: Body, rows: Rows) -> str:
    """Such as a "Description" that holds "Raw water" and "Finished water". "" if there is none."""
    if body.header.layout is not PLAIN:
        return ""
    unexplained = (ColumnRole.MEASUREMENT, ColumnRole.SAMPLE, ColumnRole.SAMPLE_TYPE)
    skipped = {*body.header.dated, *date_parts(body.header.names).values()}
    places = [
        place
        for place, role in enumerate(body.roles)
        if role in (*unexplained, ColumnRole.IGNORED, ColumnRole.QUALIFIER)
        and body.header.names[place]
        and place not in skipped
        and not body.is_chosen(place)
        and not is_known_quantity(body.header.names[place])
        and not split_unit(body.header.names[place])[1]
    ]
    if not places:
        return ""
    keys = [distinct(body.text(role))[0] for role in _KEYS if body.places(role)]
    series = _groups(rows.station, *keys)
    taxa = [distinct(body.text(ColumnRole.TAXON))[0]] if body.places(ColumnRole.TAXON) else []
    day = rows.time.astype("M8[D]").view(np.int64)
    sample = _groups(series, day, np.nan_to_num(rows.depth), *taxa)
    found = (place for place in places if _divides(body, place, rows, series, sample))
    return next((body.header.names[place] for place in found), "")


def _divides(body: Body, place: int, rows: Rows, series: Ints, sample: Ints) -> bool:
    """`series` numbers what would become one series, and `sample` one day and depth of it."""
    name, role = name_of(body.header.names[place]), body.roles[place]
    is_worded, is_a_note = bool(labels_in(body, place)), re.search(_ABOUT_THE_WORK, name)
    if not is_worded and body.cells[place].iloc[:1000].nunique() > _MOST_NUMBERED:
        return False
    codes, labels = distinct(body.cells[place])
    filled = np.array([label != "" for label in labels], bool)[codes]
    classes = pd.Series(np.where(filled, codes, np.nan))
    if classes.groupby(series).nunique().max() < 2:
        return False
    on_one_day = classes.groupby(sample).nunique() > 1
    day = pd.Series(rows.time.astype("M8[D]").view(np.int64))
    # Bottle numbers never come round again, and the names of places do.
    recurring = int((day[filled].groupby(codes[filled]).nunique() > 1).sum())
    named = (_PLACE.findall(label.casefold()) for label in labels if len(label.split()) <= 6)
    kinds = {tuple(words) for words in named if words}
    if role is ColumnRole.QUALIFIER or is_a_note:
        return len(kinds) > 1 and bool(on_one_day.any())
    if len(kinds) > 1 or (kinds and on_one_day.any()):
        return True
    if re.search(_PLACE_NAME, name) and role is not ColumnRole.SAMPLE:
        # Beside a station's code stands its name, which may be spelt in more than one way.
        is_named = body.places(ColumnRole.STATION) and not re.search("point|matrix|layer", name)
        return bool(on_one_day.any()) or not is_named
    if role is ColumnRole.SAMPLE_TYPE or (
        re.search(TAXON_FORM, name) and body.places(ColumnRole.TAXON)
    ):
        return False
    if not is_worded:
        # Numbered places or depths: each of them once in every round.
        rounds = pd.DataFrame({"day": sample, "class": codes})
        is_regular = on_one_day.mean() > 0.8 and not rounds.duplicated().any()
        is_whole = all(re.fullmatch(r"\d{0,4}", label) for label in labels)
        is_repeated = recurring == classes.nunique()
        return role is not ColumnRole.SAMPLE and is_regular and is_whole and is_repeated
    if not recurring and all(re.search(r"\d", label) for label in labels if label):
        return False
    return bool(on_one_day.mean() > (0.2 if len(codes) >= _LOGGED * len(on_one_day) else 0))


def _groups(*keys: np.ndarray) -> Ints:
    table = pd.DataFrame(dict(enumerate(keys)))
    return table.groupby(list(table), sort=False).ngroup().to_numpy(np.int64)
