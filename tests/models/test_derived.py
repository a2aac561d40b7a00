import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.daily_values import DAILY, NOT_REPORTED, current_values, replacements
from models.derived import Derived, derived_history
from models.record import Variable

TOTAL = Derived(Variable("derived total", "Total", "µg/L", "toxins"), {"a": 1.0, "b": 0.001})


def history(*entries):
    """Each entry is a day, an import, and a result such as "<0.1"."""
    rows = [
        (day, NOT_REPORTED, float(text.lstrip("<>")), text.rstrip("0123456789."), 1, 0, 0, key, 999)
        for day, key, text in sorted(entries)
    ]
    return np.array(rows, DAILY)


@pytest.mark.parametrize(
    ("a", "b", "total"),
    [
        ("1.5", "250", "1.75"),
        ("<0.1", "<50", "<0.15"),
        ("1.5", "<5000", "1.5"),
        ("0", "<50", "<0.05"),
        (">5", "250", ">5.25"),
        ("1.5", None, ">1.5"),
        ("<0.1", None, None),
    ],
)
def test_non_detects_and_missing_parts_keep_their_meaning(a, b, total):
    parts = {name: (history((1, 1, text)), 0) for name, text in (("a", a), ("b", b)) if text}
    found = [f"{each['qualifier']}{each['value']:g}" for each in derived_history(TOTAL, parts)]
    assert found == ([total] if total else [])


def test_a_total_is_known_with_its_last_part_and_only_a_changed_part_corrects_it():
    parts = {"a": (history((10, 1, "1"), (10, 3, "2")), 0), "b": (history((10, 2, "500")), 4)}
    total = derived_history(TOTAL, parts)
    assert total[["value", "reported"]].tolist() == [(1.0, 10), (1.5, 14), (2.5, 14)]
    assert [each["value"].tolist() for each in replacements(total)] == [[1.5], [2.5]]


entries = st.dictionaries(
    st.tuples(st.integers(-3, 3), st.integers(1, 4)), st.integers(0, 99), min_size=1
)


@given(entries, entries)
def test_a_total_of_taxa_is_the_sum_of_each_days_last_counts(a, b):
    parts = {
        name: (history(*((*key, str(count)) for key, count in each.items())), 0)
        for name, each in (("a", a), ("b", b))
    }
    expected = {}
    for each in a, b:
        for day, count in {day: count for (day, _), count in sorted(each.items())}.items():
            expected[day] = expected.get(day, 0) + count
    counted = Derived(TOTAL.variable, {"a": 1.0, "b": 1.0}, absent_is_zero=True)
    assert (
        dict(current_values(derived_history(counted, parts))[["sampled", "value"]].tolist())
        == expected
    )
