"""Ask about a column that is not used, and whose contents show that it may make a difference."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from ingest.readings import Column, Rows
from ingest.tables.body import Body
from ingest.tables.contents import ABOUT_THE_LAKE, FREE_TEXT, labels_in
from ingest.tables.layouts import meaning_of
from ingest.tables.roles import date_parts
from ingest.text.cells import distinct
from ingest.text.flags import may_qualify
from ingest.text.places import CONTROL_WORD, FINISHED_WATER, PLACE_WORD
from models import words
from models.arrays import Ints
from models.import_choices import ColumnRole, Question, question
from models.measures.names import name_of
from models.measures.quantities import is_known_quantity, is_vague, needs_unit
from models.measures.units import converts

ABOUT_THE_WORK = (
    rf"{FREE_TEXT}|remark|analyst|time|date|operator|sampler|staff|initials|(^|_)by$|limit|dilut"
    r"|^df$|weather|^result|^cas|year|month|^(row|record|index|no|line|seq\w*)(_no|_number)?$"
)
PLACE_NAME = (
    r"station|site|location|point|basin|source|matrix|layer|zone|lake|reservoir|water_?body"
    r"|(^|_)(loc|place|tap)(_|$)"
)
_LAYER = re.compile("layer|depth|surface|bottom|nion", re.IGNORECASE)
_SAMPLE_NAME = r"sample|bottle|run|subsample|slide|chamber"
# Names of how the work was done or filed.
_UNDERSTOOD = (
    r"method|(^|_)lab|project|program|batch|(^|_)(lot|kit|id)(_|$)|identifier|instrument|turnaround"
    r"|courier|crew|agency|organi[sz]ation|provider|status|preserv|container|equipment|hydrologic"
    r"|collect|review|approv|order|activity|size|form$|habit|genus|species|unit"
)
_SPARE_ROLES = (
    ColumnRole.MEASUREMENT,
    ColumnRole.SAMPLE,
    ColumnRole.SAMPLE_TYPE,
    ColumnRole.IGNORED,
    ColumnRole.DEPTH,
)
_KEYS = (ColumnRole.VARIABLE, ColumnRole.FRACTION, ColumnRole.BASIS, ColumnRole.STATISTIC)
_EXAMPLES, _MOST_PLACES = 3, 8
_FEW_CLASSES = 4
_FAR_APART = 5  # times, between the results of two classes


def spare_columns(body: Body) -> list[int]:
    """Return the columns that nothing sorts the rows by, and that are not plainly measurements."""
    header = body.header
    dated = {*header.dated, *date_parts(header.names).values()}

    def is_spare(place: int, name: str) -> bool:
        role = body.roles[place]
        if not name or place in dated or role not in _SPARE_ROLES:
            return False
        if role is ColumnRole.DEPTH:  # unless it is in words that mean nothing as depths
            return bool(labels_in(body, place))
        if role is not ColumnRole.MEASUREMENT:
            return True
        meaning = meaning_of(header.layout, header.preamble, name)[0]
        is_measured = is_known_quantity(meaning) or not converts(body.unit_at(place) or "m", "m")
        return bool(meaning) and not (is_measured and not labels_in(body, place))

    return [place for place, name in enumerate(header.names) if is_spare(place, name)]


def ask_about_classes(
    body: Body, rows: Rows, spare: Sequence[int], columns: Sequence[Column]
) -> None:
    """Ask about each spare column that names other water, or that sorts the results."""
    places = [p for p in spare if not body.is_chosen(p) and _may_hold_classes(body, p)]
    for place in spare:
        if labels := _labels_not_answered_for(body, rows, place):
            body.questions.append(role_question(body.header.names[place], labels, body.roles))
    if not places:
        return
    keys = [distinct(body.text(role))[0] for role in _KEYS if body.places(role)]
    series = _groups(rows.station, *keys)
    taxon = distinct(body.text(ColumnRole.TAXON))[0] if body.places(ColumnRole.TAXON) else series
    day = _groups(series, rows.time.astype("M8[D]").view(np.int64), np.nan_to_num(rows.depth))
    # Of columns that sort the rows alike, such as a place's code and its name, one is asked about.
    covered = {distinct(body.cells[p])[0].tobytes() for p in spare if body.is_chosen(p)}
    for place in places:
        codes, labels = distinct(body.cells[place])
        if (
            labels[1:]
            and codes.tobytes() in covered
            and not any(map(FINISHED_WATER.search, labels))
        ):
            continue
        classes = pd.DataFrame({"series": series, "taxon": taxon, "day": day, "class": codes})
        if _makes_a_difference(body, place, labels, classes, columns):
            covered.add(codes.tobytes())
            header = body.header.names[place]
            body.questions.append(role_question(header, labels, body.roles))


def sole_labels(body: Body, spare: Sequence[int]) -> dict[str, str]:
    """Return, by header, the one label of each spare column whose name speaks of a place."""
    found = {}
    for place in spare:
        header = body.header.names[place]
        if re.search(f"{PLACE_NAME}|descr", name_of(header)):
            labels = labels_in(body, place)
            if len(labels) == 1 and not re.search(r"\d{3}", labels[0]):
                found[header] = labels[0]
    return found


def _labels_not_answered_for(body: Body, rows: Rows, place: int) -> list[str]:
    """Return the labels of a column that earlier files and their answers do not cover."""
    header, until = body.header.names[place], body.choices.answered_until
    if not body.is_chosen(place):
        earlier = body.choices.labels.get(header, "")
        labels = labels_in(body, place) if earlier else []
        is_new = any(label.casefold() != earlier.casefold() for label in labels)
        return list(dict.fromkeys([earlier, *labels])) if is_new else []
    if until is None or body.roles[place] is ColumnRole.SAMPLE_TYPE:
        return []
    labels = distinct(body.cells[place][rows.time >= np.datetime64(until + 1, "D")])[1]
    return [
        label
        for label in labels
        if may_qualify(label) or FINISHED_WATER.search(label) or CONTROL_WORD.search(label)
    ]


def role_question(header: str, labels: Sequence[str], roles: Collection[ColumnRole]) -> Question:
    """Ask what a column holds that sets rows apart."""
    answers = {
        ColumnRole.STATION: "It names the place, or tells raw from finished water",
        ColumnRole.DEPTH: "It gives the depth",
        ColumnRole.FRACTION: "Keep each kind as a variable of its own",
        ColumnRole.VARIABLE: "It names what was measured",
        ColumnRole.TAXON: "It names the taxon counted",
        ColumnRole.QUALIFIER: "It holds codes about the results",
        ColumnRole.SAMPLE_TYPE: "It marks blanks, spikes or finished water: leave those rows out",
        ColumnRole.SAMPLE: "They are repeats of the same water: average them",
        ColumnRole.IGNORED: "It makes no difference",
    }
    del answers[ColumnRole.VARIABLE if ColumnRole.VARIABLE in roles else ColumnRole.FRACTION]
    shown = [f'"{label:.40}"' for label in labels if label][:_EXAMPLES]
    text = f'The column "{header}" sets rows apart, with {words.listed(shown)}.'
    if len(labels) == 1:
        text = f'The column "{header}" says {shown[0]}, which may not be this site\'s water.'
    text += " What does it hold?"
    by_role = {f"{header}={role}": label for role, label in answers.items()}
    asked = question(text, "role", by_role, header, to_store=True)
    return replace(asked, places=tuple(filter(None, labels))[:_MOST_PLACES])


def _may_hold_classes(body: Body, place: int) -> bool:
    name = name_of(body.header.names[place])
    is_named = re.search(PLACE_NAME, name) and (
        body.is_long or body.roles[place] is ColumnRole.IGNORED
    )
    is_of_counts = body.places(ColumnRole.TAXON) and re.search(_SAMPLE_NAME, name)
    return bool(labels_in(body, place) or is_named or is_of_counts)


def _makes_a_difference(
    body: Body, place: int, labels: list[str], classes: pd.DataFrame, columns: Sequence[Column]
) -> bool:
    name, role = name_of(body.header.names[place]), body.roles[place]
    short = [label for label in labels[:2000] if len(label.split()) <= 6]
    is_note = bool(re.search(ABOUT_THE_WORK, name))
    # A control that the column's role has not already left out.
    if any(CONTROL_WORD.search(label) and len(label.split()) <= 2 for label in short):
        return True
    is_finished = any(map(FINISHED_WATER.search, short))
    if len(labels) == 1:
        return is_finished and not FINISHED_WATER.search(body.choices.station or "")
    kinds = {tuple(PLACE_WORD.findall(label.casefold())) for label in short} - {()}
    if not is_finished:  # beside "Finished", an empty cell is a class too
        classes = classes[classes["class"] != (labels.index("") if "" in labels else -1)]
    if not classes.groupby("series")["class"].nunique().max() > 1:
        return False
    on_one_day = bool(classes.groupby("day")["class"].nunique().max() > 1)
    if is_finished:
        return True
    if is_note:
        return len(kinds) > 1 and on_one_day
    is_layer = _LAYER.search(name) or (kinds and all(_LAYER.search(kind[0]) for kind in kinds))
    if is_layer and body.places(ColumnRole.DEPTH):
        return on_one_day  # otherwise the depths tell them apart
    # Beside "Intake", a label of no known kind is another place.
    is_among_places = len(short) <= _FEW_CLASSES and not re.search(ABOUT_THE_LAKE, name)
    has_others = any(label and not PLACE_WORD.search(label) for label in short)
    if len(kinds) > 1 or (kinds and (on_one_day or (is_among_places and has_others))):
        return True
    if role is ColumnRole.SAMPLE:
        return _sorts_results(body, place, columns)
    if re.search(PLACE_NAME, name) and not _is_one_name(body, short):
        return True
    if body.places(ColumnRole.TAXON) and on_one_day and re.search(_SAMPLE_NAME, name):
        return role is not ColumnRole.SAMPLE_TYPE  # two samples' taxa would be added up
    if re.search(ABOUT_THE_LAKE, name):
        return False
    if role is ColumnRole.SAMPLE_TYPE or re.search(_UNDERSTOOD, name):
        return _sorts_results(body, place, columns)
    # Labels that come round again sort the samples, and nothing says by what.
    by_series = classes.groupby(["series", "taxon"])["class"].transform("nunique")
    days = classes[by_series > 1].groupby(["series", "taxon", "class"])["day"].nunique()
    has_lab_results = body.is_long or any(
        column.taxon or needs_unit(column.meaning) or is_vague(column.meaning) for column in columns
    )
    return has_lab_results and bool((days > 1).any())


def _is_one_name(body: Body, labels: Sequence[str]) -> bool:
    """Return whether they are spellings of the name that stands beside a station's code."""
    first, *others = [label.casefold() for label in labels if label][:20] or [""]
    alike = all(SequenceMatcher(None, first, other).ratio() > 0.8 for other in others)
    same_numbers = len({tuple(re.findall(r"\d+|\b\w\b", each)) for each in [first, *others]}) == 1
    return bool(body.places(ColumnRole.STATION)) and alike and same_numbers


def _sorts_results(body: Body, place: int, columns: Sequence[Column]) -> bool:
    """Return whether a few recurring labels go with lab results of quite different sizes."""
    labels = body.cells[place]
    if not (1 < labels.nunique() <= _FEW_CLASSES and labels.index.is_unique):
        return False
    for column in (column for column in columns if needs_unit(column.meaning)):
        results = pd.Series(column.value).groupby(labels.reindex(column.rows.line).to_numpy())
        recurring = results.agg(["min", "max", "count"]).query("count > 1")
        if recurring["min"].max() > _FAR_APART * recurring["max"].min():
            return True
    return False


def _groups(*keys: np.ndarray) -> Ints:
    table = pd.DataFrame(dict(enumerate(keys)))
    return np.asarray(table.groupby(list(table), sort=False).ngroup(), np.int64)
