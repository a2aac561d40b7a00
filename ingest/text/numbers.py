"""Text to numbers, with detection limits and missing-value codes."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ingest.text.cells import text_of
from ingest.text.flags import NOT_DETECTED, Verdict, verdict_of
from models.arrays import Flags, Floats
from models.import_choices import DecimalMark, ImportQuestion, question
from models.measures.units import is_unit

_LARGEST = 1e30  # trees compare in float32
_MISSING_CODES = (
    -99, -99.9, -99.99, -777, -888, -888.88, -999, -999.9, -999.99, -6999, -7999, -9999, -9999.9,
    -99999, -999999,
)  # fmt: skip
_MISSING = re.compile(
    r"|[-–—.?*]+|#?n/?a|n\.a\.?|nan|null|none|missing|ns|nm|mm|no (data|sample)"
    r"|not (sampled|reported|analy[sz]ed|tested|measured)"
    r"|ice|eqp|ssn|dis|rat|mnt|bkw|dry",  # why a gauge gave no reading
    re.I,
)
_NOT_DETECTED = re.compile(rf"\*?(?:{NOT_DETECTED}|present ?< ?ql|not present) ?\**", re.I)
_ABOVE_RANGE = re.compile(r"a[dq]l|tntc|too numerous.*|(\*?present)? ?> ?[a-z]+|over.?range", re.I)
_DIGITS = r"[<>≤≥]?=? ?[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?"
_WORDS_THEN_LIMIT = re.compile(
    rf"(\D+?) ?(?:[(\[@] ?(?:[A-Z]+ ?[=:]? ?)?)?({_DIGITS})([^\d)\]]*)[)\]]?"
)
_NUMBER_THEN_WORDS = re.compile(rf"({_DIGITS}) ?((?:[^\W\d]|[°(\[*]).*)")
_NUMBER_THEN_CODE = re.compile(rf"({_DIGITS}|ND) ?\(?([A-Z][A-Z\d]{{0,4}}|(?i:rejected))\)?")
_SIGN = r"[<>=≤≥+\-− ]*"
_MARKS = ((DecimalMark.POINT, r"\.", ","), (DecimalMark.COMMA, ",", r"\."))
# What only one decimal mark can explain. "1,234" and "1.234" fit both.
_PROVES = {
    mark: re.compile(
        rf"{_SIGN}(?:(?:0?|\d{{4,}}){own}\d+|\d+{own}(?:\d\d?|\d{{4,}})|\d+{own}\d+e[-+]?\d+"
        rf"|\d{{1,3}}(?:[{other}\s'’]\d{{3}})+{own}\d+|\d{{1,3}}(?:{other}\d{{3}}){{2,}}) ?%?",
        re.I,
    )
    for mark, own, other in _MARKS
}
_MARKED = re.compile(rf"{_SIGN}[\d.,]*([.,])\d+(?:e[-+]?\d+)? ?%?", re.I)
# Labs write E before an estimate or J after it, and U or ND beside the limit of a non-detect.
_NUMBER = {
    mark: re.compile(
        rf"'?(?:(?:ND ?)?([<>≤≥])=? ?|[E~] ?)?([-+]?(?=[.,]?\d)(?:\d{{1,3}}(?:[{other} '’]\d{{3}})+"
        rf"|\d*)(?:{own}\d*)?(?:[eE][-+]?\d+)?) ?(?:(UJ?)|[J%*])?",
        re.ASCII,
    )
    for mark, own, other in _MARKS
}
_PLAIN = {
    DecimalMark.POINT: str.maketrans("", "", ", '’"),
    DecimalMark.COMMA: str.maketrans(",", ".", ". '’"),
}


@dataclass(frozen=True, eq=False)
class Numbers:
    value: Floats  # NaN where there is none
    qualifier: NDArray[np.str_]
    unreadable: Flags  # holds something that is neither a number nor a way of writing "missing"
    units: NDArray[np.object_] | None = None  # where any cell states its own: "" for the others


def is_number(cell: str) -> bool:
    """Return whether a cell is a bare number. "10 m" is as likely to name a column."""
    read = (_number(cell, mark) for mark in DecimalMark)
    return any(not math.isnan(value) and not unit for value, _, _, unit in read)


def is_limit(cell: str) -> bool:
    """Return whether a cell says that its result is below or above a limit."""
    return bool(_number(cell, DecimalMark.POINT)[1])


def proven_marks(cells: Iterable[object]) -> list[DecimalMark]:
    written = [_taken_apart(cell.strip())[0] for cell in cells if isinstance(cell, str)]
    return [mark for mark, proof in _PROVES.items() if any(map(proof.fullmatch, written))]


def decimal_mark(
    cells: pd.Series, elsewhere: Collection[DecimalMark], chosen: DecimalMark | None = None
) -> DecimalMark:
    """Return a column's decimal mark.

    A column's own cells decide, then the marks proven in the rest of the file, then the user.
    """
    written = [cell for cell in pd.unique(cells.to_numpy()) if isinstance(cell, str)]
    marked = {
        found[1]: cell
        for cell in written
        if (found := _MARKED.fullmatch(_taken_apart(cell.strip())[0]))
    }
    own = proven_marks(written) if marked else []
    proven = own or list(elsewhere)
    if len(proven) == 1:
        return proven[0]
    if chosen:
        return chosen
    if not marked or ("," not in marked and not proven):
        return DecimalMark.POINT
    doubtful = marked.get(",") or marked["."]
    asked = question(
        f"The number {doubtful.strip()} on line {cells.index[cells == doubtful][0]} could "
        "be read with a decimal point or a decimal comma.",
        "decimal",
        {
            DecimalMark.POINT: "Decimal point (1,234.5)",
            DecimalMark.COMMA: "Decimal comma (1.234,5)",
        },
    )
    raise ImportQuestion(asked)


def parse_numbers(cells: pd.Series, mark: DecimalMark, codes: Collection[float] = ()) -> Numbers:
    """Read cells as numbers. `codes` are further numbers that mean missing.

    A non-detect with no stated limit is "< 0". A result above a range that is not stated is
    unreadable, and ">".
    """
    units = None
    if cells.dtype.kind in "fiu":
        value = cells.to_numpy(np.float64)
        qualifier, unreadable = np.zeros(len(value), "U1"), np.zeros(len(value), bool)
    else:
        places, found = pd.factorize(cells.to_numpy(), use_na_sentinel=False)
        read = [
            (c, "", False, "") if isinstance(c, float) else _number(str(c), mark) for c in found
        ]
        if any(each[3] for each in read):
            units = np.array([each[3] for each in read], object)[places]
        value, qualifier, unreadable = (
            np.array([each[part] for each in read], kind)[places]
            for part, kind in enumerate(("f8", "U1", "?"))
        )
    low, high = (each.reduce(value, initial=np.nan) for each in (np.fmin, np.fmax))
    # Among readings close to it, a usual code is a reading too.
    usual = [c for c in _MISSING_CODES if low <= c <= high and not _has_neighbours(value, c)]
    missing = [*usual, *(code for code in codes if low <= code <= high)]
    if missing or max(high, -low) >= _LARGEST:
        unreadable |= np.abs(value) >= _LARGEST
        value = np.where(unreadable | np.isin(value, missing), np.nan, value)
    return Numbers(value, qualifier, unreadable, units)


def _has_neighbours(value: Floats, code: float) -> bool:
    near = value[np.abs(value - code) < abs(code) / 10]
    return bool((~np.isin(near, _MISSING_CODES)).any())


def number_and_code(cell: str) -> tuple[str, str]:
    """Split a result such as "0.1 INV" from its code, which is "" where there is none."""
    found = _NUMBER_THEN_CODE.fullmatch(cell)
    # "12K" and "1.5M" may be thousands and millions.
    return (found[1], found[2]) if found and found[2] not in ("K", "M") else (cell, "")


def _number(cell: str, mark: DecimalMark) -> tuple[float, str, bool, str]:
    """Return the value, its qualifier, whether the cell is unreadable, and any unit it states."""
    found, sign, unit = _NUMBER[mark].fullmatch(cell), "", ""
    if not found:
        cell = re.sub("^[−–](?=.*\\d)", "-", unicodedata.normalize("NFKC", text_of(cell)))
        number, sign, unit = _taken_apart(cell)
        found = _NUMBER[mark].fullmatch(number)
    try:
        if found:
            limit = {"≤": "<", "≥": ">"}.get(found[1], found[1]) or ("<" if found[3] else sign)
            if limit == ">" and _NOT_DETECTED.match(cell):  # "ND > 0.3": not detected above it
                limit = "<"
            return float(found[2].translate(_PLAIN[mark])), limit, False, unit
    except ValueError:
        return math.nan, "", True, ""
    if _NOT_DETECTED.fullmatch(cell) or (" " in cell and verdict_of(cell) is Verdict.BELOW):
        return 0, "<", False, ""
    return math.nan, ">" if _ABOVE_RANGE.fullmatch(cell) else "", not _MISSING.fullmatch(cell), ""


def _taken_apart(cell: str) -> tuple[str, str, str]:
    """Return the number, sign and unit of "8.2 H", "ND (0.3)" or "< 0.3 ug/L".

    Any other cell is whole.
    """
    if cell[-1:].isdigit() and not cell[:1].isalpha():
        return cell, "", ""
    if found := _WORDS_THEN_LIMIT.fullmatch(cell):
        words, unit = found[1].strip(), found[3].strip()
        if not unit or is_unit(unit):
            if _NOT_DETECTED.fullmatch(words) or verdict_of(words) is Verdict.BELOW:
                return found[2], "<", unit
            if _ABOVE_RANGE.fullmatch(words) or verdict_of(words) is Verdict.ABOVE:
                return found[2], ">", unit
    if found := _NUMBER_THEN_WORDS.fullmatch(cell):
        number, words = found[1], found[2].split()
        if (len(found[2]) > 1 or found[2] == "m") and is_unit(found[2]):
            return number, "", found[2]
        unit = words.pop(0) if "/" in words[0] and is_unit(words[0]) else ""
        flag = " ".join(words)
        signs = {Verdict.FINE: "", Verdict.BELOW: "<", Verdict.ABOVE: ">"}
        # "12k" and "1.5M" may be thousands and millions.
        if (verdict := verdict_of(flag)) in signs and flag.upper() not in ("K", "M"):
            return number, signs[verdict], unit
    return cell, "", ""
