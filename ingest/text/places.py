"""Words that say where a sample is from, or that it is not the lake's water at all."""

import re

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
CONTROL_WORD = re.compile(
    r"\b(blanks?|spiked?|quality control|l[fr]b)\b(?! (ok|pass|clean))|fieldblank", re.IGNORECASE
)
REPLICATE_WORD = re.compile(
    r"(?<![a-z])(dup(e|licate)?|rep(licate)?|split|triplicate|fd)s?(?![a-z])", re.IGNORECASE
)
