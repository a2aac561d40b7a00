"""What the signs, codes and quality words beside a result say about it.

Codes come from closed lists, by source. One that is on no list means nothing until a person says.
"""

import re
import unicodedata
from collections.abc import Mapping
from enum import StrEnum

from models.measures.names import name_of


class Verdict(StrEnum):
    """Strongest first."""

    REJECTED = "reject"
    BELOW = "below"
    ABOVE = "above"
    SUSPECT = "suspect"
    FINE = "keep"


type CodeList = Mapping[str, Verdict]


def _listed(**codes: str) -> dict[str, Verdict]:
    return {code: Verdict(verdict) for verdict, own in codes.items() for code in own.split()}


# What labs agree on. J is an estimate, B was also in the blank, D was diluted, H was held too long.
LAB_CODES = _listed(
    reject="R",
    below="U UJ JU UB BU UH HU UD DU UM K LT DL",
    above="GT",
    keep="J J+ J- B D H JB BJ JD DJ JH HJ BH DB DH DNQ",
)
# The Water Quality Exchange's measure qualifiers, from its domain list. Those that only tell of a
# failed check on the batch make a result suspect.
WQX_CODES = LAB_CODES | _listed(
    reject="A CAN CBC EER EFAI FQC JCW LAC LBF NAI NLBL NLRO NRP NRR NSQ PNQ",
    below="2-5B <2B CUG IDL KK LTGTE RNON",
    above="E EE LL",
    suspect="$ AR BS BSR BT BVER C CSR DE F FDB FDC FDL FEQ FFB FFD FFS FFT FH FIS FL FLA FLC FLD "
    "FLS FMD FMS FPC FPP FPR FRS FSD FSL FSP FUB G HIB I ICA INT IS ISAC ISP KCF KCX LO LOB LQ "
    "M6F MI MSR NRO NRS OA3 OS3 OUT PP Q QC RPO SCA SCF SCP SCX SSR SUS UNC V",
    keep="& AC ALT AP BAC CAJ CBL CDI CLC CON DI DOM DT ESD EST GXB H2 H3 HQ J-1 J-R JCN L LF "
    "MDL NFNS NHS O PQL QCI RC REX RIN RNAF RP RR RV SM T TOC UDQ VS VVRR VVRR2",
)
# A is approved, P provisional, E and e estimated, R revised, and r verified by a rerun. The
# suspect ones are interference, a count out of range, contamination, and what upsets a gauge.
USGS_CODES = _listed(
    below="U",
    suspect="u k V Ice Eqp Ssn Dis Rat Mnt Bkw Dry ICE EQUIP",
    keep="A P E e R r REVISED",
)
# Environment Canada's climate data: accumulated, estimated, missing, a trace, and so on.
CLIMATE_CODES = _listed(suspect="A C F L N Y ^", keep="B D E M S T")

NOT_DETECTED = (
    r"n\.?d\.?|b[dqr]l|blo?q|<\s*(?:[lmr]?dl|l?lo[dqr]|m?rl|p?ql)|not detected|undetected"
    r"|non-? ?detect(?:ed|able)?|n\.n\.|< ?(?:bg|ng|lq|ld)"
    r"|below (?:detection|reporting|quanti\w+)(?: limit)?"
)
_LIMIT = r"([\w-]+ ){0,4}(limit|range|level|[mr]dl|m?rl|lo[dq]|p?ql)"
# Each is the whole of a flag or of one of its parts, in any case. The numbers in <> are those of
# NOAA's reserves, which add their own comments.
_WORDS = {
    Verdict.REJECTED: r"<-[1235]>.*|rej|reject(ed)?|bad( (input|quality))?|invalid|void|fail(ed)?"
    r"|cancell?ed|superseded|withdrawn|error|do not use|comm\w* fail\w*|i/o timeout"
    r"|not reported|unable to measure",
    Verdict.BELOW: rf"<-4>.*|\*?(?:{NOT_DETECTED})|[<≤]=?|less.?than|not present"
    rf"|(analyte )?not detected (at or above|above|at) {_LIMIT}"
    rf"|(present )?(below|less than) {_LIMIT}|(value|r[eé]sulta?t) ?< ?[^\d>]+",
    Verdict.ABOVE: r"[>≥]=?|a[dq]l|greater.?than|over.?range|present above quantification limit"
    r"|(above|exceeds) (the )?(calibration|operating|instrument|method) range"
    r"|(value|r[eé]sulta?t) ?> ?[^\d<]+",
    Verdict.SUSPECT: r"<1>.*|sus|suspect|questionable|uncertain|doubtful",
    Verdict.FINE: r"<[02-5]>.*|=|-+|\*+|†|ok|good|pass(ed)?|valid(ated)?|final|provisional"
    r"|preliminary|historical|verified|unchecked|normal|actual|est|estimated?|n/?a|none|accepted"
    r"|approved|missing|not (reviewed|evaluated)|detect(ed)?|domaine de validité",
}
# A note with one of these may say that its result is not what it seems.
_TELLING_WORDS = re.compile(
    r"\b(invalid|reject|void|do not use|disregard|discard|contaminat|not detected|non-?detect"
    r"|below (the )?(detect|report|quant)(?!.* but )"
    r"|over.?range|exceed\w* (the )?(range|calibr)"
    r"|suspect( (result|value|data|reading)|$)|(qc|qa|control) fail|failed (qc|qa)|recollect)",
    re.IGNORECASE,
)
# For a column of yes and no: by a pattern of its name, the answer that matters and its meaning.
_QUESTIONS = (
    (r"no[nt].?detect|censor|below|less|(^|_)(nd|bdl)(_|$)", True, Verdict.BELOW),
    (r"detect(ed)?(_|$|flag)", False, Verdict.BELOW),
    (r"reject|exclu|invalid|void", True, Verdict.REJECTED),
    (r"reportable|usable|(^|_)(valid|use|include)(_|$)", False, Verdict.REJECTED),
)
_YES = dict.fromkeys(["y", "yes", "true", "1", "x"], True) | dict.fromkeys(
    ["n", "no", "false", "0"], False
)


def verdict_of(flag: str, codes: CodeList = LAB_CODES) -> Verdict | None:
    """Return the strongest meaning of a flag's parts, or None unless every part is understood."""
    text = unicodedata.normalize("NFKC", flag).strip()

    def meaning(part: str) -> Verdict | None:
        worded = (verdict for verdict, own in _WORDS.items() if re.fullmatch(own, part, re.I))
        return codes.get(part) or next(worded, None)

    if whole := meaning(text):
        return whole
    parts = [meaning(part) for part in re.findall(r"[^\s;,:|\[\]'\"()]+", text)]
    if None in parts:
        return None
    return next((verdict for verdict in Verdict if verdict in parts), Verdict.FINE)


def may_qualify(note: str) -> bool:
    """Return whether free text uses a word that would change what a result means."""
    return bool(_TELLING_WORDS.search(note))


def is_legend(note: str) -> bool:
    """Return whether a note only says what a code stands for, as "ND = not detected" does."""
    return bool(re.search(r"(^|[ ;,#])([A-Z]{1,4}|[<>]) ?([=:–-]|means|indicates)", note))


def coded_verdicts(header: str, codes: set[str]) -> dict[str, Verdict]:
    """Return the meanings that only a column's name gives: yes and no, and numbered flags."""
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
    # No flag is raised. As a quality, the same zero can mean bad.
    return {"0": Verdict.FINE} if "0" in codes and re.search("flag|qf", header, re.I) else {}
