"""What the data commands print."""

import sys
from collections.abc import Sequence

from models.days import to_date
from models.explain import words
from workflows.importing import Imported


def print_imports(imports: Sequence[Imported]) -> None:
    for done in imports:
        if done.repeated:
            print(f"{done.file}: imported before, so nothing changed")
            continue
        groups = words.listed(sorted({variable.group for variable in done.variables}), 9)
        print(
            f"{done.file}: {words.count(len(done.variables), 'variable')} ({groups}), "
            f"{to_date(done.first_day)} to {to_date(done.last_day)}, "
            f"{words.count(done.new, 'new value')}, {done.corrected:,} corrected"
        )
        for reason in done.left_out:
            print(f"{done.file}: left out {reason}", file=sys.stderr)
