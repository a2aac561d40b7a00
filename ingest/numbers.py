"""Text to numbers, with detection limits and missing-value codes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models.arrays import Flags, Floats
from models.choices import DecimalMark
from models.errors import BloomwheelError

_LARGEST = 1e30  # trees compare in float32
_MISSING_CODES = (-99, -99.9, -99.99, -777, -888, -999, -999.9, -999.99, -7999, -9999, -99999)
_MISSING = r"|[-–—.?*]+|n/?a|n\.a\.?|nan|null|none|missing|ns|nm|not sampled"
_NOT_DETECTED = r"n\.?d\.?|b[dq]l|<\s*(?:[lmr]?dl|lo[dq]|rl)|not detected|non-?detect(?:ed)?"
# What only one decimal mark can explain. "1,234" and "1.234" fit both.
_PROVES = {
    mark: rf"[<>=+\- ]*(?:(?:0?|\d{{4,}}){own}\d+|\d+{own}(?:\d\d?|\d{{4,}})|\d+{own}\d+e[-+]?\d+"
    rf"|\d{{1,3}}(?:{other}\d{{3}})+{own}\d+|\d{{1,3}}(?:{other}\d{{3}}){{2,}})"
    for mark, own, other in ((DecimalMark.POINT, r"\.", ","), (DecimalMark.COMMA, ",", r"\."))
}


@dataclass(frozen=True, eq=False)
class Numbers:
    value: Floats  # NaN where there is none
    qualifier: NDArray[np.str_]
    unreadable: Flags  # holds something that is neither a number nor a way of writing "missing"


def decimal_mark(cells: "pd.Series[str]", whole_file: "pd.Series[str]") -> DecimalMark:
    """A column's own cells decide, and failing them the rest of the file."""
    with_comma = cells[cells.str.fullmatch(r"[<>=+\- ]*[\d.]*,[\d.,]+(?:e[-+]?\d+)?", case=False)]
    with_point = cells[cells.str.fullmatch(r"[<>=+\- ]*[\d.]*\.\d+")]
    if with_comma.empty and with_point.empty:
        return DecimalMark.POINT
    for evidence in (cells, whole_file):
        proven = [
            mark
            for mark, pattern in _PROVES.items()
            if evidence.str.fullmatch(pattern, case=False).any()
        ]
        if len(proven) == 1:
            return proven[0]
        if proven:
            break
    if with_comma.empty and not proven:
        return DecimalMark.POINT
    doubtful = with_point if with_comma.empty else with_comma
    raise BloomwheelError(
        f"The number {doubtful.iloc[0]} on line {doubtful.index[0]} could be read with a decimal "
        "point or a decimal comma. Say which the file uses with --decimal point or --decimal comma."
    )


def parse_numbers(cells: "pd.Series[str]", mark: DecimalMark) -> Numbers:
    """A non-detect with no stated limit is "< 0"."""
    text = cells.str.normalize("NFKC").str.replace("−", "-")
    own, other = (r"\.", ",") if mark is DecimalMark.POINT else (",", r"\.")
    parts = text.str.extract(
        rf"^(?:([<>])=? ?)?([-+]?(?:\d{{1,3}}(?:[{other} ']\d{{3}})+|\d*)(?:{own}\d*)?"
        r"(?:[eE][-+]?\d+)?)$"
    )
    plain = parts[1].str.replace(rf"[{other} ']", "", regex=True).str.replace(",", ".")
    value = pd.to_numeric(plain, errors="coerce").to_numpy(np.float64, copy=True)
    qualifier = parts[0].fillna("").to_numpy("U1")

    undetected = text.str.fullmatch(_NOT_DETECTED, case=False).to_numpy()
    value[undetected], qualifier[undetected] = 0, "<"
    missing = text.str.fullmatch(_MISSING, case=False).to_numpy() | np.isin(value, _MISSING_CODES)
    value[missing | ~(np.abs(value) < _LARGEST)] = np.nan
    return Numbers(value, qualifier, np.isnan(value) & ~missing)
