"""A column's results, with the signs, flags, limits and units that stand in other columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ingest.readings import DOUBTED, REJECTED, LeftOut, Rows, lines_left_out
from ingest.tables.body import Body
from ingest.tables.contents import FREE_TEXT
from ingest.tables.roles import rank_of
from ingest.text.cells import distinct, matching, text_of, texts
from ingest.text.flags import Verdict, coded_verdicts, may_qualify, verdict_of
from ingest.text.numbers import Numbers, number_and_code
from models.arrays import Flags, Floats
from models.errors import BloomwheelError
from models.import_choices import ALL, ColumnRole, question
from models.measures.names import name_of
from models.measures.quantities import is_known_quantity, is_vague
from models.measures.units import convert, converts, is_unit, split_unit

COMPANIONS = (ColumnRole.QUALIFIER, ColumnRole.LIMIT, ColumnRole.UNIT)
_MEANINGS = {
    Verdict.FINE.value: "The result can be used",
    Verdict.REJECTED.value: "The result must not be used",
    Verdict.BELOW.value: "The true value is below the number given",
    Verdict.ABOVE.value: "The true value is above the number given",
}
_REPORTING_LIMIT = r"rl$|ql$|loq$|report|quanti"
_MOST_DOUBTED = 500
_MOST_ASKED = 500
_LONGEST_CODE = 3  # letters, in a column of remarks


@dataclass(frozen=True, eq=False)
class ColumnResults:
    value: Floats
    qualifier: NDArray[np.str_]
    units: pd.Series | None  # for each row, where the table or a cell states them
    doubted: dict[tuple[int, int], str]
    rejected: dict[tuple[int, int], float]


def results_in(
    body: Body,
    rows: Rows,
    place: int,
    numbers: Numbers,
    companions: Sequence[int],
    unit: str,
    shares_flags: bool = False,
) -> ColumnResults:
    """Read a column's results.

    `companions` are the columns that are about this one, and `unit` is its header's.
    """
    name, cells = body.header.names[place], body.cells[place]
    flags, limits, stated = ([p for p in companions if body.roles[p] is own] for own in COMPANIONS)
    floor = body.header.layout.floor
    if not (companions or floor or numbers.units is not None or numbers.unreadable.any()):
        return ColumnResults(numbers.value, numbers.qualifier, None, {}, {})
    value, qualifier, unreadable = (
        numbers.value.copy(),
        numbers.qualifier.copy(),
        numbers.unreadable,
    )
    judged = [(body.header.names[flag], body.cells[flag]) for flag in flags]
    holds_results = body.is_long or is_known_quantity(name) or is_unit(unit or "?")
    if unreadable.any() and holds_results:  # a code may stand in the cell itself
        parts = [number_and_code(text) for text in texts(cells[unreadable])]
        plain = body.numbers(
            pd.Series([number for number, _ in parts], cells.index[unreadable], object)
        )
        codes = np.full(len(cells), "", object)
        codes[unreadable] = [code for _, code in parts]
        value[unreadable], qualifier[unreadable] = plain.value, plain.qualifier
        unreadable = unreadable & np.isnan(value)
        judged.append((name, pd.Series(codes, cells.index, dtype=object)))
    if floor:
        qualifier[np.isclose(value, floor, rtol=1e-6)] = "<"
    rejected, suspect = np.zeros((2, len(value)), bool)
    for header, written in judged:
        verdicts = verdicts_in(body, header, written)
        below, bad = verdicts == Verdict.BELOW, verdicts == Verdict.REJECTED
        qualifier[below], qualifier[verdicts == Verdict.ABOVE] = "<", ">"
        # Beside a flag that several columns share, an empty cell was not measured.
        value[below & np.isnan(value) & (not shares_flags)] = 0
        reason = f'"{header}" rejects its "{name}"' if header != name else "rejected in its cell"
        body.left_out.extend(lines_left_out(texts(written[bad & ~np.isnan(value)]), reason))
        rejected |= bad
        suspect |= verdicts == Verdict.SUSPECT
    units = texts(body.cells[stated[0]]) if stated else pd.Series("", cells.index, object)
    if numbers.units is not None:
        # A cell's own unit stands, unless it is of another kind than its column's.
        pairs = zip(numbers.units, units.replace("", unit), strict=True)
        misfit = np.array(
            [bool(own and usual) and not converts(own, usual) for own, usual in pairs]
        )
        value[misfit] = np.nan
        unreadable = unreadable | misfit
        units = units.mask((numbers.units != "") & ~misfit, numbers.units)
    units = units.replace("", unit)
    ranks = {limit: rank_of(body.header.names[limit], ColumnRole.LIMIT) for limit in limits}
    if len(limits) > 1:  # "<RL" says which of them it means
        said = [matching(body.cells[p], _REPORTING_LIMIT) for p in (place, *flags)]
        for limit in (limit for limit in limits if ranks[limit]):
            units = _fill_limit(body, limit, value, np.where(np.any(said, 0), qualifier, ""), units)
    for limit in sorted(limits, key=ranks.__getitem__):
        units = _fill_limit(body, limit, value, qualifier, units)

    unread = np.isnan(value) & (unreadable | (qualifier == ">")) & ~rejected
    withdrawn = np.flatnonzero(rejected & (body.is_long | ~np.isnan(value)))[-_MOST_DOUBTED:]
    rejected_values = {_line_and_time(rows, at): float(value[at]) for at in withdrawn}
    value[rejected] = np.nan
    suspect &= ~np.isnan(value) & (qualifier == "")
    qualifier[np.isnan(value)] = ""
    qualifier[unread | suspect] = DOUBTED
    qualifier[withdrawn] = REJECTED
    body.left_out.extend(lines_left_out(cells[unread], f'not a number in "{name}"'))
    if body.places(ColumnRole.VALUE):
        empty = np.isnan(value) & ~unread & ~rejected
        body.left_out.extend(lines_left_out(texts(cells[empty]), "no usable result"))
    doubted = {
        _line_and_time(rows, at): _why(cells.iloc[at], unread[at])
        for at in np.flatnonzero(unread | suspect)[-_MOST_DOUBTED:]
    }
    own_units = units if (units != unit).any() else None
    return ColumnResults(value, qualifier, own_units, doubted, rejected_values)


def _line_and_time(rows: Rows, at: int | np.int64) -> tuple[int, int]:
    return int(rows.line[at]), int(rows.time[at].astype(np.int64))


def _why(cell: object, is_unread: bool) -> str:
    written = text_of(cell)[:40]
    if not is_unread:
        return f"is flagged as suspect. It is stored as {written}"
    if not written:
        return "is above the method's range, which the file does not give. It is not stored"
    return f'reads "{written}", which is not a number. It is not stored'


def verdicts_in(body: Body, name: str, cells: pd.Series) -> NDArray[np.str_]:
    """Return what a column of flags says of each row, and ask about each code that is not known."""
    codes, flags = distinct(cells)
    coded = coded_verdicts(name, set(flags) - {""})
    is_prose = re.search(f"{FREE_TEXT}|remark", name, re.I)
    verdicts = []
    for place, flag in enumerate(flags):
        said = body.choices.flags.get(f"{name}:{flag}")
        if said and said not in _MEANINGS:
            raise BloomwheelError(f"What a flag means is one of: {', '.join(_MEANINGS)}.")
        verdict = said or coded.get(flag) or verdict_of(flag, body.header.layout.codes)
        is_note = is_prose and len(flag) > _LONGEST_CODE and not may_qualify(flag)
        if not verdict and not is_note and len(body.questions) < _MOST_ASKED:
            line = cells.index[codes == place][0]
            text = f'What does "{flag:.80}" in the column "{name}" mean, as on line {line}?'
            answers = {f"{name}:{flag}={own}": label for own, label in _MEANINGS.items()}
            body.questions.append(question(text, "flag", answers, name, to_store=True))
        verdicts.append(str(verdict or Verdict.FINE))
    return np.array(verdicts, "U8")[codes]


def _fill_limit(
    body: Body, place: int, value: Floats, qualifier: NDArray[np.str_], units: pd.Series
) -> pd.Series:
    """Put the limit into `value` where a result has only its sign, and return the units."""
    limits = body.numbers(body.cells[place])
    limit = limits.value
    lacking = (qualifier != "") & ~(np.abs(value) > 0) & (limit > 0)
    wanting = lacking & _bounds(body, place, qualifier == ">")
    own = body.unit_at(place)
    limit_units = pd.Series(own if is_unit(own) else "", units.index, object)
    if beside := body.places(ColumnRole.LIMIT_UNIT):
        limit_units = texts(body.cells[min(beside, key=lambda p: (p < place, abs(p - place)))])
    if limits.units is not None:
        limit_units = limit_units.mask(limits.units != "", pd.Series(limits.units, units.index))
    units = units.mask(wanting & (units == ""), limit_units.to_numpy())
    for source, target in set(zip(limit_units[wanting], units[wanting], strict=True)):
        these = wanting & (limit_units == source).to_numpy() & (units == target).to_numpy()
        if converts(source or target, target):
            value[these] = convert(limit[these], source or target, target)
    return units


def _bounds(body: Body, place: int, is_above: Flags) -> Flags:
    """Return whether the limit is on the side of each result's sign."""
    names = body.header.names
    typed = [p for p, name in enumerate(names) if re.search("limit_?type", name, re.I)]
    if typed:
        kinds = body.cells[min(typed, key=lambda p: (p > place, abs(p - place)))]
        return matching(kinds, "upper") == is_above
    if re.search("upper|uloq", names[place], re.I):
        return is_above
    may_be_either = re.search("quanti", names[place], re.I) and "lower" not in names[place].lower()
    has_upper = any(re.search("upper.*limit|uloq", name, re.I) for name in names)
    return ~is_above | bool(may_be_either and not has_upper)


