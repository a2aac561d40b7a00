"""Words that say where a sample is from, or that it is not the lake's water at all."""

import re

PLACE_WORD = re.compile(
    r"\b(raw|finished|treated|untreated|filtered|intake|influent|effluent|inlet|outlet|tap|beach"
    r"|surface|bottom|epi\w*nion|hypo\w*nion|upstream|downstream|scum|distribution)\b",
    re.IGNORECASE,
)
FINISHED_WATER = re.compile(
    r"\b(finished|treated water|tap water|entry point|distribution system)\b|^(treated|tap)$",
    re.IGNORECASE,
)
CONTROL_WORD = re.compile(r"\b(blanks?|spiked?|quality control)\b|fieldblank", re.IGNORECASE)
REPLICATE_WORD = re.compile(
    r"(?<![a-z])(dup(e|licate)?|rep(licate)?|split|triplicate|fd)s?(?![a-z])", re.IGNORECASE
)
