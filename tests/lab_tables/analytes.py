"""Choose what a lab measures, and the names and units it reports them in."""

from dataclasses import dataclass

NAMES = {
    "microcystin": ["Microcystin", "Microcystins", "Total Microcystins", "Microcystins, total"],
    "cylindrospermopsin": ["Cylindrospermopsin", "CYN", "Total Cylindrospermopsin"],
    "phosphorus": ["Total Phosphorus", "Phosphorus, Total", "Total P", "TP"],
    "chlorophyll": ["Chlorophyll a", "Chlorophyll-a", "Chl-a", "Chlorophyll"],
    "cyanobacteria": ["Total Cyanobacteria", "Cyanobacteria", "Cyanobacteria, total"],
}
GENERA = ["Microcystis", "Dolichospermum", "Aphanizomenon", "Planktothrix", "Woronichinia"]
# Each unit is paired with how many of it make one of the stored unit.
MICROGRAMS = [("µg/L", 1), ("ug/L", 1), ("ug/l", 1), ("ppb", 1)]
UNITS = {
    "microcystin": [*MICROGRAMS, ("ng/L", 1000), ("ng/mL", 1)],
    "cylindrospermopsin": [*MICROGRAMS, ("ng/L", 1000)],
    "phosphorus": [("mg/L", 1), ("mg/l", 1), ("µg/L", 1000), ("ug/L", 1000), ("ppb", 1000)],
    "chlorophyll": [*MICROGRAMS, ("mg/m3", 1), ("mg/L", 0.001)],
    "cyanobacteria": [("cells/mL", 1), ("cells/ml", 1), ("cells/L", 1000)],
}
# Reporting limits, top of the range, method and CAS number.
ASSAYS = {
    "microcystin": ([0.1, 0.15, 0.3], 5, "EPA 546", "77238-39-2"),
    "cylindrospermopsin": ([0.04, 0.05, 0.1], 2, "ELISA", "143545-90-8"),
    "phosphorus": ([0.002, 0.005, 0.01], 0.5, "EPA 365.1", "7723-14-0"),
    "chlorophyll": ([0.5, 1, 2], 200, "EPA 445.0", "479-61-8"),
    "cyanobacteria": ([100], 200_000, "SM 10200F", ""),
}


@dataclass(frozen=True)
class Analyte:
    """Describe one thing measured. `limit` and `top` are in the stored unit."""

    quantity: str
    name: str
    unit: str
    factor: float
    limit: float
    top: float
    method: str
    cas: str

    @property
    def is_count(self):
        return self.quantity == "cyanobacteria"

    @property
    def is_genus(self):
        return self.name.split()[0] in GENERA


def choose_analytes(rng):
    """Return the analytes of one to four quantities, with a count perhaps split into genera."""
    analytes = []
    for quantity in rng.sample(list(NAMES), rng.randint(1, 4)):
        names = [rng.choice(NAMES[quantity])]
        if quantity == "cyanobacteria" and rng.random() < 0.5:
            suffix = rng.choice(["", "", " sp.", " spp."])
            names = [genus + suffix for genus in rng.sample(GENERA, rng.randint(2, 4))]
        unit, factor = rng.choice(UNITS[quantity])
        limits, *assay = ASSAYS[quantity]
        limit = rng.choice(limits)
        analytes += [Analyte(quantity, name, unit, factor, limit, *assay) for name in names]
    return analytes
