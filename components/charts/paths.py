"""SVG paths through positions that are already worked out."""

import numpy as np

from models.arrays import Floats, Ints
from models.record import STALE_AFTER_DAYS


def line_path(days: Ints, xs: Floats, ys: Floats) -> str:
    """Return a path through points. No line is drawn across a break in sampling."""
    follows_gap = np.diff(days, prepend=-np.inf) > STALE_AFTER_DAYS
    steps = zip(follows_gap, points(xs, ys), strict=True)
    return "".join(("M" if is_first else "L") + point for is_first, point in steps)


def dots_path(xs: Floats, ys: Floats) -> str:
    """Return lines of no length, which round ends make into dots."""
    return "".join(f"M{point}h0" for point in points(xs, ys))


def band_path(xs: Floats, ys: Floats) -> str:
    """Return the outline of a band. `ys` is [2, xs]: its two edges, with NaN where it has none."""
    present = np.flatnonzero(~np.isnan(ys[0]))
    runs = np.split(present, np.flatnonzero(np.diff(present) > 1) + 1)
    outlines = (points(xs[run], ys[0, run]) + points(xs[run], ys[1, run])[::-1] for run in runs)
    return "".join(f"M{'L'.join(each)}Z" for each in outlines if each)


def points(xs: Floats, ys: Floats) -> list[str]:
    return [f"{x} {y}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
