"""What each column is for, where its name did not tell but its cells do."""

import re
from collections.abc import Callable
from dataclasses import replace

from ingest.tables.body import Body
from ingest.tables.layouts import meaning_of
from ingest.tables.roles import date_parts
from ingest.tables.taxa import is_taxon
from ingest.text.cells import distinct
from ingest.text.flags import Verdict, coded_verdicts, may_qualify, verdict_of
from ingest.text.numbers import is_number
from ingest.text.places import CONTROL_WORD
from models.errors import BloomwheelError
from models.import_choices import ColumnRole, question
from models.measures.names import name_of
from models.measures.quantities import is_known_quantity, is_vague
from models.measures.units import is_unit, split_unit

FREE_TEXT = r"note|comment|observ|bemerk"
ABOUT_THE_LAKE = (
    r"water_quality|index|weather|(^|_)conditions?$|odou?r|smell|clarity|scum|_by$"
    r"|advisory|bloom|season|colou?r|domin"
)
_FLAG_NAME = (
    r"(^|_)(flags?|qual(ifiers?)?|quality|qartod|qc|remarks?|rmk)(_|$)"
    r"|(remark|qual|dqi)_cd$|\d_cd$|qf$|qual_?code$"
)
_LIMIT_NAME = r"(^|_)(mdl|lod|loq|m?rl|pql|(detection|reporting)_limit)(_|$)"
_OF_SOMETHING_ELSE = r"method|project|param|analyte|cas|lab_code|agency|country|state|sample|site"
_A_PERSON = r"(^|_)(initials|analyst|operator|technician|by)$"
_MOST_CLASSES = 60
_ONLY_WHEN_LONG = (
    ColumnRole.VARIABLE,
    ColumnRole.VALUE,
    ColumnRole.FRACTION,
    ColumnRole.BASIS,
    ColumnRole.STATISTIC,
    ColumnRole.DIVISION,
    ColumnRole.FACTOR,
)


def with_roles_from_contents(body: Body) -> Body:
    body = replace(body, roles=list(body.roles))
    for place in _unexplained(body):
        if role := _role_shown_by(body, place):
            body.roles[place] = role
    for place in body.places(ColumnRole.SAMPLE_TYPE):  # "QC" may hold Pass and Fail
        if not body.is_chosen(place) and any(map(_rejects, labels_in(body, place)[:_MOST_CLASSES])):
            body.roles[place] = ColumnRole.QUALIFIER
    _settle_shape(body)
    return body


def labels_in(body: Body, place: int) -> list[str]:
    """Return the different texts of a column, or none if it holds numbers."""
    cells = body.cells[place]
    if cells.dtype.kind != "O":
        return []
    first = [text for text in distinct(cells.iloc[:200])[1] if text]
    # "ND" is a flag as well as a result.
    if any(is_number(text) and re.search(r"\d", text) for text in first):
        return []
    return [text for text in distinct(cells)[1] if text]


def _rejects(label: str) -> bool:
    return len(label) > 1 and verdict_of(label) is Verdict.REJECTED


def _unexplained(body: Body) -> list[int]:
    parts = date_parts(body.header.names).values()
    places = body.places(ColumnRole.MEASUREMENT)
    return [place for place in places if place not in parts and not body.is_chosen(place)]


def _role_shown_by(body: Body, place: int) -> ColumnRole | None:
    name, labels = name_of(body.header.names[place]), labels_in(body, place)
    if re.search(_A_PERSON, name):  # whose initials may be "ND"
        return ColumnRole.IGNORED
    if re.search(_LIMIT_NAME, name) and not labels:
        return ColumnRole.LIMIT
    if _holds_flags(body, place, labels):
        return ColumnRole.QUALIFIER
    if re.search(r"media(name)?$", name):
        return ColumnRole.SAMPLE_TYPE
    if not labels or re.search(FREE_TEXT, name):
        return None

    def most(fits: Callable[[str], object]) -> bool:
        return 2 * sum(bool(fits(label)) for label in labels[:500]) > len(labels[:500])

    if any(CONTROL_WORD.search(text) and len(text.split()) <= 4 for text in labels):
        return ColumnRole.SAMPLE_TYPE
    chosen = (body.choices.station or "").casefold()
    if chosen in map(str.casefold, labels) and not body.places(ColumnRole.STATION):
        return ColumnRole.STATION
    is_named_unit = "unit" in name and any(map(is_unit, labels[:500]))
    if is_named_unit or (most(is_unit) and most(lambda text: "/" in text and len(text) > 3)):
        return None if body.is_long and body.places(ColumnRole.UNIT) else ColumnRole.UNIT
    named = body.places(ColumnRole.VARIABLE) or body.places(ColumnRole.TAXON)
    if named or "domin" in name or _measures_by_name(body):
        return None
    if most(is_taxon):
        return ColumnRole.TAXON
    return ColumnRole.VARIABLE if most(is_known_quantity) else None


