"""Arrange samples as rows of cells. Each layout takes habits, analytes, samples and identity."""

from datetime import timedelta

from tests.lab_tables.analytes import UNITS
from tests.lab_tables.cells import date, heading, label, limit, number, result_cells
from tests.lab_tables.clutter import cluttered_rows, spare_columns


def result_of(sample, analyte):
    """Return a sample's result for an analyte, or None."""
    return next((result for result in sample.results if result.analyte is analyte), None)


def transposed(columns):
    """Return the rows that equally long columns make."""
    return [list(row) for row in zip(*columns, strict=True)]


def heading_case(habits):
    """Return a function that recases a heading."""
    if habits.uses("upper_case", 0.15):
        return lambda name: name.upper().replace(" ", "_")
    return str.lower if habits.uses("lower_case", 0.1) else str


def listed_rows(habits, columns):
    """Return a header and rows from {heading: cells}, perhaps recased and reordered."""
    names = list(columns)
    if habits.uses("column_order", 0.3):
        habits.rng.shuffle(names)
    return [list(map(heading_case(habits), names)), *transposed(columns[name] for name in names)]


def result_columns(habits, samples, has_analysis_dates):
    """Return {heading: cells} with a row for each result."""
    results = [result for sample in samples for result in sample.results]
    analytes = [result.analyte for result in results]
    columns = {heading(habits, "analyte"): [label(habits, analyte) for analyte in analytes]}
    cells = transposed(result_cells(habits, result) for result in results)
    columns |= zip([heading(habits, "result"), heading(habits, "code")], cells, strict=False)
    if habits.units == "column":
        columns[heading(habits, "unit")] = [analyte.unit for analyte in analytes]
    if habits.has_limits:
        name = heading(habits, "limit")
        columns[name] = [limit(habits, analyte) for analyte in analytes]
        if habits.units == "column" and habits.uses("limit_unit", 0.35):
            units = {a: habits.rng.choice(UNITS[a.quantity]) for a in dict.fromkeys(analytes)}
            columns[name] = [limit(habits, a, units[a][1]) for a in analytes]
            columns[f"{name} Units"] = ["" if a.is_count else units[a][0] for a in analytes]
    if habits.uses("method", 0.25):
        columns["Method"] = [analyte.method for analyte in analytes]
    if habits.uses("cas_number", 0.12):
        columns["CAS Number"] = [analyte.cas for analyte in analytes]
    if has_analysis_dates:
        columns[heading(habits, "analysed")] = [
            date(habits, sample.reported - timedelta(1 + len(result.analyte.quantity) % 3))
            for sample in samples
            for result in sample.results
        ]
    return columns | spare_columns(habits, len(results))


def long_rows(habits, analytes, samples, identity):
    """Return a table with a row for each result."""
    is_sparse = habits.uses("date_on_first_row", 0.15)
    places = [(row, n) for row, sample in enumerate(samples) for n in range(len(sample.results))]
    dates = ["" if is_sparse and n else date(habits, samples[row].taken) for row, n in places]
    columns = {name: [cells[row] for row, _ in places] for name, cells in identity.items()}
    columns[heading(habits, "date")] = dates
    columns |= result_columns(habits, samples, habits.uses("analysis_date", 0.2))
    header, *rows = listed_rows(habits, columns)
    return cluttered_rows(habits, [header], rows)


def certificate_rows(habits, analytes, samples, identity):
    """Return a block for each sample, dated above a table that holds only analysis dates."""
    header, *results = listed_rows(habits, result_columns(habits, samples, True))
    sampled, rows = heading(habits, "sampled"), []
    is_one_cell, has_received = habits.uses("label_in_cell", 0.25), habits.uses("received", 0.6)
    for place, sample in enumerate(samples):
        facts = [(name, cells[place]) for name, cells in identity.items() if cells[place]]
        facts.append((sampled, date(habits, sample.taken)))
        if has_received:
            facts.append(("Date Received", date(habits, sample.taken + timedelta(1))))
        rows += [["Certificate of Analysis"]]
        rows += [[f"{name}: {cell}"] if is_one_cell else [f"{name}:", cell] for name, cell in facts]
        rows += [[], header, *results[: len(sample.results)], []]
        results = results[len(sample.results) :]
    return rows[:-1]


