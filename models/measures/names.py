"""The names that headers and labels are known by."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(20_000)
def name_of(header: str) -> str:
    """Return a header's name: the same for "Water Temp (°C)" and "water_temp_c".

    Vowel marks and "<20" are kept.
    """
    text = re.sub(r"[<≤]=? ?(?=[.\d])", " under ", _folded(header))
    text = re.sub(r"[>≥]=? ?(?=[.\d])", " over ", text)
    kept = (c if c.isalnum() or unicodedata.category(c) in ("Mn", "Mc") else " " for c in text)
    return "_".join("".join(kept).split())


def bare_name_of(header: str) -> str:
    """Return a header's letters and digits only.

    Remembered layouts, and the first release's names, rest on this.
    """
    return "_".join(re.findall(r"[^\W_]+", _folded(header)))


def _folded(header: str) -> str:
    return unicodedata.normalize("NFKC", header).casefold().replace("μ", "u").replace("%", " pct ")