def _holds_flags(body: Body, place: int, labels: list[str]) -> bool:
    header, cells = body.header.names[place], body.cells[place]
    name = name_of(header)
    if is_unit(body.unit_at(place) or "?"):
        return bool(re.search("(^|_)flags?(_|$)", name)) and bool(labels)
    if re.search(ABOUT_THE_LAKE, name):
        return False
    if re.search(FREE_TEXT, name):
        return any(may_qualify(label) or label in ("<", ">", "ND") for label in labels)
    if re.search(_FLAG_NAME, name):
        return cells.nunique() <= _MOST_CLASSES
    if coded_verdicts(header, set(distinct(cells.iloc[:200])[1]) - {""}):
        return True
    verdicts = {
        label: verdict_of(label, body.header.layout.codes) for label in labels[:_MOST_CLASSES]
    }
    telling = [label for label, own in verdicts.items() if own and own != Verdict.FINE]
    if len(labels) > _MOST_CLASSES:
        return False
    if not telling:
        is_status = re.search("status|valid|review|(^|_)code$", name) and body.is_long
        is_sparse_or_fine = "" in distinct(cells)[1] or Verdict.FINE in verdicts.values()
        is_coded = is_status and is_sparse_or_fine and not re.search(_OF_SOMETHING_ELSE, name)
        is_telling = any(map(may_qualify, labels)) and not is_known_quantity(header)
        return bool(labels) and bool(is_coded or is_telling)
    # A column of results may hold nothing but "ND".
    if not body.places(ColumnRole.VALUE) and any(map(is_number, labels)):
        return False
    if meaning_of(body.header.layout, body.header.preamble, header)[0] != split_unit(header)[0]:
        return False  # the layout says what it holds
    if any(len(label) > 2 or not label.isalpha() for label in telling):
        return not is_known_quantity(header) or not telling[0].isalpha()
    # "R" or "U" among other letters may as well be a basin, or someone's initials.
    is_sparse = {"", "="} & set(distinct(cells)[1]) or re.search("letter|status", name)
    return bool(is_sparse) and None not in verdicts.values()


def _measures_by_name(body: Body) -> bool:
    """Return whether a column names what each row measures.

    Then a column of taxa is a remark, such as the one that dominated.
    """
    names = (body.header.names[place] for place in body.places(ColumnRole.MEASUREMENT))
    return not body.places(ColumnRole.VALUE) and any(map(is_known_quantity, names))


def _settle_shape(body: Body) -> None:
    """Decide whether a table is long or wide.

    A table is long if one column says what was measured and another holds the results.
    """
    names, roles = body.header.names, body.roles
    variables, counted = body.places(ColumnRole.VARIABLE), body.places(ColumnRole.TAXON)
    if variables and not counted and not body.places(ColumnRole.VALUE):
        _find_results(body, variables[0])
    if variables and body.places(ColumnRole.VALUE):
        return
    spared = (ColumnRole.DIVISION, ColumnRole.FACTOR) if counted else ()
    for place, role in enumerate(roles):
        if role not in _ONLY_WHEN_LONG or role in spared:
            continue
        if not body.is_chosen(place):
            roles[place] = ColumnRole.MEASUREMENT
        elif not counted:
            raise BloomwheelError(
                f'The role "{role}" of "{names[place]}" has no effect, since no column says what '
                'was measured. Give one the role "variable".'
            )


def _find_results(body: Body, variable: int) -> None:
    names = body.header.names
    numeric = [
        place
        for place in _unexplained(body)
        if names[place] and any(map(is_number, distinct(body.cells[place].iloc[:200])[1]))
    ]
    labels = labels_in(body, variable)
    if not body.is_chosen(variable) and not any(map(is_known_quantity, labels[:500])):
        return
    likely = numeric if len(numeric) == 1 else [p for p in numeric if is_vague(names[p])]
    if len(likely) == 1:
        body.roles[likely[0]] = ColumnRole.VALUE
    elif numeric:
        text = f'The column "{names[variable]}" says what was measured. Which holds the results?'
        answers = {f"{names[place]}={ColumnRole.VALUE}": names[place] for place in numeric}
        body.questions.append(question(text, "role", answers, names[variable]))
        body.roles[(likely or numeric)[0]] = ColumnRole.VALUE
