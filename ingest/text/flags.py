"""What the signs, codes and quality words beside a result say about it."""

import re
import unicodedata
from enum import StrEnum

from ingest.text.cells import name_of


class Verdict(StrEnum):
    """Strongest first."""

    REJECTED = "reject"
    BELOW = "below"
    ABOVE = "above"
    SUSPECT = "suspect"
    FINE = "keep"


NOT_DETECTED = (
    r"n\.?d\.?|b[dqr]l|blo?q|<\s*(?:[lmr]?dl|l?lo[dqr]|m?rl|p?ql)|not detected|undetected"
    r"|non-? ?detect(?:ed|able)?|n\.n\.|< ?(?:bg|ng|lq|ld)"
    r"|below (?:detection|reporting|quanti\w+)(?: limit)?"
)
_LIMIT = r"(\w+ ){0,3}(quant|detect|report|operat|range|calibrat|limit)"
# Each is looked for in the whole of a flag. The numbers in <> are those of NOAA's reserves.
_PHRASES = {
    Verdict.REJECTED: r"^<-[1235]>|^(bad|invalid|reject)|do not use|^comm\w* fail|^i/o timeout",
    Verdict.BELOW: rf"^<-4>|^\W*(?:{NOT_DETECTED})$|(below|less than) {_LIMIT}|^less.?than$"
    r"|^[<≤](?!-?\d>)|^[^>]*\s< ?[^\d\s]",
    Verdict.ABOVE: rf"(above|greater than|exceeds) {_LIMIT}|^greater.?than$|over.?range"
    r"|^[>≥]|^[^<]*\s> ?[^\d\s][^<]*$",
    Verdict.SUSPECT: r"^<1>|^(suspect|questionable|uncertain|doubtful)",
    Verdict.FINE: r"^<[02-5]>|^(good|not (reviewed|evaluated)|detected|estimated)",
}
# Such as J for an estimate, or H for a sample that was held too long.
_HARMLESS = "[a-fh-jmnpqstvy]"
# Each is a whole code, of several that may be joined.
_CODES = {
    Verdict.REJECTED: "r|rej|rejected|bad|invalid|void|fail|failed|error",
    Verdict.BELOW: "u[bhjm]?|[bj]u|nd|bdl|bql|brl|dl|k|lt|lessthan",
    Verdict.ABOVE: "gt|aql|adl|greaterthan",
    Verdict.SUSPECT: "sus|suspect",
    Verdict.FINE: rf"{_HARMLESS}{{1,3}}\d?|j[-+]|=|-+|\*+|ok|pass(ed)?|valid(ated)?"
    r"|final|provisional|preliminary|historical|verified|unchecked|normal|actual|est|dnq|na|none"
    r"|accepted|approved|missing|†",
}
# For a column of yes and no: by a pattern of its name, the answer that matters and its meaning.
_QUESTIONS = (
    (r"no[nt].?detect|censor|below|less|(^|_)(nd|bdl)(_|$)", True, Verdict.BELOW),
    (r"detect(ed)?(_|$|flag)", False, Verdict.BELOW),
    (r"reject|exclu|invalid|void", True, Verdict.REJECTED),
    (r"reportable|usable|(^|_)valid(_|$)", False, Verdict.REJECTED),
)
_YES = dict.fromkeys(["y", "yes", "true", "1"], True) | dict.fromkeys(
    ["n", "no", "false", "0"], False
)


def verdict_of(flag: str) -> Verdict | None:
    """None for a flag that is not understood."""
    text = unicodedata.normalize("NFKC", flag).casefold().strip()
    codes = re.findall(r"[^\s;,:|\[\]'\"()]+", text.replace("n/a", "na"))
    meanings = [
        next((verdict for verdict, own in _CODES.items() if re.fullmatch(own, code)), None)
        for code in codes
    ]
    # In a sentence, "r" or "u" is no code.
    if None in meanings and re.search(r"\w \w", text):
        meanings = [None]
    found = {verdict for verdict, phrase in _PHRASES.items() if re.search(phrase, text)}
    found |= {each for each in meanings if each and (each != Verdict.FINE or None not in meanings)}
    return next(
        (verdict for verdict in Verdict if verdict in found), None if codes else Verdict.FINE
    )


def coded_verdicts(header: str, codes: set[str]) -> dict[str, Verdict]:
    """Flags that mean nothing without their column: yes and no, and QARTOD's and OPC's numbers."""
    if codes and all(code.casefold() in _YES for code in codes):
        for pattern, answer, verdict in _QUESTIONS:
            if re.search(pattern, name_of(header)):
                return {c: verdict if _YES[c.casefold()] == answer else Verdict.FINE for c in codes}
    if re.search("qartod|qc", header, re.I) and "1" in codes and codes <= set("12349"):
        worse = {"3": Verdict.SUSPECT, "4": Verdict.REJECTED, "9": Verdict.REJECTED}
        return {code: worse.get(code, Verdict.FINE) for code in codes}
    is_quality = re.search("qual|status|opc", header, re.I)
    if (
        is_quality
        and "192" in codes
        and all(code.isdecimal() and int(code) < 256 for code in codes)
    ):
        by_top_bits = (Verdict.REJECTED, Verdict.SUSPECT, Verdict.SUSPECT, Verdict.FINE)
        return {code: by_top_bits[int(code) >> 6] for code in codes}
    return {}
