"""The model file: a donor as gzipped JSON. docs/library.md describes every field."""

import gzip
import zlib
from datetime import date
from typing import Annotated, Literal, Self

import numpy as np
import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from models.days import to_date, to_day
from models.errors import BloomwheelError
from models.forecast.inputs import COLUMN, OWN, InputKind
from models.forecast.starting_points import SeasonalLine
from models.forecast.trees import NONE, Tree
from models.library.checks import MAX_NAME, check_tree
from models.library.donor import (
    LEAST_CHANGE,
    TREE_COLUMNS,
    Donor,
    DonorModel,
    DonorSamples,
    DonorSnapshot,
)
from models.library.profile import FACTS_JSON, TRAITS_JSON, Facts, Traits
from models.record import Variable

FORMAT, VERSION = "bloomwheel-model", 2
SUFFIX = ".bloomwheel.json.gz"
MAX_BYTES = 20_000_000  # packed or unpacked
MAX_SNAPSHOTS, MAX_TREES, MAX_NODES, MAX_DAYS = 60, 20, 31, 40_000
_GZIP = b"\x1f\x8b"

LogValue = Annotated[float, Field(ge=-40, le=40)]
Index = Annotated[int, Field(ge=NONE, le=10**6)]
Text = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Day = Annotated[date, Field(ge=date(1850, 1, 1), le=date(2200, 1, 1))]
Horizon = Literal["7", "14"]
_Slope = Annotated[float, Field(ge=-10, le=10)]
_Row = Annotated[list[float], Field(min_length=len(OWN), max_length=len(OWN))]


