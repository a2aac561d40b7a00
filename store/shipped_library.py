"""The model files that come with Bloomwheel, and the public records that they were fitted on."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from models.library.donor import Donor
from models.library.model_file import SUFFIX, read_donor
from models.library.profile import Facts

FOLDER = Path(__file__).with_name("shipped_models")


@dataclass(frozen=True)
class PublicRecord:
    name: str
    file: str  # in a folder of records, with a `date` column
    target: str
    credit: str
    facts: Facts

    @property
    def model_file(self) -> Path:
        return FOLDER / (self.name.lower().replace(" ", "-") + SUFFIX)


def public_records() -> list[PublicRecord]:
    return TypeAdapter(list[PublicRecord]).validate_json((FOLDER / "sources.json").read_bytes())


@cache
def shipped_donors() -> dict[str, tuple[Donor, str]]:
    """Return each shipped model with its credit, by name."""
    return {
        record.name: (read_donor(record.model_file.read_bytes()), record.credit)
        for record in public_records()
    }
