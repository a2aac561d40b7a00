"""The stocked site as the intake of a simulated lake, with a neighbour and a toxin forecast."""

from models.growth.simulation import simulate, simulate_station
from models.import_choices import Choices
from tests.alarms import set_levels
from tests.lakes import LAST_DAY, RESERVOIR, TARGET
from workflows.alerts.levels import LAKE, TypedLevel
from workflows.data.files.file_import import File, import_files
from workflows.places.moves import set_lake
from workflows.training.train import train_site

NAME, TOXIN = "Long Lake", "microcystin_ug_l"


def make_lake(home):
    tables = simulate(RESERVOIR, LAST_DAY)
    for site, times in ("lake", 1), ("north", 3):
        made = simulate_station(
            tables["algae"][TARGET], tables["sonde"]["phycocyanin_rfu"], 1, times
        )
        files = [File(f"{group}.csv", table.to_csv().encode()) for group, table in made.items()]
        import_files(home, site, files, Choices(), lake=NAME)
    set_lake(home, "lake", NAME, is_intake=True)
    levels = [("Far", "1e9", TARGET), ("Advisory", "400", TOXIN)]
    set_levels(home, "lake", [TypedLevel(*each, "", applies_to=LAKE) for each in levels])
    train_site(home, "lake", TOXIN, lambda *_: None, add=True)
    train_site(home, "north", TARGET, lambda *_: None)
