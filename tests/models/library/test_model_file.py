import gzip
import json
import re
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.days import to_date
from models.errors import BloomwheelError
from models.forecast.scale import to_log
from models.forecast.training.train import train
from models.library.donor_pool import DonorPool
from models.library.model_file import MAX_BYTES, read_donor, write_donor
from tests.lakes import LAST_DAY, TARGET
from tests.library import NO_FACTS, between

LENDABLE = ("editions", -1, "horizons", "7")
TREE = (*LENDABLE, "trees", 0)


@pytest.fixture(scope="module")
def text(donor):
    return gzip.decompress(write_donor(donor, with_samples=True))


def altered(text, path, value):
    document = json.loads(text)
    reduce(getitem, path[:-1], document)[path[-1]] = value
    return json.dumps(document).encode()


def borrowing(neighbour, donor):
    young = between(neighbour, LAST_DAY - 60, LAST_DAY)
    donor_source = DonorPool(young, TARGET, NO_FACTS, [donor])
    return train(young, TARGET, LAST_DAY, donor_source=donor_source).meta_ensembles[7]


@pytest.mark.parametrize("with_samples", [False, True])
def test_a_file_lends_exactly_what_its_site_does(donor, neighbour, with_samples):
    content = write_donor(donor, with_samples)
    again = read_donor(content)
    assert write_donor(again, with_samples) == content
    direct, filed = borrowing(neighbour, donor), borrowing(neighbour, again)
    np.testing.assert_array_equal(filed.track.forecast, direct.track.forecast)
    assert (filed.ensembles[0].origin.table is not None) == with_samples


def test_a_file_gives_no_sample_away_unless_asked(donor, record):
    offset = donor.histories[7].offset

    def exposed(with_samples):
        text = gzip.decompress(write_donor(donor, with_samples)).decode()
        numbers = {round(float(n), 6) for n in re.findall(r"\d+\.\d{6,}", text)}
        levels = {round(level, 6) for level in to_log(record[TARGET].value, offset).tolist()}
        days = [day for day in record[TARGET].sampled if str(to_date(day)) in text]
        return len(numbers & levels), len(days), "draws" in text

    levels, days, draws = exposed(False)
    assert (levels, draws) == (0, False)
    assert days <= 2 + 3 * len(donor.snapshots)  # where each edition's training begins and ends
    assert min(exposed(True)[:2]) > 100


@pytest.mark.parametrize(
    ("path", "value", "wanted"),
    [
        ((*TREE, "left", 0), 0, "cycle"),
        ((*TREE, "right", 0), 999, "node that does not exist"),
        ((*TREE, "right", 0), 1, "no parent, or has two"),
        ((*TREE, "left", -1), 2, "a leaf has children"),
        ((*TREE, "input", 0), 50, "input that does not exist"),
        ((*TREE, "input", 0), 0, "not scale-free"),
        ((*TREE, "mean"), [0.1], "differ in length"),
        ((*LENDABLE, "move"), 0.001, "far larger"),
        ((*TREE, "weight"), 0, "greater than 0"),
        ((*TREE, "draws"), [1], "draws do not match"),
        ((*LENDABLE, "season"), [0], "at least 365"),
        ((*LENDABLE, "season"), [0] * 365, "belongs in version 1"),
        (("version",), 1, "belongs in version 1"),
        ((*LENDABLE, "last_day"), "2100-01-01", "before its own date"),
        (("editions", -1, "traits", "months"), [], "at least 12"),
        (("facts", "latitude"), 100, "facts.latitude"),
        (("samples", "7", "peaks"), [], "differ in length"),
        (("samples", "7", "rows", 0, 7), 900, "impossible value"),
        (("samples",), None, "draws do not match"),
        (("surprise",), 1, "not permitted"),
        (("version",), 3, "Upgrade"),
        (("format",), "other", "not a Bloomwheel model file"),
    ],
)
def test_an_inconsistent_file_is_refused_with_its_fault(text, path, value, wanted):
    with pytest.raises(BloomwheelError, match=wanted):
        read_donor(altered(text, path, value))


def test_a_damaged_or_oversized_file_is_refused(text):
    packed = gzip.compress(text)
    for content, wanted in (
        (packed[:-50], "cut short"),
        (packed[:-8] + bytes(4) + packed[-4:], "checksum"),
        (text[:-5], "not complete JSON"),
        (b"", "not complete JSON"),
        (b"[" * 100_000, "not complete JSON"),
        (b"[]", "not a Bloomwheel"),
        (bytes(MAX_BYTES + 1), "too large"),
        (gzip.compress(bytes(2 * MAX_BYTES), 1), "too large"),
    ):
        with pytest.raises(BloomwheelError, match=wanted):
            read_donor(content)


@given(st.data())
def test_any_altered_file_is_refused_or_forecasts_a_number(text, neighbour, data):
    node, path = json.loads(text), ()
    while isinstance(node, dict | list) and node and (not path or data.draw(st.integers(0, 9))):
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else [-1, 0]))
        node, path = node[key], (*path, key)
    value = data.draw(st.sampled_from([None, -1, 0, 3, 1e300, 10**30, "x", [], {}, True]))
    try:
        donor = read_donor(altered(text, path, value))
    except BloomwheelError:
        return
    assert np.isfinite(borrowing(neighbour, donor).track.forecast).all()
