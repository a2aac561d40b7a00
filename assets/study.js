// Draws the Study screen's plots, and shows the box for a level only while it is wanted.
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
    const { split } = box.closest("form").elements;
    const follow = () => (box.hidden = split.value !== "typed");
    split.addEventListener("change", follow);
    follow();
  }
})();
