import pytest

from tests.lakes import simulated_record
from tests.library import NEIGHBOUR, donor_of


@pytest.fixture(scope="session")
def donor(record):
    return donor_of(record)


@pytest.fixture(scope="session")
def neighbour():
    return simulated_record(NEIGHBOUR)
