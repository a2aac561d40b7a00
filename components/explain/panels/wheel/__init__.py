"""The wheel: the sources of the forecast in the inner ring, and their trees outward.

Redrawing a sunburst takes hundreds of milliseconds. So its shape is drawn seldom, and
what changes with each what-if or edit is sent as paint, which assets/wheel.js puts on the arcs.
"""

from components.explain.panels.wheel.painting import legend, paint
from components.explain.panels.wheel.sunburst import drawing, key

__all__ = ["drawing", "key", "legend", "paint"]
