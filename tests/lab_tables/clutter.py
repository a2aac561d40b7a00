"""Add what labs put in and around a table that changes no result."""

TITLES = ["Tamarack Analytical Laboratories", "Source water monitoring", "Client: Heron Falls WTP"]
FOOTERS = ["End of report", "Results relate only to the samples tested.", "Page 1 of 1"]
CONSTANTS = [("Matrix", "Water"), ("Project", "HAB monitoring"), ("Lab", "Tamarack")]


def spare_columns(habits, count):
    """Return {heading: cells} for columns of `count` rows that hold nothing of use."""
    rng, columns = habits.rng, {}
    if habits.uses("analyst", 0.2):
        columns["Analyst"] = rng.choices(["KM", "T. Okafor", "JLS"], k=count)
    if habits.uses("constant_column", 0.25):
        name, cell = rng.choice(CONSTANTS)
        columns[name] = [cell] * count
    if habits.uses("empty_column", 0.15):
        columns[rng.choice(["Batch", "Reviewed By", "Dilution"])] = [""] * count
    return columns


def cluttered_rows(habits, header, rows):
    """Return header and data rows, perhaps numbered, pasted twice or broken by a blank line."""
    rng = habits.rng
    if habits.uses("row_numbers", 0.12):
        names = [rng.choice(["#", "Row", "No."]), *[""] * (len(header) - 1)]
        header = [[name, *row] for name, row in zip(names, header, strict=True)]
        rows = [[str(place), *row] for place, row in enumerate(rows, 1)]
    if habits.uses("pasted_twice", 0.1):
        rows = rows + rows[: rng.randint(1, 4)]
    if len(rows) > 1 and habits.uses("blank_line", 0.12):
        place = rng.randrange(1, len(rows))
        rows = [*rows[:place], [], *rows[place:]]
    return header + rows


def framed(habits, analytes, rows):
    """Return the rows between any title lines and footer."""
    above = []
    if habits.uses("title", 0.3):
        above = [[title] for title in habits.rng.sample(TITLES, habits.rng.randint(1, 2))]
    if habits.units == "title":
        units = {"Cell counts" if a.is_genus else a.name: a.unit for a in analytes}
        if len(set(units.values())) == 1:
            above.append([f"All results in {analytes[0].unit}"])
        else:
            above += [[f"{name} in {unit}"] for name, unit in units.items()]
    if above and habits.rng.random() < 0.6:
        above.append([])
    below = [[], [habits.rng.choice(FOOTERS)]] if habits.uses("footer", 0.2) else []
    return above + rows + below
