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
from models.arrays import Flags, Floats
from models.import_choices import DecimalMark, ImportQuestion

_LARGEST = 1e30  # trees compare in float32
_MISSING_CODES = (
    -99, -99.9, -99.99, -777, -888, -888.88, -999, -999.9, -999.99, -6999, -7999, -9999, -9999.9,
    -99999, -999999,
)  # fmt: skip
_MISSING = re.compile(
    r"|[-–—.?*]+|#?n/?a|n\.a\.?|nan|null|none|missing|ns|nm|no data|not (sampled|reported)", re.I
)
NOT_DETECTED = (
    r"n\.?d\.?|b[dqr]l|<\s*(?:[lmr]?dl|lo[dq]|m?rl|pql)|not detected|non-? ?detect(?:ed)?"
    r"|below (?:detection|reporting|quantification)(?: limit)?"
)
_NOT_DETECTED = re.compile(NOT_DETECTED, re.I)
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
# Labs write J or E beside an estimate, and U or ND beside the limit of a non-detect.
_NUMBER = {
    mark: re.compile(
        rf"'?(?:(?:ND ?)?([<>≤≥])=? ?|[E~] ?)?([-+]?(?=[.,]?\d)(?:\d{{1,3}}(?:[{other} '’]\d{{3}})+"
        rf"|\d*)(?:{own}\d*)?(?:[eE][-+]?\d+)?) ?(?:(UJ?)|[JE%*])?",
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


def is_number(cell: str) -> bool:
    return any(not math.isnan(_number(cell, mark)[0]) for mark in DecimalMark)


def proven_marks(cells: Iterable[object]) -> list[DecimalMark]:
    written = [cell.strip() for cell in cells if isinstance(cell, str)]
    return [mark for mark, proof in _PROVES.items() if any(map(proof.fullmatch, written))]


def decimal_mark(
    cells: pd.Series, elsewhere: Collection[DecimalMark], chosen: DecimalMark | None = None
) -> DecimalMark:
    """A column's own cells decide, then the marks proven in the rest of the file, then the user."""
    written = [cell for cell in pd.unique(cells.to_numpy()) if isinstance(cell, str)]
    marked = {found[1]: cell for cell in written if (found := _MARKED.fullmatch(cell.strip()))}
    own = proven_marks(written) if marked else []
    proven = own or list(elsewhere)
    if len(proven) == 1:
        return proven[0]
    if chosen:
        return chosen
    if not marked or ("," not in marked and not proven):
        return DecimalMark.POINT
    doubtful = marked.get(",") or marked["."]
    raise ImportQuestion(
        f"The number {doubtful.strip()} on line {cells.index[cells == doubtful][0]} could "
        "be read with a decimal point or a decimal comma.",
        "decimal",
        {
            DecimalMark.POINT: "Decimal point (1,234.5)",
            DecimalMark.COMMA: "Decimal comma (1.234,5)",
        },
    )


def parse_numbers(cells: pd.Series, mark: DecimalMark, codes: Collection[float] = ()) -> Numbers:
    """A non-detect with no stated limit is "< 0". `codes` are further numbers that mean missing."""
    if cells.dtype.kind in "fiu":
        value = cells.to_numpy(np.float64)
        qualifier, unreadable = np.zeros(len(value), "U1"), np.zeros(len(value), bool)
    else:
        places, found = pd.factorize(cells.to_numpy(), use_na_sentinel=False)
        read = [(c, "", False) if isinstance(c, float) else _number(str(c), mark) for c in found]
        value, qualifier, unreadable = (
            np.array([each[part] for each in read], kind)[places]
            for part, kind in enumerate(("f8", "U1", "?"))
        )
    low, high = (each.reduce(value, initial=np.nan) for each in (np.fmin, np.fmax))
    missing = [code for code in (*_MISSING_CODES, *codes) if low <= code <= high]
    if missing or max(high, -low) >= _LARGEST:
        unreadable |= np.abs(value) >= _LARGEST
        value = np.where(unreadable | np.isin(value, missing), np.nan, value)
    return Numbers(value, qualifier, unreadable)


def _number(cell: str, mark: DecimalMark) -> tuple[float, str, bool]:
    """The value, its qualifier, and whether the cell is unreadable."""
    found = _NUMBER[mark].fullmatch(cell)
    if not found:
        cell = re.sub("^[−–](?=.*\\d)", "-", unicodedata.normalize("NFKC", text_of(cell)))
        found = _NUMBER[mark].fullmatch(cell)
    try:
        if found:
            limit = {"≤": "<", "≥": ">"}.get(found[1], found[1]) or ("<" if found[3] else "")
            return float(found[2].translate(_PLAIN[mark])), limit, False
    except ValueError:
        return math.nan, "", True
    if _NOT_DETECTED.fullmatch(cell):
        return 0, "<", False
    return math.nan, "", not _MISSING.fullmatch(cell)
