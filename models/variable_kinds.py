"""What a variable's name says about its use."""

import re
from collections.abc import Iterable

from models.record import Variable

# What is usually forecast, best first.
LIKELY_TARGETS = ("cyanobacteria_cells", "phycocyanin", "cyanobacteria", "biovolume", "chloro")
_TOXIN = re.compile("microcystin|cylindrospermopsin|nodularin|toxin", re.IGNORECASE)
_HARMLESS = re.compile("chlorophyll|phyco|phosph|nitr|ammon", re.IGNORECASE)
_PIGMENT = re.compile("phyco|chlorophyll|cyan_index")
_FOLLOWS_BLOOM = re.compile("^cyanobacteria_(cells|bio|ug)|turbidity|oxygen_saturation")
# These two match a variable's name, whose words are joined by underscores.
ODOUR_COMPOUND = r"geosmin|isoborneol|(^|_)2?mib(_|$)"
TOXIN_GENE = r"(^|_)((mcy|sxt|cyr|nda)_?[a-j]?|ana_?[acf])(_|$)"


def likeliest_targets(variables: Iterable[Variable]) -> list[Variable]:
    def rank(variable: Variable) -> tuple[list[bool], int]:
        unlike = [word not in variable.name for word in LIKELY_TARGETS]
        return unlike, 0 if all(unlike) else len(variable.name)

    return sorted(variables, key=rank)


def is_pigment(variable: Variable) -> bool:
    """Return whether it measures a pigment of the bloom, by sonde, satellite or lab."""
    return bool(_PIGMENT.search(variable.name))


def is_bloom_measure(variable: Variable) -> bool:
    """Return whether it says how large the bloom is: a count, a biovolume or a pigment."""
    return is_pigment(variable) or any(word in variable.name for word in LIKELY_TARGETS)


def is_bloom_sign(variable: Variable) -> bool:
    """Return whether it can rise and fall with the bloom itself, as a pigment or turbidity does."""
    return is_pigment(variable) or bool(_FOLLOWS_BLOOM.search(variable.name))


def is_toxin(variable: Variable) -> bool:
    """Return whether it is a toxin: by its name, or as a trace substance in a group of toxins."""
    is_trace = variable.unit.startswith(("µg/", "ng/")) and not _HARMLESS.search(variable.label)
    named = _TOXIN.search(variable.label) or (is_trace and _TOXIN.search(variable.group))
    return bool(named) and not is_early_sign(variable)


def is_early_sign(variable: Variable) -> bool:
    """Return whether it is geosmin, MIB or a toxin gene.

    Each can rise before counts or toxins do.
    """
    is_gene_count = re.search(r"(^|_)(genes?|copies|gc)(_|$)", variable.name)
    if is_gene_count and _TOXIN.search(variable.label):
        return True
    return bool(re.search(f"{ODOUR_COMPOUND}|{TOXIN_GENE}", variable.name))
