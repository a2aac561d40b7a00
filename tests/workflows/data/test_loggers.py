"""A logger's record does not depend on how its readings were cut into files."""

from datetime import datetime, timedelta
from itertools import count, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import ConflictError
from tests.imports import DAY, held, take
from workflows.data import import_log
from workflows.data.export import site_csv

HEADER = "Timestamp,Water temp (°C),Chlorophyll (ug/L),Rain (mm)\n"


def readings(number, minutes):
    """Return simulated rows, with a spike in temperature among the first thirty."""
    noise = np.random.default_rng(1).uniform(size=(number, 3)) * [0.1, 9, 1] + [20, 1, 0]
    noise[25, 0] = 35
    start = datetime.fromisoformat(DAY)
    return [
        f"{start + timedelta(minutes=minutes * step):%Y-%m-%d %H:%M},"
        f"{heat:.2f},{green:.1f},{rain:.1f}\n"
        for step, (heat, green, rain) in enumerate(noise)
    ]


def record_of(home, site):
    return sorted(row.split(",")[:6] for row in site_csv(home, site).splitlines())


ROWS = readings(36, minutes=120)
CUTS = st.sets(st.integers(1, len(ROWS) - 1), min_size=1, max_size=5).map(sorted)
PIECES = CUTS.map(lambda cuts: list(pairwise([0, *cuts, len(ROWS)])))
AGAIN = st.lists(st.tuples(st.integers(0, 35), st.integers(1, 14)), max_size=2)
FILES = st.builds(lambda pieces, again: pieces + [(at, at + n) for at, n in again], PIECES, AGAIN)


def test_any_cutting_order_and_repetition_of_files_gives_the_same_record(empty_home):
    take(empty_home, HEADER + "".join(ROWS), site="whole")
    assert float(held(empty_home, "2024-07-17", "whole")["Water temperature"]) < 20.1
    sites = (f"pond {number}" for number in count())

    @settings(max_examples=20)
    @given(FILES.flatmap(st.permutations))
    def check(files):
        site = next(sites)
        for first, last in files:
            take(empty_home, HEADER + "".join(ROWS[first:last]), site=site)
        assert record_of(empty_home, site) == record_of(empty_home, "whole")

    check()


def test_files_of_one_row_make_one_variable_and_an_undo_takes_out_only_its_own(empty_home):
    done = [take(empty_home, HEADER + row) for row in ROWS[:14]]
    import_log.undo_import(empty_home, "pond", done[3].id)
    take(empty_home, HEADER + "".join(ROWS[:3] + ROWS[4:14]), site="whole")
    assert record_of(empty_home, "pond") == record_of(empty_home, "whole")


def test_a_growing_file_is_kept_once_and_each_version_can_be_had_again(empty_home):
    def stored_bytes():
        with empty_home.engine.connect() as db:
            return db.exec_driver_sql(
                "SELECT (SELECT sum(length(zlib_content)) FROM imports)"
                " + (SELECT sum(length(zlib_npy) + length(zlib_logged)) FROM contributions)"
            ).scalar()

    rows = readings(6_003, minutes=15)
    versions = [HEADER + "".join(rows[:end]) for end in (6_000, 6_001, 6_003)]
    done = [take(empty_home, versions[0])]
    at_first = stored_bytes()
    done += [take(empty_home, version) for version in versions[1:]]
    assert stored_bytes() < 1.1 * at_first
    for version, imported in zip(versions, done, strict=True):
        assert import_log.original_of(empty_home, "pond", imported.id).content == version.encode()
    with pytest.raises(ConflictError, match="Undo that one first"):
        import_log.undo_import(empty_home, "pond", done[0].id)
    import_log.undo_import(empty_home, "pond", done[2].id)
    take(empty_home, versions[1], site="whole")
    assert record_of(empty_home, "pond") == record_of(empty_home, "whole")
