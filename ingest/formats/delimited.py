"""Delimited text, such as CSV, to a sheet of cells."""

import codecs
import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd

from ingest.formats.sheets import MAX_CELLS, Sheet, require_size, sheet_of
from ingest.text.dates import looks_like_date
from models.errors import BloomwheelError
from models.import_choices import DecimalMark, ImportQuestion, question

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)", "cp1252": "Western European", "cp1250": "Central European",
    "cp1251": "Cyrillic", "cp949": "Korean", "cp932": "Japanese", "gb18030": "Chinese",
    "mac-roman": "Older Mac", "utf-16-le": "Unicode (UTF-16)",
}  # fmt: skip
_SAMPLED_LINES = 300
# Up to this many rows are held as text. The rest of a longer file is left to pandas' parser.
TEXT_ROWS = 3_000
_BLANKS = ["", "NAN", "NaN", "nan", "NA", "N/A"]


def delimited_sheet(content: bytes, encoding: str, start: str, text_rows: int) -> Sheet:
    """Read delimited text as a sheet.

    `start` is the beginning of the decoded text, from which the separator is found.
    """
    separator = _separator(start)
    with open_text(content, encoding) as stream:
        rows = list(islice(_rows(stream, separator), text_rows + 1))
    _require_closed_quotes(rows, separator)
    if len(rows) <= text_rows:
        return sheet_of("", rows)
    width = max(map(len, rows))
    # Skipping spaces takes pandas half as long again, and matters only for text after them.
    padded = separator == " " or f"{separator} " in start or b'"' in content
    return sheet_of("", rows, partial(_parse, content, encoding, separator, padded, width))


@contextmanager
def open_text(content: bytes, encoding: str) -> Iterator[io.TextIOWrapper]:
    try:
        name = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        yield io.TextIOWrapper(io.BytesIO(content), name)
    except (UnicodeError, LookupError) as error:
        text = "It is not text in a known encoding. What is it written in?"
        raise ImportQuestion(question(text, "encoding", ENCODINGS)) from error
    except (csv.Error, pd.errors.ParserError) as error:
        raise BloomwheelError(
            f"It cannot be read as a table ({str(error).strip()}). Check for a stray quotation "
            "mark or a row with more cells than the others, or save it again as CSV."
        ) from error


def _rows(stream: io.TextIOBase, separator: str) -> Iterator[list[str]]:
    return csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=False)


def _separator(start: str) -> str:
    """Return the mark that sets the most dates apart, and then splits the most lines alike."""

    def fit(mark: str) -> tuple[int, int]:
        try:
            rows = list(islice(_rows(io.StringIO(start), mark), _SAMPLED_LINES))
        except csv.Error:
            return 0, 0
        split = [row for row in rows if len(row) > 1]
        dated = sum(any(looks_like_date(cell.strip()) for cell in row[:80]) for row in split)
        return dated, max(Counter(map(len, split)).values(), default=0)

    fits = {mark: fit(mark) for mark in "\t;,|"}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][1] else " "


def _require_closed_quotes(rows: list[list[str]], separator: str) -> None:
    swallowed = re.compile(rf"\n(?=.*\d[-/.]\w+[-/.]\d)(?=.*{re.escape(separator)})")
    for line, row in enumerate(rows, 1):
        if any("\n" in cell and swallowed.search(cell) for cell in row):
            raise BloomwheelError(
                f"A quotation mark on line {line} is never closed, and hides the rows after it. "
                "Remove it."
            )


def _parse(
    content: bytes,
    encoding: str,
    separator: str,
    padded: bool,
    width: int,
    first_line: int,
    numeric: Collection[int],
    mark: DecimalMark,
) -> pd.DataFrame:
    with open_text(content, encoding) as stream, warnings.catch_warnings():
        # A word among numbers gives a column of both, which `parse_numbers` expects.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        for _ in islice(_rows(stream, separator), first_line - 1):
            pass
        blanks: dict[Any, list[str]] = dict.fromkeys(numeric, _BLANKS)
        body = pd.read_csv(
            stream,
            sep=separator,
            names=range(width),
            index_col=False,
            dtype={place: object for place in range(width) if place not in numeric},
            decimal="," if mark is DecimalMark.COMMA else ".",
            keep_default_na=False,
            na_values=blanks,
            skip_blank_lines=False,
            skipinitialspace=padded,
            nrows=MAX_CELLS // width + 1,
        )
    require_size(len(body), width)
    return body.set_axis(body.index + first_line)
