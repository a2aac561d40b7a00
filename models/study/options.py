"""What a user can ask of a study."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from models.record import Variable

MIN_TAXA = 5
OFFERED_GROUP = "indicator taxa"
# Data groups that hold no counts of organisms, however many variables they have.
_NOT_TAXA = ("weather", "sonde", "nutrients", "hydrology", "toxins", "satellite", "field")


class StudyKind(StrEnum):
    PREDICTION = "prediction"  # answers two questions: models and measurements
    COMMUNITY = "community"
    GROWTH = "growth"
    SCORING = "scoring"
    MONITORING = "monitoring"  # a prediction study of a site includes this one


class Grouping(StrEnum):
    HIERARCHICAL = "hierarchical"
    GAUSSIAN = "gaussian"
    DIRICHLET = "dirichlet"


GROUPINGS = {
    Grouping.HIERARCHICAL: "Association tree",
    Grouping.GAUSSIAN: "Gaussian mixture",
    Grouping.DIRICHLET: "Community types",
}


@dataclass(frozen=True)
class Options:
    """Each kind of study reads the few that concern it. Empty means the default."""

    outcome: str = ""  # a table's column, or a site's variable
    ignore: tuple[str, ...] = ()
    above_mean: bool = False
    above: float | None = None
    lowest: bool = False  # a low outcome is the good one
    horizon: int = 7
    group: str = ""  # the site's data group that holds taxa
    taxa_in_rows: bool = False
    raw_counts: bool = False  # associations of the counts themselves, not of their logarithms
    earlier: int | None = None  # the prediction study to compare with, or to score with
    # What drives growth at a site.
    temperature: str = ""
    light: str = ""
    phosphorus: str = ""
    # The columns of batch cultures.
    run: str = ""
    time: str = ""
    biomass: str = ""
    substrate: str = ""
    strain: str = ""
    keep: tuple[str, ...] = ()  # columns to use although they would be left out
    positive: str = ""  # the class of interest, of an outcome with two
    file: str = ""  # the name of the file of new rows that is scored


def taxa_groups(variables: Iterable[Variable]) -> list[str]:
    """Return the data groups that could be a community, largest first."""
    sizes = Counter(each.group for each in variables)
    return [
        group
        for group, size in sizes.most_common()
        if size >= MIN_TAXA and group not in (*_NOT_TAXA, OFFERED_GROUP)
    ]
