"""A sheet's numbers as a person reads them. Downloads keep every digit."""

from dataclasses import dataclass

from models.study.report import INTERVAL, Cell, ResultTable
from models.words import number

_HOPELESS = "below −100%"


@dataclass(frozen=True)
class Readable:
    name: str
    is_numeric: bool
    cells: list[str]


def readable(sheet: ResultTable, most_rows: int) -> list[Readable]:
    """Return one entry for each column, with a spread or an interval joined to its value."""
    rows = sheet.rows[:most_rows]
    columns: list[Readable] = []
    for place, name in enumerate(sheet.columns):
        cells = [row[place] for row in rows]
        if name.endswith("SD") and sheet.shares:
            values = columns[-1]
            for row, spread in enumerate(cells):
                if spread is not None and values.cells[row] != _HOPELESS:
                    values.cells[row] += (
                        f" ±\N{NO-BREAK SPACE}{_text(spread, values.name in sheet.shares, 2)}"
                    )
        elif name.endswith(INTERVAL):
            form = " ({} to" if name.endswith(INTERVAL[0]) else " {})"
            for row, end in enumerate(cells):
                if end is not None:
                    columns[-1].cells[row] += form.format(_text(end, name in sheet.shares, 2))
        else:
            is_numeric = any(isinstance(cell, int | float) for cell in cells)
            decimals = 2 if sheet.shares else None
            texts = [_text(cell, name in sheet.shares, decimals) for cell in cells]
            columns.append(Readable(name, is_numeric, texts))
    return columns


def _text(cell: Cell, is_share: bool, decimals: int | None) -> str:
    if not isinstance(cell, float):
        return "–" if cell is None else str(cell)
    if is_share and cell < -1:
        return _HOPELESS
    if is_share:
        return f"{cell:z.1%}".replace("-", "−")
    if decimals and 0.1 <= abs(cell) < 10:
        return f"{cell:.{decimals}f}".replace("-", "−")
    return number(cell, max(decimals or 3, len(f"{abs(cell):.0f}")))
