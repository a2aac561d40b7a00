"""Write numbers, dates, results and headings as a lab does."""

from tests.lab_tables.habits import DATES, LIMIT_ELSEWHERE

HEADINGS = {
    "date": ["Date", "Sample Date", "Date Sampled", "Collection Date", "Date Collected"],
    "sampled": ["Date Sampled", "Sampling Date", "Date Collected", "Collected"],
    "reported": ["Date Reported", "Report Date"],
    "analysed": ["Date Analyzed", "Analysis Date", "Analysed"],
    "analyte": ["Analyte", "Parameter", "Test", "Constituent", "Determinand"],
    "result": ["Result", "Value", "Result Value", "Final Result"],
    "unit": ["Unit", "Units", "UOM", "Result Units"],
    "code": ["Qualifier", "Flag", "Qual", "Remark Code"],
    "limit": ["RL", "Reporting Limit", "MRL", "Detection Limit", "MDL"],
    "station": ["Site", "Station", "Location"],
    "sample_id": ["Sample ID", "Client Sample ID", "Sample No"],
    "lab_id": ["Lab ID", "Lab Number"],
    "type": ["Sample Type", "QC Type"],
    "replicate": ["Replicate", "Rep"],
    "description": ["Description", "Sample Description", "Water Type"],
    "point": ["Point", "Tap", "Source Code", "SP"],
    "comment": ["Comments", "Notes", "Field_Notes"],
}


def heading(habits, role):
    """Return one of the usual headings for a column's role."""
    return habits.rng.choice(HEADINGS[role])


def number(habits, value):
    """Return a number without exponent or trailing zeros, with the table's decimal mark."""
    text = f"{value:.7f}".rstrip("0").rstrip(".")
    return text.replace(".", ",") if habits.has_semicolons else text


def date(habits, moment):
    """Return a moment in the table's date format."""
    return moment.strftime(DATES[habits.dates])


def label(habits, analyte):
    """Return an analyte's name, with its unit if the lab puts it there."""
    forms = {"brackets": "{} ({})", "mid_name": "{} {} lab"}
    return forms.get(habits.units, "{}").format(analyte.name, analyte.unit)


def limit(habits, analyte, factor=None):
    """Return the reporting limit, by default in the result's unit. Counts have none."""
    return "" if analyte.is_count else number(habits, analyte.limit * (factor or analyte.factor))


def result_cells(habits, result):
    """Return a result's cell, and its code's if codes have a column. None gives empty cells."""
    if result is None:
        return ["", ""] if habits.has_code_column else [""]
    text = number(habits, result.value * result.analyte.factor)
    code = result.code or {"below": habits.non_detect, "above": habits.above}.get(
        result.meaning, ""
    )
    if code:
        habits.features.add(f"code_column:{code}" if habits.has_code_column else f"code:{code}")
    if code in LIMIT_ELSEWHERE:
        text = ""
        habits.features.add("limit_given" if habits.has_limits else "bare_nd")
    if habits.has_code_column:
        return [text, code]
    if code in ("<", ">", "GT"):
        return [f"GT {text}" if code == "GT" else code + text]
    return [f"{text} {code}".strip()]
