"""HTML tables and web services' JSON replies to sheets."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from lxml import etree

from ingest.formats.sheets import MAX_COLUMNS, Sheet, require_size, sheet_of
from models.errors import BloomwheelError

MAX_DOCUMENT_BYTES = 50_000_000


def html_sheets(text: str) -> list[Sheet]:
    _require_short(text)
    page = etree.fromstring(text.encode(), etree.HTMLParser(encoding="utf-8"))
    tables = [] if page is None else page.iter("table")
    return [sheet_of(f"Table {n}", list(_html_rows(table))) for n, table in enumerate(tables, 1)]


def _html_rows(table: Any) -> Iterator[list[str]]:
    hanging: dict[int, tuple[str, int]] = {}  # by column: a cell that spans rows, and its last row
    for number, row in enumerate(table.xpath("tr | */tr")):
        cells: list[str] = []
        for cell in row.xpath("td | th"):
            while hanging.get(len(cells), ("", -1))[1] >= number:
                cells.append(hanging[len(cells)][0])
            text = "".join(cell.itertext())
            hanging[len(cells)] = text, number + _span(cell, "rowspan") - 1
            cells += [text, *[""] * (min(_span(cell, "colspan"), MAX_COLUMNS) - 1)]
            require_size(number, len(cells))
        yield cells


def _span(cell: Any, name: str) -> int:
    written = cell.get(name, "")[:6]
    return max(int(written), 1) if written.isdecimal() else 1


def json_sheets(text: str) -> list[Sheet]:
    _require_short(text)
    try:
        return list(_json_tables("", json.loads(text, parse_int=float)))
    except (ValueError, RecursionError) as error:
        raise BloomwheelError("It is broken JSON. Download it again.") from error


def _json_tables(name: str, node: object) -> Iterator[Sheet]:
    """Yield the tables in a JSON document.

    A table is a list of records, GeoJSON features, or lists of values beside one of times.
    """
    if isinstance(node, list) and node and all(isinstance(each, dict) for each in node):
        records = [
            each["properties"] if isinstance(each.get("properties"), dict) else each
            for each in node
        ]
        keys = list({key: None for record in records for key in record})
        require_size(len(records), len(keys))
        yield sheet_of(name, [keys, *([_scalar(each.get(k)) for k in keys] for each in records)])
    if not isinstance(node, dict):
        return
    for key, child in node.items():
        if isinstance(child, dict) and isinstance(child.get("time"), list):
            stated = node.get(f"{key}_units")
            units = stated if isinstance(stated, dict) else {}
            series = {each: values for each, values in child.items() if isinstance(values, list)}
            headers = [f"{each} ({units[each]})" if units.get(each) else each for each in series]
            rows = (list(map(_scalar, row)) for row in zip_longest(*series.values()))
            yield sheet_of(key, [headers, *rows])
        elif key != "links":
            yield from _json_tables(name if key == "features" else key, child)


def _scalar(value: object) -> object:
    if isinstance(value, float):
        return value
    return "" if value is None else str(value)


def _require_short(text: str) -> None:
    if len(text) > MAX_DOCUMENT_BYTES:
        raise BloomwheelError(
            f"HTML and JSON files may be up to {MAX_DOCUMENT_BYTES // 10**6} MB. Export it as CSV."
        )
