"""Taxon counts, summed in each sample to genus and to division."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np
import pandas as pd

from ingest.readings import DOUBTED, Column, LeftOut, Rows, Taxon
from ingest.text.cells import code_of
from models.daily_values import NONE_SEEN
from models.import_choices import SCORES, ColumnRole, Question, question
from models.measures.names import name_of
from models.measures.units import stored_unit, symbol_of
from models.record import Variable

CYANOBACTERIA = "Cyanobacteria"
TAXON_FORM = r"(^|_)(size|stage|form|morph\w*|habit)(_|$)"  # in the name of a column
_CYANOBACTERIA = r"cyano(bacteri|phy|prokaryot)\w*|blue_?greens?(_algae)?|myxophyceae|bga"
_OTHER_DIVISION = r"\w+(phyta|phyceae|phytes?|zoa)|diatoms?|greens?(_algae)?|dinoflagellates?"
_GENERA = frozenset(
    """anabaena anabaenopsis anagnostidinema anathece aphanizomenon aphanocapsa aphanothece
    arthrospira calothrix chamaesiphon chroococcus chrysosporum coelomoron coelosphaerium
    cuspidothrix cyanobium cyanocatena cyanodictyon cyanogranis cyanothece cylindrospermopsis
    cylindrospermum dactylococcopsis dolichospermum eucapsis geitlerinema glaucospira gloeocapsa
    gloeothece gloeotrichia gomphosphaeria hapalosiphon jaaginema kamptonema komvophoron
    lemmermanniella leptolyngbya limnococcus limnoraphis limnospira limnothrix lyngbya
    merismopedia microcoleus microcystis microseira nodularia nostoc oscillatoria pannus
    phormidium planktolyngbya planktothrix planktothricoides plectonema pseudanabaena radiocystis
    raphidiopsis rhabdoderma rhabdogloea rivularia romeria schizothrix scytonema snowella
    sphaerospermopsis spirulina synechococcus synechocystis tolypothrix trichodesmium trichormus
    tychonema umezakia woronichinia anacystis agmenellum chroococcales nostocales
    oscillatoriales synechococcales""".split()  # noqa: SIM905
)
_HEDGES = {"cf", "aff", "unidentified", "unknown", "unid", "other", "small", "large", "total"}
# The name of an amount in the water, and not of a share or of one cell's size.
_AMOUNT = r"^(?!.*(relative|pct|mean|avg|average|unit|cell|individual)).*(biovol|biomass)"
_COUNT_UNITS = ("cells/mL", "cells/L", "units/mL", "µm³/mL", "mm³/L")


def genus_of(name: str) -> str:
    return next(
        (
            word
            for word in re.findall(r"[^\W_]+(?:-[^\W_]+)?", name.casefold())
            if word not in _HEDGES
        ),
        "unidentified",
    )


def is_count_of_genus(variable: Variable) -> bool:
    """Return whether it is the cells or the biovolume of one kind of cyanobacteria."""
    return is_per_volume(variable.unit) and genus_of(variable.label) in _GENERA


def division_named(text: str) -> str:
    name = re.sub("^total_|_total$", "", name_of(text))
    if re.fullmatch(_CYANOBACTERIA, name):
        return CYANOBACTERIA
    return text if re.fullmatch(_OTHER_DIVISION, name) else ""


def is_taxon(text: str) -> bool:
    return genus_of(text) in _GENERA or bool(re.search(r"\bspp?\b", text))


def taxon_named_by(header: str, words: str) -> Taxon | None:
    """Return the cyanobacterium that a column is named after. One in lower case is already tidy."""
    if not header[:1].isupper() or genus_of(words) not in _GENERA:
        return None
    if re.search(r"16s|gene|mcy|copies|toxin|pct", name_of(header)):
        return None
    return Taxon(words, "", next(iter(re.findall("biovolume|biomass", words.lower())), ""))


def is_per_volume(unit: str) -> bool:
    return bool(re.search(r"(/|per ) ?\d* ?([mµμuc]?l|lit\w+|[cm]?m[³3])\b", symbol_of(unit), re.I))


def unit_question(header: str, units: Sequence[str]) -> Question:
    text = f'It does not say what unit "{header}" is in.'
    return question(text, "unit", {f"{header}={unit}": unit for unit in units}, header)


def sum_taxa(
    columns: Sequence[Column], counts: str | None, questions: list[Question]
) -> tuple[list[Column], list[LeftOut]]:
    """Return the columns with taxa replaced by their sums.

    `counts` is the unit where none is stated. A sum keeps a row for each of its taxa, so that one
    of them can be corrected later. What has to be asked is added to `questions`.
    """
    if counts == SCORES:
        return [
            replace(c, meaning=c.taxon.name, group="taxa") if c.taxon else c for c in columns
        ], []
    plain = [column for column in columns if not column.taxon]
    by_measure: dict[tuple[str, str], list[Column]] = defaultdict(list)
    for column in columns:
        if column.taxon:
            by_measure[column.taxon.measure, symbol_of(column.unit)].append(column)
    per_volume = {key: each for key, each in by_measure.items() if is_per_volume(key[1])}
    if by_measure and not per_volume:
        if not counts:
            answers = {**{unit: unit for unit in _COUNT_UNITS}, SCORES: "Scores, never added up"}
            text = "It does not say what unit its taxa are counted in."
            questions.append(question(text, "counts", answers))
            counts = _COUNT_UNITS[0]
        plain_numbers = [key for key in by_measure if not key[1]] or list(by_measure)
        likely = [key for key in plain_numbers if re.search("dens|cell|conc", key[0].lower())]
        first, *others = likely or plain_numbers
        if others:
            roles = {f"{name}={ColumnRole.VALUE}": name for name, _ in [first, *others]}
            questions.append(question("Which column holds the counts?", "role", roles))
        per_volume = {(first[0], symbol_of(counts)): by_measure.pop(first)}
    for measure, unit in by_measure:
        if not unit and re.search(_AMOUNT, name_of(measure)):
            questions.append(unit_question(measure, ("µm³/mL", "mm³/L", "µg/L", "mg/L")))
    left_out = [
        LeftOut(f'"{measure}", which is not an amount per volume of water')
        for measure, unit in by_measure
        if (measure, unit) not in per_volume
    ]
    totals = {
        symbol_of(each.unit) for each in plain if division_named(each.meaning) == CYANOBACTERIA
    }
    done = set()
    for measure, unit in sorted(per_volume, key=lambda key: stored_unit(key[1]) != key[1]):
        taxa = per_volume[measure, unit]
        # Labs give the same counts side by side, per litre and per millilitre.
        same = stored_unit(unit), np.concatenate([taxon.rows.line for taxon in taxa]).tobytes()
        if same in done:
            left_out.append(LeftOut(f'"{measure}" in {unit}, which another column also gives'))
            continue
        done.add(same)
        # Where the lab gives its own total, that one stands.
        plain += _sums(taxa, measure, unit, own_total=bool(totals & {unit, ""}))
    return plain, left_out


def _sums(taxa: list[Column], measure: str, unit: str, own_total: bool) -> list[Column]:
    """Add up taxa by genus and in all.

    A genus that is missing from a counted sample was not seen in it, and so counts as zero.
    """
    rows = Rows(*(np.concatenate([getattr(c.rows, f.name) for c in taxa]) for f in fields(Rows)))
    value = np.concatenate([taxon.value for taxon in taxa])
    qualifier = np.concatenate([taxon.qualifier for taxon in taxa])
    owner = np.repeat(np.arange(len(taxa)), [len(taxon.value) for taxon in taxa])
    names = [code_of(taxon.taxon.name) for taxon in taxa if taxon.taxon]
    rows = replace(rows, part=np.array(names, np.int64)[owner])
    # With a count that cannot be read, a sum is only known to be above the rest.
    unread = np.isnan(value) & (qualifier == DOUBTED)
    value, qualifier = np.where(unread, 0, value), np.where(unread, ">", qualifier)
    read = np.flatnonzero(~np.isnan(value))
    read = read[np.argsort(rows.time[read], kind="stable")]
    rows, value, qualifier, owner = rows.take(read), value[read], qualifier[read], owner[read]
    where = {"t": rows.time, "s": rows.station, "d": np.nan_to_num(rows.depth), "b": rows.sample}
    sample = pd.DataFrame(where).groupby(list(where)).ngroup().to_numpy()
    firsts = np.unique(sample, return_index=True)[1]
    rows = replace(
        rows, reported=pd.Series(rows.reported).groupby(sample).transform("max").to_numpy("M8[s]")
    )
    kind = ""
    if "³" in unit:
        kind = " biovolume"
    elif "g/" in unit:
        kind = " biomass"

    def total(name: str, members: list[int], group: str) -> Column:
        these = np.isin(owner, members)
        lacking = firsts[~np.isin(sample[firsts], sample[these])]
        at = np.union1d(np.flatnonzero(these), lacking)
        seen = these[at]
        own = replace(rows.take(at), part=np.where(seen, rows.part[at], NONE_SEEN))
        amount, marks = np.where(seen, value[at], 0), np.where(seen, qualifier[at], "")
        header = f"{name}, sum of {measure}" if measure else f"{name}, sum"
        return Column(header, name + kind, unit, own, amount, marks, group=group)

    genera: dict[str, list[int]] = defaultdict(list)
    divisions: dict[str, list[int]] = defaultdict(list, {CYANOBACTERIA: []})
    subtotals: dict[str, list[int]] = defaultdict(list)
    for place, taxon in enumerate(taxon.taxon for taxon in taxa if taxon.taxon):
        genus, name_words = genus_of(taxon.name), name_of(taxon.name).split("_")
        if named := division_named(taxon.name):
            subtotals[named].append(place)
        elif not {"total", "sum"} & set(name_words):
            genera[genus.capitalize()].append(place)
            is_cyano = genus in _GENERA or division_named(genus) == CYANOBACTERIA
            if is_cyano:
                divisions[CYANOBACTERIA].append(place)
            elif division := division_named(taxon.division) or taxon.division:
                divisions[division].append(place)
    # A row named after a whole division is its total, and would count every cell twice.
    divisions |= subtotals
    if own_total:
        del divisions[CYANOBACTERIA]
    return [total(name, members, "algae") for name, members in divisions.items()] + [
        total(name, members, "taxa") for name, members in sorted(genera.items())
    ]
