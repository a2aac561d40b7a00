"""first_release.backup holds a simulated site as version 0.1.0 stored it. Never regenerate it."""

from pathlib import Path

import pytest

from components.pages.audit_export import briefing_file
from workflows.admin.accounts import all_users
from workflows.admin.backups import restore
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.forecast.scenarios import saved_scenarios
from workflows.issued.issue import find_issued, open_issued


@pytest.mark.both_backends
def test_a_home_from_the_first_release_opens_whole(empty_home):
    restore(empty_home, Path(__file__).with_name("first_release.backup"), replace=False)
    site = open_site(empty_home, "simulated")
    for each in site, open_issued(empty_home, "simulated", 1):
        forecast = latest_forecast(each)
        assert forecast.outlooks[7].forecast == pytest.approx(3461.9935361)
        assert forecast.unedited.outlooks[7].forecast == pytest.approx(3280.8847746)
        assert forecast.outlooks[14].high80 == pytest.approx(24133.908822)
        assert (len(each.levels), each.log[0].reason) == (3, "An example")
    assert "Sampled again" in briefing_file(*find_issued(empty_home, "simulated", 1))
    assert list(saved_scenarios(empty_home, site)) == ["Higher"]
    assert [user.name for user in all_users(empty_home)] == ["operator"]
