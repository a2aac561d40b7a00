// Draws the Study screen's plots, and offers only the levels that suit the other choices.
(function () {
  const NARROW = 420;
  const config = { displayModeBar: false, showSendToCloud: false, showTips: false, responsive: true };
  for (const box of document.querySelectorAll(".study [data-figure]")) {
    const { data, layout } = JSON.parse(box.dataset.figure);
    const { height = layout.height, ...changes } = (box.clientWidth < NARROW && layout.meta) || {};
    for (const [path, value] of Object.entries(changes)) {
      const [axis, key] = path.split(".");
      layout[axis][key] = value;
    }
    box.style.height = `${height}px`;
    Plotly.newPlot(box, data, { ...layout, height: undefined }, config);
  }

  for (const box of document.querySelectorAll(".study [data-typed-level]")) {
    const form = box.closest("form");
    const { split, outcome } = form.elements;
    const follow = () => {
      // An alert level is in the unit of one measurement, and means nothing for another.
      for (const level of split.querySelectorAll("[data-level-of]")) {
        level.hidden = level.disabled = level.dataset.levelOf !== outcome.value;
        if (level.disabled && level.selected) split.value = "";
      }
      box.hidden = split.value !== "typed";
    };
    form.addEventListener("change", follow);
    follow();
  }
})();
