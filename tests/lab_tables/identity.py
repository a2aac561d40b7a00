"""Write the columns that say which sample a result belongs to."""

from tests.lab_tables.cells import date, heading

# Raw water first, then the other water.
LABELS = {
    "station": [
        ("Raw Intake", "Finished Water"),
        ("Intake", "North Bay"),
        ("RW-1", "FW-1"),
        ("Summit", "Minnetonka"),
        ("101", "205"),
    ],
    "description": [("Raw water", "Finished water"), ("Lake intake", "Clearwell")],
    "code": [("RW", "FW"), ("IN01", "EP01"), ("A", "B"), ("B", "A")],
    "number": [("1", "2"), ("2", "1"), ("101", "301")],
}
TYPES = {"duplicate": "Field Duplicate", "blank": "Field Blank"}
COMMENTS = ["", "", "", "Received on ice", "Windy", "Light rain", "Calm, sunny", ""]


def identity_columns(habits, samples):
    """Return {heading: a cell for each sample}, and the raw station's label or None."""
    rng, features, separator = habits.rng, habits.features, habits.separator
    columns, station = {}, None

    def add(role, cell):
        columns[heading(habits, role)] = [cell(sample) for sample in samples]

    if separator in LABELS:
        raw, other = rng.choice(LABELS[separator])
        role = separator if separator in ("station", "description") else "point"
        add(role, lambda sample: other if sample.kind == "other" else raw)
        station = raw if separator == "station" else None
        features.add(f"raw:{raw}")
    elif not separator and habits.uses("one_station", 0.3):
        add("station", lambda _: "Raw Intake")

    is_blank_in_id = "field_blank" in features and habits.uses("field_blank:in_id", 0.35)
    needs_id = separator == "sample_id" or features & {"correction", "replicate:unmarked"}
    if needs_id or is_blank_in_id or habits.uses("sample_id", 0.4):
        form = rng.choice(["S{}", "{}", "W-{}"])
        start = rng.randint(1000, 9000)
        named = {"blank": "Field Blank"} if is_blank_in_id else {}
        add("sample_id", lambda sample: named.get(sample.kind, form.format(start + sample.bottle)))
    if "replicate:duplicate" in features or ("field_blank" in features and not is_blank_in_id):
        usual = rng.choice(["Routine", "Regular", "Sample"])
        types = {"blank": TYPES["blank"]} if "replicate:unmarked" in features else TYPES
        add("type", lambda sample: types.get(sample.kind, usual))
    if "replicate:number" in features:
        add("replicate", lambda sample: "2" if sample.kind == "duplicate" else "1")
    if "correction" in features or habits.uses("report_date", 0.12):
        add("reported", lambda sample: date(habits, sample.reported))
    if habits.uses("lab_id", 0.2):
        add("lab_id", lambda sample: f"L{samples[0].taken:%y}-{400 + sample.bottle:04}")
    if habits.uses("comments", 0.2):
        add("comment", lambda sample: COMMENTS[sample.taken.day % len(COMMENTS)])
    return columns, station