class _Part(BaseModel):
    """The names of its fields are the file's keys, and so never change."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Tree(_Part):
    input: Annotated[list[Index], Field(max_length=MAX_NODES)]
    threshold: list[Annotated[float, Field(ge=-40, le=366)]]
    left: list[Index]
    right: list[Index]
    mean: list[LogValue]
    weight: Annotated[float, Field(gt=0, le=1e3)]
    draws: list[Annotated[int, Field(ge=0, le=MAX_DAYS)]] = []

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        tree = self.read()
        check_tree(tree, len(OWN))
        if not np.isin(tree.column[tree.splits], TREE_COLUMNS).all():
            raise ValueError("a tree splits on an input that is not scale-free")
        return self

    def read(self) -> Tree:
        column, left, right, draws = (
            np.array(part, np.int64) for part in (self.input, self.left, self.right, self.draws)
        )
        threshold, mean = np.array(self.threshold), np.array(self.mean)
        return Tree(column, threshold, left, right, mean, draws, self.weight)


class _DonorModel(_Part):
    move: Annotated[float, Field(ge=LEAST_CHANGE, le=10)]
    # The seasonal line of version 1.
    history: Annotated[list[_Slope], Field(min_length=4, max_length=4)] | None = None
    season: Annotated[list[LogValue], Field(min_length=365, max_length=365)] | None = None
    trees: Annotated[list[_Tree], Field(min_length=1, max_length=MAX_TREES)]
    first_day: Day
    last_day: Day
    days: Annotated[int, Field(ge=1, le=MAX_DAYS)]

    @model_validator(mode="after")
    def _steps_fit_the_move(self) -> Self:
        steps = [*(self.season or []), *(mean for tree in self.trees for mean in tree.mean)]
        if max(map(abs, steps)) > 100 * self.move:
            raise ValueError("its steps are far larger than its usual move")
        return self

    def read(self) -> DonorModel:
        line = None
        if self.history and self.season:
            # The line's first term is the log value itself, which is not scale-free.
            line = SeasonalLine(np.array([0.0, *self.history]), np.array([0.0, *self.season]))
        trees = tuple(tree.read() for tree in self.trees)
        first_day, last_day = to_day(self.first_day), to_day(self.last_day)
        return DonorModel(trees, self.move, first_day, last_day, self.days, line)


class _Snapshot(_Part):
    before: Day
    traits: Traits
    horizons: Annotated[dict[Horizon, _DonorModel], Field(min_length=1)]

    @model_validator(mode="after")
    def _knows_only_its_past(self) -> Self:
        if not all(
            each.first_day <= each.last_day < self.before for each in self.horizons.values()
        ):
            raise ValueError("an edition's training days are not all before its own date")
        return self


class _Samples(_Part):
    days: Annotated[list[Day], Field(min_length=1, max_length=MAX_DAYS)]
    rows: list[_Row]
    peaks: list[LogValue]
    offset: Annotated[float, Field(gt=0, le=1e30)] = 1.0

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if not len(self.days) == len(self.rows) == len(self.peaks):
            raise ValueError("the samples' lists differ in length")
        history = self.read()
        season = history.rows[:, COLUMN[InputKind.DAY_OF_YEAR]]
        log_values = np.delete(history.rows, COLUMN[InputKind.DAY_OF_YEAR], axis=1)
        if (np.diff(history.days) <= 0).any():
            raise ValueError("the samples' days are not in order")
        if season.min() < 1 or season.max() > 365 or np.abs(log_values).max() > 40:
            raise ValueError("a sample holds an impossible value")
        return self

    def read(self) -> DonorSamples:
        days = np.array([to_day(day) for day in self.days])
        return DonorSamples(days, np.array(self.rows), np.array(self.peaks), self.offset)


class _Target(_Part):
    name: Text
    label: Text
    unit: Text


class _File(_Part):
    format: str
    version: int
    name: Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
    simulated: bool
    target: _Target
    facts: Facts
    editions: Annotated[list[_Snapshot], Field(min_length=1, max_length=MAX_SNAPSHOTS)]
    samples: dict[Horizon, _Samples] | None

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        dates = [snapshot.before for snapshot in self.editions]
        if dates != sorted(set(dates)):
            raise ValueError("the editions are not in order of date")
        for snapshot in self.editions:
            for horizon, donor_model in snapshot.horizons.items():
                if any(
                    bool(part) != (self.version == 1)
                    for part in (donor_model.history, donor_model.season)
                ):
                    raise ValueError("a seasonal line belongs in version 1, and only there")
                samples = (self.samples or {}).get(horizon)
                if {len(tree.draws) for tree in donor_model.trees} != {
                    len(samples.days) if samples else 0
                }:
                    raise ValueError("a tree's draws do not match the samples")
        return self


def write_donor(donor: Donor, with_samples: bool) -> bytes:
    """Return a donor's model file.

    Without samples, the file holds no row, no error and no draw: only what was fitted.
    """
    histories = {h: each for h, each in donor.histories.items() if with_samples and len(each.days)}
    samples = {
        str(horizon): {
            "days": [to_date(day) for day in history.days],
            "rows": history.rows.tolist(),
            "peaks": history.outcome.tolist(),
            "offset": history.offset,
        }
        for horizon, history in histories.items()
    }
    snapshots = [
        {
            "before": to_date(snapshot.cutoff),
            "traits": TRAITS_JSON.to_plain(snapshot.traits),
            "horizons": {
                str(h): _written(each, h in histories) for h, each in snapshot.models.items()
            },
        }
        for snapshot in donor.snapshots[-MAX_SNAPSHOTS:]
    ]
    document = {
        "format": FORMAT,
        "version": VERSION,
        "name": donor.name[:MAX_NAME],
        "simulated": donor.simulated,
        "target": {
            "name": donor.target.name[:200],
            "label": donor.target.label[:200],
            "unit": donor.target.unit[:200],
        },
        "facts": FACTS_JSON.to_plain(donor.facts),
        "editions": snapshots,
        "samples": samples or None,
    }
    if len(text := orjson.dumps(document)) > MAX_BYTES:
        raise BloomwheelError("This record is too long for one model file. Leave the samples out.")
    return gzip.compress(text, mtime=0)


def read_donor(content: bytes) -> Donor:
    """Read a model file, whose JSON may be gzipped or plain."""
    try:
        document = orjson.loads(_unpacked(content))
    except orjson.JSONDecodeError as error:
        raise _damaged("it is not complete JSON") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise BloomwheelError(
            "This is not a Bloomwheel model file. Export one from a site's Setup, under Borrowing."
        )
    if document.get("version") not in (1, VERSION):
        raise BloomwheelError(
            f"This model file has format version {document.get('version')!r:.20}, and this "
            f"Bloomwheel reads up to {VERSION}. Upgrade Bloomwheel, or ask for a new export."
        )
    try:
        file = _File.model_validate(document)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        where = ".".join(map(str, fault["loc"])) or "the top"
        why = fault["msg"].removeprefix("Value error, ")
        raise _damaged(f"{why[:1].lower()}{why[1:]} (at {where:.120})") from error
    snapshots = tuple(
        DonorSnapshot(
            to_day(e.before), e.traits, {int(h): one.read() for h, one in e.horizons.items()}
        )
        for e in file.editions
    )
    samples = {int(horizon): each.read() for horizon, each in (file.samples or {}).items()}
    target = Variable(file.target.name, file.target.label, file.target.unit, group="")
    return Donor(file.name, file.simulated, target, file.facts, snapshots, samples)


def _written(donor_model: DonorModel, with_draws: bool) -> dict[str, object]:
    trees = [
        {
            "input": tree.column.tolist(),
            "threshold": tree.threshold.tolist(),
            "left": tree.left.tolist(),
            "right": tree.right.tolist(),
            "mean": tree.mean.tolist(),
            "weight": tree.weight,
            **({"draws": tree.draws.tolist()} if with_draws else {}),
        }
        for tree in donor_model.trees
    ]
    return {
        "move": donor_model.change,
        "trees": trees,
        "first_day": to_date(donor_model.first_day),
        "last_day": to_date(donor_model.last_day),
        "days": donor_model.days,
    }


def _unpacked(content: bytes) -> bytes:
    if content.startswith(_GZIP) and len(content) <= MAX_BYTES:
        stream = zlib.decompressobj(wbits=31)
        try:
            content = stream.decompress(content, MAX_BYTES + 1)
        except zlib.error as error:
            raise _damaged("its contents do not match their checksum") from error
        if not stream.eof and len(content) <= MAX_BYTES:
            raise _damaged("it is cut short")
    if len(content) > MAX_BYTES:
        raise BloomwheelError(
            f"This file is too large: a model file holds at most {MAX_BYTES // 10**6} MB."
        )
    return content


def _damaged(why: str) -> BloomwheelError:
    return BloomwheelError(f"This model file is damaged: {why}. Ask its owner to export it again.")
