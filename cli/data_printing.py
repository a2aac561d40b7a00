"""What the data commands print."""

import sys
from collections.abc import Sequence

from workflows.data.export import Readings, notes_on, readings_csv
from workflows.data.files.file_import import Imported

_CORRECTIONS_LISTED = 20


def print_imports(imports: Sequence[Imported]) -> None:
    for done in imports:
        print(f"{done.file}: {done}")
        for reason in done.left_out:
            print(f"{done.file}: left out {reason}", file=sys.stderr)
        for replaced in done.replaced[:_CORRECTIONS_LISTED]:
            print(f"{done.file}: corrected {replaced}", file=sys.stderr)
        for doubt in done.doubts:
            print(f"{done.file}: to check: {doubt.text}", file=sys.stderr)


def print_readings(file_name: str, readings: Readings) -> None:
    # As UTF-8 whatever the console's code page, which may have no µ or Hangul.
    for part in readings_csv(readings):
        sys.stdout.buffer.write(part.encode(errors="replace"))
    for note in notes_on(readings):
        print(f"{file_name}: {note}", file=sys.stderr)
