"""Files named on the command line."""

from pathlib import Path

from models.errors import BloomwheelError


def write_new(path: Path, content: bytes) -> None:
    try:
        with path.open("xb") as stream:
            stream.write(content)
    except OSError as error:
        raise BloomwheelError(f"Cannot write {path}: {error.strerror}. Choose another.") from error