def companions_of(body: Body, measured: Sequence[int]) -> dict[int, list[int]]:
    """Return, for each column of results in a wide table, its flags, limits and units."""
    found: dict[int, list[int]] = {place: [] for place in measured}
    for role in COMPANIONS:
        named = {place: _owner_by_name(body, place) for place in body.places(role)}
        unnamed = [place for place, owner in named.items() if owner is None]
        free = [place for place in measured if place not in named.values()]
        for place, owner in named.items():
            owners = _owners(body, place, unnamed, free or measured) if owner is None else [owner]
            for each in set(owners) & set(measured):
                found[each].append(place)
            if not set(owners) & set(measured) and (texts(body.cells[place]) != "").any():
                body.left_out.append(LeftOut(f'the column "{body.header.names[place]}"'))
    return found


def _owner_by_name(body: Body, place: int) -> int | None:
    """Return the column that another is named after.

    It may hold no results, as with a flag on the depth.
    """
    names = body.header.names
    said = body.choices.flags.get(names[place])
    if said and said != ALL and said not in names:
        raise BloomwheelError(f'It has no column called "{said}". Check its spelling.')
    name = f"_{name_of(said or names[place])}_"
    others = [p for p, role in enumerate(body.roles) if role not in COMPANIONS and names[p]]
    words = {p: name_of(split_unit(names[p])[0] or names[p]) for p in others}
    named = [p for p in others if names[p] == said or f"_{words[p]}_" in name]
    # A name may run on without a break, as "chlorophyllFinalQF" does.
    named = named or [p for p in others if len(words[p]) > 4 and name.startswith(f"_{words[p]}")]

    def fit(other: int) -> tuple[bool, int, bool, int]:
        whole = f"_{name_of(names[other])}_" in name
        return names[other] == said, len(words[other]), whole, -abs(other - place)

    return max(named, key=fit, default=None)


