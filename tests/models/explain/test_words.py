import pytest

from models import words


@pytest.mark.parametrize(
    ("value", "text"),
    [(23_456, "23,000"), (4.46, "4.5"), (0.01234, "0.012"), (99.9, "100"), (0, "0"), (-2.0, "−2")],
)
def test_numbers_have_two_significant_digits(value, text):
    assert words.number(value) == text
