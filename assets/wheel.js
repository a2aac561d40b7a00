// Paints the drawn sunburst, which is many times faster than having plotly draw it again.
// It relies on plotly's own markup (g.slice, path.surface, __data__, _fullData), which a browser test pins.
(function () {
  // The state bits of components/explain/panels/wheel/painting.py, lowest first. Each is a class in explain.css.
  const STATES = ["on-path", "selected", "decides", "changed", "pruned", "lit", "ensemble", "new"];
  let painted = new WeakMap();

  function isDark(hex) {
    const [red, green, blue] = [0, 2, 4].map((at) => parseInt(hex.slice(at, at + 2), 16));
    return 0.3 * red + 0.59 * green + 0.11 * blue < 135;
  }

  function paintWheel(paint, isRedrawn) {
    if (isRedrawn) painted = new WeakMap();
    const hovers = document.querySelector("#wheel .js-plotly-plot")?._fullData?.[0]?.hovertext;
    if (hovers?.length >= paint.state.length) Object.assign(hovers, paint.hovers);
    for (const slice of document.querySelectorAll("#wheel g.slice")) {
      const { i: place, id } = slice.__data__.data.data;
      const state = paint.state[place];
      const hex = paint.fill.slice(6 * place, 6 * place + 6);
      const weight = place in paint.weights && slice.querySelector("text > tspan.line:last-child");
      if (weight && weight.textContent !== paint.weights[place]) weight.textContent = paint.weights[place];
      if (state === undefined) delete slice.dataset.state;
      if (state === undefined || painted.get(slice) === hex + state) continue;
      painted.set(slice, hex + state);
      slice.dataset.arc = id;
      slice.dataset.state = STATES.filter((_, bit) => state & (1 << bit)).join(" ") + (isDark(hex) ? " dark" : "");
      slice.style.setProperty("--arc", `#${hex}`);
    }
  }

  // Pointing at a leading rule, or reaching it by keyboard, lights its arcs.
  function point({ target, type }) {
    const rule = ["pointerover", "focusin"].includes(type) && target.closest?.("[data-arcs]");
    const arcs = new Set(rule ? rule.dataset.arcs.split(" ") : []);
    const slices = document.querySelectorAll(rule ? "#wheel g.slice" : "#wheel [data-pointed]");
    for (const slice of slices) slice.toggleAttribute("data-pointed", arcs.has(slice.dataset.arc));
  }
  for (const type of ["pointerover", "focusin", "focusout"]) document.addEventListener(type, point);

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.bloomwheel = { ...window.dash_clientside.bloomwheel, paintWheel };
})();
