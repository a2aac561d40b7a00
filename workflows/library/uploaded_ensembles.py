"""Add a data scientist's own scikit-learn ensembles to a site."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sqlalchemy import Connection

from ingest.formats.detection import grid_of
from models import words
from models.arrays import Floats, Ints
from models.days import FIRST_YEAR, to_date, today
from models.errors import BloomwheelError, ConflictError, NotFoundError
from models.forecast.inputs import SEASON, Input, InputKind
from models.forecast.target import HORIZONS
from models.library.skops_file import read_ensembles
from models.library.uploaded import Fitted, Scale, TrainingTable, adapt
from models.measures.names import name_of
from store import library
from store.database import writing
from store.sites import Site
from workflows.forecast.open_site import ModelAndData, open_site
from workflows.home import Home
from workflows.sites import read_site, write_site
from workflows.typed_values import parse_results
from workflows.writes import require_unchanged

MAX_TABLE_BYTES, MAX_ROWS = 10_000_000, 20_000
MAX_UPLOADS = 24
_DATE, _DAY_OF_YEAR = "date", "day_of_year"
_SUFFIXES = {"_week_mean": InputKind.WEEK_MEAN, "_week_change": InputKind.WEEK_CHANGE}


def add_ensembles(
    home: Home,
    site_name: str,
    name: str,
    skops: bytes,
    table: bytes,
    outcome: str,
    horizon: int,
    scale: str,
    target: str = "",
) -> list[str]:
    """Store every ensemble in the file or none, and return their names."""
    if horizon not in HORIZONS or scale not in list(Scale):
        raise BloomwheelError("Say whether it predicts 7 or 14 days ahead, and a value or a log.")
    site = open_site(home, site_name, target=target)
    model_and_data, target = site.model_and_data, site.model.target.name
    ensembles, cells = read_ensembles(skops, name), _cells_of(table)
    days = _days_in(cells, min(model_and_data.newest_day, today()))
    order, answers = np.argsort(days, kind="stable"), _numbers_in(cells, outcome)
    uploads = []
    for fitted in ensembles:
        features = _features_of(fitted, cells, outcome)
        values = np.column_stack([_numbers_in(cells, feature) for feature in features])
        read = {int(column) for tree in fitted.trees for column in tree.column[tree.splits]}
        inputs = {place: _input_for(model_and_data, features[place]) for place in read}
        rows = TrainingTable(days[order], values[order], answers[order])
        uploads.append(adapt(fitted, inputs, rows, Scale(scale), site.record[target], horizon))

    with writing(home.engine) as db:
        taken = set(library.upload_horizons(db, site.site))
        for fitted, upload in zip(ensembles, uploads, strict=True):
            if fitted.name in taken:
                raise ConflictError(
                    f'This site already has an ensemble "{fitted.name}". Remove it, or rename this.'
                )
            if len(taken) >= MAX_UPLOADS:
                raise BloomwheelError(f"A site keeps {MAX_UPLOADS} uploads at most. Remove some.")
            taken.add(fitted.name)
            library.add_upload(db, site.site, target, upload)
    return [fitted.name for fitted in ensembles]


def described_uploads(home: Home, site_name: str) -> list[str]:
    with read_site(home, site_name) as (db, site):
        return _described(db, site)


def _described(db: Connection, site: Site) -> list[str]:
    return [f"{name} (file {digest})" for name, digest in library.upload_digests(db, site).items()]


def remove_ensemble(
    home: Home, site_name: str, name: str, seen: Sequence[str] | None = None
) -> None:
    """Remove an uploaded ensemble.

    A model that holds it keeps it. The next training goes without it.
    """
    with write_site(home, site_name) as (db, site):
        require_unchanged(seen, _described(db, site))
        if not library.remove_upload(db, site, name):
            raise NotFoundError(f'{site_name} has no uploaded ensemble "{name:.100}".')


def _cells_of(table: bytes) -> pd.DataFrame:
    """Return text cells, with the columns named as variables are."""
    if len(table) > MAX_TABLE_BYTES or table.count(b"\n") > MAX_ROWS + 1:
        raise BloomwheelError(
            f"The training table may have {MAX_ROWS:,} rows and {MAX_TABLE_BYTES // 10**6} MB."
        )
    try:
        grid = grid_of(table, None)
    except BloomwheelError as error:
        raise BloomwheelError(f"The training table cannot be read. {error}") from error
    cells = grid.iloc[1:].set_axis([name_of(header) for header in grid.iloc[0]], axis=1)
    cells = cells.loc[:, cells.columns != ""]
    if cells.empty or cells.columns.has_duplicates:
        raise BloomwheelError("The training table needs one line of distinct names, then its rows.")
    return cells


def _column(cells: pd.DataFrame, header: str) -> pd.Series[str]:
    if name_of(header) not in cells:
        raise BloomwheelError(
            f'The training table has no column "{header:.100}". It has '
            f"{words.listed(list(cells.columns), 12)}."
        )
    return cells[name_of(header)]


def _days_in(cells: pd.DataFrame, newest: int) -> Ints:
    column = _column(cells, _DATE)
    dates = pd.to_datetime(column.str[:10], format="%Y-%m-%d", errors="coerce")
    _require_all(column, (dates.dt.year >= FIRST_YEAR).to_numpy(), "a date like 2024-07-31")
    days = dates.to_numpy("M8[D]").astype(np.int64)
    if days.max() > newest:
        raise BloomwheelError(
            f"The training table runs to {to_date(days.max())}, and this site's data end on "
            f"{to_date(newest)}. Import the newer data first."
        )
    return days


def _numbers_in(cells: pd.DataFrame, header: str) -> Floats:
    column = _column(cells, header)
    values = parse_results(column).value
    _require_all(column, ~np.isnan(values), "a number")
    return values


def _require_all(column: pd.Series[str], is_good: np.ndarray, wanted: str) -> None:
    if not is_good.all():
        line = column.index[int(is_good.argmin())]
        raise BloomwheelError(
            f'Line {line} of the training table has "{column[line]:.30}" for {column.name}, '
            f"where it needs {wanted}."
        )


def _features_of(fitted: Fitted, cells: pd.DataFrame, outcome: str) -> tuple[str, ...]:
    others = tuple(name for name in cells.columns if name not in (_DATE, name_of(outcome)))
    if fitted.features is None and len(others) != fitted.feature_count:
        raise BloomwheelError(
            f'"{fitted.name}" was fitted on {fitted.feature_count} unnamed features, and the table '
            f"has {len(others)} beside the date and the outcome. Give just those, in order."
        )
    return fitted.features or others


def _input_for(model_and_data: ModelAndData, feature: str) -> Input:
    name, target = name_of(feature), model_and_data.model.target.name
    if name in model_and_data.record:
        return Input(name, InputKind.LOG_VALUE if name == target else InputKind.LATEST)
    if name == _DAY_OF_YEAR:
        return Input(SEASON.name, InputKind.DAY_OF_YEAR)
    for suffix, kind in _SUFFIXES.items():
        variable = name.removesuffix(suffix)
        if variable in model_and_data.record and variable != target:
            return Input(variable, kind)
    raise BloomwheelError(
        f'The ensemble reads "{feature:.100}", which this site does not measure, so it could not '
        "forecast here. Import that column into the site, or rename the feature."
    )
