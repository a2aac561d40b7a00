import numpy as np
import pytest

from ingest.tables.sample_table import MAX_ROWS, read_samples
from models.errors import BloomwheelError


def test_decimal_commas_non_detects_and_missing_values_are_read():
    samples = read_samples(b"jar;dose;aid\nA;1,5;none\n\nB;<0,4;alum\nC;NA;NA\n")
    np.testing.assert_array_equal(samples.numbers(samples.column("DOSE")), [1.5, 0.2, np.nan])
    assert samples.column("aid").cells == ["none", "alum", ""]
    assert (samples.lines, samples.labels) == ([2, 4, 5], ["A", "B", "C"])


@pytest.mark.parametrize(
    ("above", "units", "below"),
    [
        ("Jar test, spring\n\n", "", ""),
        ("Jar test\nDate:,2024-05-01\nOperator:,JS\n", "", ""),
        ("", ",mg/L,%\n", ""),
        ("", "", "jar,dose,removal\nMean,1.5,55\n* measured after settling\n"),
    ],
)
def test_titles_units_and_footers_are_no_samples(above, units, below):
    samples = read_samples(f"{above}jar,dose,removal\n{units}A,1,50\nB,2,60\n{below}".encode())
    assert samples.labels == ["A", "B"]
    np.testing.assert_array_equal(samples.numbers(samples.column("removal")), [50, 60])


def test_a_category_is_one_in_any_case_but_a_smiles_is_not():
    samples = read_samples(b"SMILES,degrades\nC,Yes\nC1CCCCC1,yes\nc1ccccc1,No\n")
    assert samples.column("SMILES").cells == ["C", "C1CCCCC1", "c1ccccc1"]
    assert samples.column("degrades").cells == ["Yes", "Yes", "No"]


def test_names_may_be_numbers():
    samples = read_samples(b"Spectra\nsample,440,680\nA,1,2\nB,3,4\n")
    assert [each.name for each in samples.columns] == ["sample", "440", "680"]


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
