"""What a variable's name says about its use."""

import re
from collections.abc import Iterable

from models.record import Variable

# What is usually forecast, best first.
LIKELY_TARGETS = ("cyanobacteria_cells", "phycocyanin", "cyanobacteria", "biovolume", "chloro")
_TOXIN = re.compile("microcystin|cylindrospermopsin|nodularin|toxin", re.IGNORECASE)


def likeliest_targets(variables: Iterable[Variable]) -> list[Variable]:
    def rank(variable: Variable) -> tuple[list[bool], int]:
        unlike = [word not in variable.name for word in LIKELY_TARGETS]
        return unlike, 0 if all(unlike) else len(variable.name)

    return sorted(variables, key=rank)


def is_toxin(variable: Variable) -> bool:
    return bool(_TOXIN.search(f"{variable.label} {variable.group}"))
