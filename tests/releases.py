"""A home as the first release stored it."""

import lzma

from tests.servers import ROOT
from workflows.admin.backups import restore


def restore_first_release(home):
    """tests/store/test_stored_formats.py says what it holds."""
    packed = ROOT / "tests" / "store" / "first_release_in_full.backup.xz"
    backup = home.settings.home.with_name("first_release.backup")
    backup.write_bytes(lzma.decompress(packed.read_bytes()))
    restore(home, backup, replace=False)
    return home
