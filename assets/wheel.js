// Paints the drawn sunburst, which is many times faster than having plotly draw it again.
// It relies on plotly's own markup (g.slice, path.surface, __data__), which a browser test pins.
(function () {
  // The state bits of components/explain/panels/wheel/painting.py, lowest first. Each is a class in explain.css.
  const STATES = ["on-path", "selected", "decides", "changed", "pruned", "lit", "ensemble", "new"];

  function isDark(hex) {
    const [red, green, blue] = [0, 2, 4].map((at) => parseInt(hex.slice(at, at + 2), 16));
    return 0.3 * red + 0.59 * green + 0.11 * blue < 125;
  }

  function paintWheel(paint) {
    for (const slice of document.querySelectorAll("#wheel g.slice")) {
      const { i: place, id } = slice.__data__.data.data;
      const state = paint.state[place];
      if (state === undefined) continue;
      const hex = paint.fill.slice(6 * place, 6 * place + 6);
      const marks = STATES.filter((_, bit) => state & (1 << bit)).join(" ") + (isDark(hex) ? " dark" : "");
      if (slice.dataset.arc !== id) slice.dataset.arc = id;
      if (slice.dataset.state !== marks) slice.dataset.state = marks;
      if (slice.style.getPropertyValue("--arc") !== `#${hex}`) slice.style.setProperty("--arc", `#${hex}`);
    }
  }

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.bloomwheel = { ...window.dash_clientside.bloomwheel, paintWheel };
})();