def _owners(body: Body, place: int, unnamed: Sequence[int], free: Sequence[int]) -> Sequence[int]:
    """Return the columns that one is about, for a column that is named only for its role, such as
    "Flag".
    """
    names, labels = body.header.names, set(distinct(body.cells[place])[1]) - {""}
    if len(free) == 1 or body.choices.flags.get(names[place]) == ALL:
        return free
    if not labels or not free:
        return []
    # "Microcystin qualifier" is about a column of microcystin that holds results.
    subject = name_of(names[place]).rpartition("_")[0]
    subject = re.sub("_(detection|reporting|remark|quantitation)$", "", subject)
    if alike := [p for p in free if subject and name_of(names[p]).startswith(f"{subject}_")]:
        free = [p for p in alike if (texts(body.cells[p]) != "").any()] or alike
        if len(free) == 1:
            return free
        unnamed = [place]
    if len(vague := [p for p in free if is_vague(names[p])]) == 1:
        return vague
    before, after = [p for p in free if p < place], [p for p in free if p > place]
    if len(unnamed) > 1:
        leads = min(unnamed) < min(free) or (labels <= set("<>=") and max(unnamed) < max(free))
        return after[:1] if leads else before[-1:]
    if labels <= set("<>=") and not names[place]:
        return after[:1] or before[-1:]
    if body.roles[place] is ColumnRole.QUALIFIER:
        verdicts = set(verdicts_in(body, names[place], body.cells[place]).tolist())
        is_worded = all(len(label) > 1 for label in labels)
        if verdicts == {Verdict.FINE} or (is_worded and not verdicts & {"below", "above"}):
            return free  # the quality of the whole row
    answers = {f"{names[place]}={names[p]}": names[p] for p in free}
    answers[f"{names[place]}={ALL}"] = "All of them"
    text = f'Which results is the column "{names[place]}" about?'
    body.questions.append(question(text, "flag", answers, names[place]))
    return free
