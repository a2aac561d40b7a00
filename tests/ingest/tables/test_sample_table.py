import numpy as np
import pytest

from ingest.tables.sample_table import MAX_ROWS, read_samples
from models.errors import BloomwheelError


def test_decimal_commas_non_detects_and_missing_values_are_read():
    samples = read_samples(b"jar;dose;aid\nA;1,5;none\n\nB;<0,4;alum\nC;NA;NA\n")
    np.testing.assert_array_equal(samples.numbers(samples.column("DOSE")), [1.5, 0.2, np.nan])
    assert samples.column("aid").cells == ["none", "alum", ""]
    assert (samples.lines, samples.labels) == ([2, 4, 5], ["A", "B", "C"])


def test_text_in_a_number_column_is_named_with_its_line():
    samples = read_samples(b"a,b\n1,2\n3,oops\n5,6\n")
    with pytest.raises(BloomwheelError, match='"b" should hold numbers, but line 3 holds "oops"'):
        samples.numbers(samples.column("b"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"a,b\n", "Too few rows"),
        (b"a,a\n1,2\n", 'Two columns are called "a"'),
        (b"PK\x03\x04rest", "workbook"),
        (b"a;b\n1,5;2.5\n", "decimal point or a decimal comma"),
        (b"a,b\n" + b"1,2\n" * (MAX_ROWS + 1), "more than 5,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_table_of_samples_is_refused(content, message):
    with pytest.raises(BloomwheelError, match=message):
        read_samples(content)


def test_a_first_column_without_a_heading_only_numbers_the_rows():
    index, dose = read_samples(b",dose\n7,7\n31,31\n").columns
    assert (index.counts_rows, dose.counts_rows) == (True, False)
