import pytest

from components.application import create_server


@pytest.fixture
def client(home):
    return create_server(home.settings, single_user=True).test_client()
