"""Words that say where a sample is from, or that it is not the lake's water at all."""

import re
from collections.abc import Collection

_AFTER_TREATMENT = (
    r"finished(?! (?:sampling|collecting|logging|at|by|the)\b)|fin(?=[-_ ]?\d)|clearwell|eptds"
    r"|point of entry|entry point|post.?treatment|plant tap"
)
PLACE_WORD = re.compile(
    rf"\b(?:{_AFTER_TREATMENT}|raw|treated|untreated|filtered"
    r"|intake|influent|effluent|inlet|outlet|tap|beach|surface|bottom|epi\w*nion|hypo\w*nion"
    r"|upstream|downstream|scum|distribution)\b",
    re.IGNORECASE,
)
FINISHED_WATER = re.compile(
    rf"\b({_AFTER_TREATMENT}|treated water|tap water(?! used)|distribution system)\b"
    r"|^(treated|tap)$",
    re.IGNORECASE,
)
_RAW_WATER = re.compile(r"\b(raw|untreated|intake|influent|source water)\b", re.IGNORECASE)
# In a column's name, as in "Finished water microcystin" or "Turbidity (treated)".
FINISHED_IN_NAME = re.compile(
    r"(?:\b(?:in|of)[ _])?(?<![a-z])(?<!un)(?:finished|treated)(?:[ _]water)?(?![a-z])",
    re.IGNORECASE,
)
RAW_IN_NAME = re.compile(
    r"(?:\b(?:in|of)[ _])?(?<![a-z])(?:raw|untreated)(?:[ _]water)?(?![a-z])", re.IGNORECASE
)
CONTROL_WORD = re.compile(
    r"\b(blanks?|spiked?|quality control|l[fr]b)\b(?! (ok|pass|clean))|fieldblank", re.IGNORECASE
)
REPLICATE_WORD = re.compile(
    r"(?<![a-z])(dup(e|licate)?|rep(licate)?|split|triplicate|fd)s?(?![a-z])", re.IGNORECASE
)


def is_raw_and_finished(labels: Collection[str]) -> bool:
    """Return whether there are two labels, of which one says raw water and the other finished."""
    kinds = {(bool(_RAW_WATER.search(e)), bool(FINISHED_WATER.search(e))) for e in labels}
    return len(labels) == 2 and kinds == {(True, False), (False, True)}
