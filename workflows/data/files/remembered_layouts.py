"""Which earlier answers hold for a new file."""

import re
from collections.abc import Mapping
from dataclasses import replace

from ingest.tables.above import labels_of_cells
from ingest.tables.headers import Header
from ingest.tables.reader import headers_of
from models.errors import BloomwheelError
from models.import_choices import ALL, Choices, ColumnChoice, ColumnRole, Sampling
from models.measures.names import name_of
from models.measures.quantities import is_vague
from models.measures.units import split_unit
from store.data import sources
from store.data.sources import RememberedLayout
from workflows.data.import_log import File
from workflows.home import Home
from workflows.sites import read_site, write_site

_OF_A_DATE = r"\d+|(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"


def layouts_of(home: Home, site_name: str) -> list[RememberedLayout]:
    with read_site(home, site_name) as (db, site):
        return list(sources.layouts_of(db, site).values())


def forget_layout(home: Home, site_name: str, signature: str) -> None:
    with write_site(home, site_name) as (db, site):
        sources.forget(db, site, signature)


def recall(
    file: File, choices: Choices, layouts: Mapping[str, RememberedLayout]
) -> RememberedLayout | None:
    """Return the layout that has this file's column names, or all but a new one or two.

    Of its answers, those are dropped that the file calls into question.
    """
    ways = {
        (choices.encoding or each.choices.encoding, choices.header_line or each.choices.header_line)
        for each in layouts.values()
    }
    read = []
    for encoding, header_line in sorted(ways, key=str):
        try:
            read.append(headers_of(file.parsed, Choices(encoding, header_line=header_line)))
        except BloomwheelError:
            continue
    for is_exact in (True, False):
        for headers in read:
            for header in headers.values():
                signatures = [header.signature] if is_exact else header.narrower_signatures()
                if layout := next((layouts[each] for each in signatures if each in layouts), None):
                    return replace(
                        layout, choices=_still_valid(layout, file, header, list(headers))
                    )
    return None


def _still_valid(
    layout: RememberedLayout, file: File, header: Header, sheets: list[str]
) -> Choices:
    choices, columns = layout.choices, dict(layout.choices.columns)
    if choices.sheet in (*sheets, ALL) and _has_new_sheet(choices, sheets):
        choices = replace(choices, sheet=None)
    if _undated(file.name) != _undated(layout.file_name):
        # Another file's "Value" may be another quantity.
        columns = {key: choice for key, choice in columns.items() if not is_vague(key)}
    elif not choices.sampling:
        # The first release kept such a column under that name.
        for name in filter(is_vague, header.names):
            columns.setdefault(name, ColumnChoice(split_unit(name)[0]))
    choices = _with_cells_found(choices, header)
    return replace(choices, columns=columns, sampling=choices.sampling or Sampling.DAILY)


def _with_cells_found(choices: Choices, header: Header) -> Choices:
    """Move each answer about a cell to where its label now stands. Without one, ask again."""
    now = {
        _undated(text): address for address, text in reversed(labels_of_cells(header.above).items())
    }
    cells, texts = {}, {}
    for address, role in choices.cells.items():
        text = choices.cell_texts.get(address, "")
        # What was set aside is known by its text wherever it stands, so it needs no address.
        where = text if role is ColumnRole.IGNORED else now.get(_undated(text))
        if where:
            cells[where], texts[where] = role, text
    return replace(choices, cells=cells, cell_texts=texts)


def _has_new_sheet(choices: Choices, sheets: list[str]) -> bool:
    seen = choices.sheets_seen
    if choices.sheet == ALL:  # next year's sheet is of the same place
        return bool(seen) and not set(map(_undated, sheets)) <= set(map(_undated, seen))
    if seen:
        return not set(sheets) <= set(seen)
    chosen = choices.sheet or ""
    return any(name > chosen and _undated(name) == _undated(chosen) for name in sheets)


def _undated(name: str) -> str:
    return re.sub(f"{_OF_A_DATE}|_", "", name_of(name))
