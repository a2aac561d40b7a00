"""Columns of cells. A cell is text, or a number where its source has already parsed it."""

import re
import zlib

import numpy as np
import pandas as pd

from models.arrays import Flags, Ints
from models.measures.names import name_of

_INVISIBLE = re.compile("[\0\u200b\u200e\u200f\u2060\ufeff]")


def code_of(text: str) -> int:
    """Return a number that stands for a name in every file. 0 for no name, and never 1."""
    return zlib.crc32(name_of(text).encode()) + 2 if name_of(text) else 0


def letters_of(place: int) -> str:
    """Return a column's letters as a spreadsheet shows them: "A" for place 0, "AA" for 26."""
    before, last = divmod(place, 26)
    return (letters_of(before - 1) if before else "") + chr(ord("A") + last)


def text_of(cell: object) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else f"{cell:.15g}"
    text = str(cell)
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())


def distinct(cells: pd.Series) -> tuple[Ints, list[str]]:
    """Return each cell's place in a list of the different texts, so that each is examined once."""
    codes, found = pd.factorize(cells.to_numpy(), use_na_sentinel=False)
    merged, texts = pd.factorize(np.array([text_of(cell) for cell in found], object))
    return merged[codes], texts.tolist()


def texts(cells: pd.Series) -> pd.Series:
    codes, found = distinct(cells)
    return pd.Series(np.array(found, object)[codes], cells.index, dtype=object)


def matching(cells: pd.Series, pattern: str) -> Flags:
    codes, found = distinct(cells)
    search = re.compile(pattern, re.IGNORECASE).search
    return np.array([bool(search(text)) for text in found], bool)[codes]
