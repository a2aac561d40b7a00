"""Studies as text or JSON."""

import json
import sys
from textwrap import fill

from models.days import local_day, to_date
from models.study.options import StudyKind
from models.study.readable import readable
from models.study.report import QUESTIONS, ResultTable
from workflows.home import Home
from workflows.study.stored import Study, open_study, source_of
from workflows.study.tables import SampleTable

_ROWS, _COLUMNS = 12, 11
_WIDTH = 100


def print_study(home: Home, number: int, as_json: bool) -> None:
    study, report = open_study(home, number)
    source = source_of(home, study, report)
    for note in source.changes + report.notes:
        print(note, file=sys.stderr)
    if as_json:
        about = {"study": study.number, "of": source.name, "about": report.about}
        tested = {"changes": source.changes, "beats_chance": report.findings}
        print(json.dumps(about | tested | report.figures))
        return
    print(fill(f"Study {study.number}, of {source.name}: {report.about}", _WIDTH))
    asked = None
    for answer in report.answers:
        if answer.question != asked and study.kind is not StudyKind.SCORING:
            asked = answer.question
            print(f"\n== {QUESTIONS[asked]}")
        print(f"\n{answer.title} [{answer.key}]\n{fill(answer.sentence, _WIDTH)}")
        if answer.sheet.rows and len(answer.sheet.columns) <= _COLUMNS:
            _print_sheet(answer.sheet)
    print(f"\nFor all of an answer's numbers: bloomwheel studies {study.number} --csv ANSWER")


def print_csv(sheet: ResultTable) -> None:
    from workflows.data.csv_files import csv_text

    print(csv_text(sheet.columns, sheet.rows).replace("\r\n", "\n"), end="")


def print_studies(studies: list[Study], tables: list[SampleTable], as_json: bool) -> None:
    names = {table.id: table.name for table in tables}
    listed = [
        {
            "study": study.number,
            "day": str(to_date(local_day(study.started_at))),
            "of": study.site or names.get(study.table_id or 0),
            "kind": study.kind,
            "about": study.about,
        }
        for study in reversed(studies)
    ]
    if as_json:
        print(json.dumps(listed))
        return
    for each in listed:
        print("{study:>4}  {day}  {of}, {kind}: {about}".format_map(each))
    if not studies:
        print("There are no studies yet. Start one with: bloomwheel study", file=sys.stderr)


def _print_sheet(sheet: ResultTable) -> None:
    columns = [[column.name, *column.cells] for column in readable(sheet, _ROWS)]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        print("  " + "  ".join(map(str.ljust, row, widths, strict=False)).rstrip())
    if len(sheet.rows) > _ROWS:
        print(f"  and {len(sheet.rows) - _ROWS:,} more")
