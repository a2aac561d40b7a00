"""A home as each release stored it."""

import lzma

from tests.servers import ROOT
from workflows.admin.backups import restore


def restore_first_release(home):
    """tests/store/test_stored_formats.py says what it holds."""
    return _restore(home, "first_release_in_full.backup.xz")


def restore_second_release(home):
    """tests/store/test_second_release.py says what it holds."""
    return _restore(home, "second_release.backup.xz")


def restore_second_release_in_full(home):
    """tests/store/test_second_release_in_full.py says what it holds."""
    return _restore(home, "second_release_in_full.backup.xz")


def restore_second_release_with_profiles(home):
    """The site "dam" has two simulated profiles, with 9.2 RFU at 5 to 7 m."""
    return _restore(home, "second_release_profiles.backup.xz")


def _restore(home, name):
    packed = ROOT / "tests" / "store" / name
    backup = home.settings.home.with_name("release.backup")
    backup.write_bytes(lzma.decompress(packed.read_bytes()))
    restore(home, backup, replace=False)
    return home
