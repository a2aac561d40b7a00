import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.values.daily_values import changes, daily_values
from models.daily_values import DAILY, current_values, with_versions
from models.import_choices import Choices
from tests.imports import read_table

# By the hour. A reading at midnight alone would stand for its whole day.
READINGS = st.dictionaries(
    st.integers(1, 24 * 5).filter(lambda hour: hour % 24), st.integers(0, 99), min_size=1
)


@given(READINGS, st.lists(st.integers(0, 40), max_size=4), st.booleans())
def test_a_logger_read_in_pieces_gives_the_days_of_the_whole(readings, boundaries, adds_up):
    whole = pd.Series(readings, name="x").sort_index()
    whole.index = pd.to_datetime(whole.index, unit="h").rename("time")
    history = np.empty(0, DAILY)
    for piece in filter(len, np.split(np.arange(len(whole)), sorted(boundaries))):
        (column,) = read_table(whole.iloc[piece].to_csv().encode(), Choices()).tables[0].columns
        added = changes(current_values(history), daily_values(column, adds_up), adds_up)
        history = with_versions(history, added)
    expected = whole.groupby(whole.index.day - 1).agg(["sum" if adds_up else "mean", "size"])
    assert current_values(history)["sampled"].tolist() == expected.index.tolist()
    assert current_values(history)["value"] == pytest.approx(expected.iloc[:, 0].to_numpy())
    assert current_values(history)["readings"].tolist() == expected["size"].tolist()
