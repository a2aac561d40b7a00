// Clicks on the Explain screen's plots. These listen to plotly itself: Dash's clickData has no
// position for a click between points, and cannot stop a sunburst from zooming.
(function () {
  const bloomwheel = () => window.dash_clientside.bloomwheel;
  const call = (...what) => bloomwheel().call(...what);
  const plotIn = (id) => document.querySelector(`#${id} .js-plotly-plot`);

  const EVENTS = {
    wheel: {
      plotly_sunburstclick: ({ points: [{ id }] }) => {
        call("select_arc", { arc: /^(hub|group-)/.test(id) ? "" : id, explain: true });
        return false;
      },
    },
    "dependence-plot": {
      plotly_click: ({ xvals }) => call("point_at_dependence", { x: xvals[0] }),
    },
    "tab-plot": {
      plotly_click: ({ points: [point], xvals, yvals }) => {
        const { tab } = document.getElementById("explain").dataset;
        if (tab === "Two variables") call("point_at_surface", { x: xvals[0], y: yvals[0] });
        if (tab === "Consensus" && point) call("select_arc", { arc: point.customdata });
      },
    },
    "rule-plot": {
      plotly_selected: (lasso) => {
        const days = (lasso?.points || []).map((point) => point.customdata).filter(Number.isFinite);
        if (days.length) call("lasso_days", { days });
      },
    },
  };

  // Dash loads plotly late, and says nothing when a plot is first drawn.
  function listenTo(id, redrawn) {
    const plot = plotIn(id);
    if (!plot?.on) return requestAnimationFrame(() => listenTo(id, redrawn));
    for (const [name, handler] of Object.entries(EVENTS[id])) plot.on(name, handler);
    plot.on("plotly_afterplot", () => redrawn(id));
    redrawn(id);
  }

  function listenToPlots(redrawn) {
    for (const id of Object.keys(EVENTS)) listenTo(id, redrawn);
  }

  // A what-if on the plotted variable only moves this marker along the curve, with no redraw.
  function placeMarker(marker) {
    const dot = document.getElementById("marker");
    const { xaxis, yaxis, margin } = plotIn("dependence-plot")?.layout || {};
    dot.hidden = !(marker && xaxis?.range && margin);
    if (dot.hidden) return;
    const share = (value, [low, high]) => (value - low) / (high - low);
    dot.style.setProperty("--x", share(marker.x, xaxis.range));
    dot.style.setProperty("--y", share(marker.y, yaxis.range));
    for (const [side, pixels] of Object.entries(margin)) dot.style.setProperty(`--${side}`, `${pixels}px`);
  }

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.bloomwheel = { ...bloomwheel(), listenToPlots, placeMarker };
})();