def wide_rows(habits, analytes, samples, identity):
    """Return a table with a column for each analyte, under one or two rows of headings."""
    rng, recase = habits.rng, heading_case(habits)
    waters = [("", samples)]
    if habits.separator == "heading":
        names = rng.choice([("Raw water", "Finished water"), ("Intake", "Treated")])
        habits.features.add(f"raw:{names[0]}")
        kinds = zip(names, ["raw", "other"], strict=True)
        waters = [(name, [s for s in samples if s.kind == kind]) for name, kind in kinds]
        waters = [(name, sorted(water, key=lambda s: s.taken)) for name, water in waters]
        samples = waters[0][1]
        rng.shuffle(waters)
    leading = {heading(habits, "date"): [date(habits, s.taken) for s in samples]} | identity
    # A column is its upper heading, heading, unit, limit, cells and maximum.
    columns = [["", recase(name), "", "", *cells, ""] for name, cells in leading.items()]
    columns[0][3], columns[0][-1] = heading(habits, "limit"), rng.choice(["Maximum", "Max"])
    if habits.uses("column_order", 0.3):
        rng.shuffle(columns)
    code, result = heading(habits, "code"), heading(habits, "result")
    for water, bottles in waters:
        for analyte in analytes:
            results = [result_of(sample, analyte) for sample in bottles]
            values, *codes = transposed(result_cells(habits, r) for r in results)
            detected = [r.value * analyte.factor for r in results if r and r.meaning == "fine"]
            most = number(habits, max(detected)) if detected else ""
            names = [water if analyte is analytes[0] else "", label(habits, analyte)]
            code_name = f"{analyte.name} {code}"
            if habits.layout == "two_row" and not water:
                names, code_name = [label(habits, analyte), result], code
            columns.append([*names, analyte.unit, limit(habits, analyte), *values, most])
            columns += [["", code_name, "", "", *cells, ""] for cells in codes]
    spare = spare_columns(habits, len(samples))
    if habits.layout == "wide":
        columns += [["", recase(name), "", "", *cells, ""] for name, cells in spare.items()]
    else:
        columns[:0] = [["", recase(name), "", "", *cells, ""] for name, cells in spare.items()]
    upper, names, units, limits, *rows, summary = transposed(columns)
    has_limits = habits.has_limits and not all(analyte.is_count for analyte in analytes)
    header = [upper] * (habits.layout == "two_row") + [names] + [units] * (habits.units == "row")
    if has_limits:
        habits.features.add("limit_row")
        header.append(limits)
    rows = cluttered_rows(habits, header, rows)
    if habits.uses("summary_row", 0.18):
        rows.append([""] * (len(rows[0]) - len(summary)) + summary)
    return rows


def across_rows(habits, analytes, samples, identity):
    """Return a table with a row for each analyte and the dates across its columns."""
    columns = [[heading(habits, "analyte"), *(label(habits, analyte) for analyte in analytes)]]
    if habits.units == "column":
        columns.append([heading(habits, "unit"), *(analyte.unit for analyte in analytes)])
    if habits.has_limits:
        columns.append([heading(habits, "limit"), *(limit(habits, a) for a in analytes)])
    if habits.uses("method", 0.25):
        columns.append(["Method", *(analyte.method for analyte in analytes)])
    padding = [""] * (len(columns) - 1)
    for sample in samples:
        cells = [result_cells(habits, result)[0] for result in sample.results]
        columns.append([date(habits, sample.taken), *cells])
    header, *rows = transposed(columns)
    facts = [[name, *padding, *cells] for name, cells in identity.items()]
    return cluttered_rows(habits, [header, *facts], rows)


ARRANGE = {
    "long": long_rows,
    "wide": wide_rows,
    "two_row": wide_rows,
    "across": across_rows,
    "certificate": certificate_rows,
    "blocks": certificate_rows,
}
