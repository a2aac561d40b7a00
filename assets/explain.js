// Calls the Explain screen's controls, one at a time, and shows their answers.
// The controls are the Dash callbacks of components/explain/callbacks.py and actions/.
(function () {
  const SLOW_MS = 400;
  const PATIENCE_MS = 20000;
  const NO_ANSWER = "The server did not answer, so that change was not applied. Try again.";
  const bloomwheel = () => window.dash_clientside.bloomwheel;
  const root = () => document.getElementById("explain");
  const waiting = [];
  let view, paint, marker, addressTimer, draftKey;
  let timers = [];
  let typed = {}; // by the name of its field, so that it outlives a change of tab and a reload
  let shown = {}; // a checksum of each part on screen, so that the server draws only what changes
  let fragments = {};
  let awaited = []; // the plots that the last answer has set off
  let number = 0;
  let calling = null;

  function showBusy() {
    const busy = Boolean(calling) || awaited.length > 0;
    root().ariaBusy = String(busy);
    timers.forEach(clearTimeout);
    if (!busy) return root().classList.remove("slow");
    timers = [setTimeout(() => root().classList.add("slow"), SLOW_MS), setTimeout(() => fail(NO_ANSWER), PATIENCE_MS)];
  }

  function requestFor(call) {
    calling = call;
    showBusy();
    return { number: ++number, view, shown, arguments: call.given };
  }

  // Each call needs the view that the one before it returns.
  function flush() {
    if (calling || awaited.length || !waiting.length) return;
    const call = waiting.shift();
    window.dash_clientside.set_props(call.name, { data: requestFor(call) });
  }

  function call(name, given = {}, replacesLast = false) {
    const last = waiting.at(-1);
    if (replacesLast && last?.name === name && last.given.variable === given.variable) waiting.pop();
    waiting.push({ name, given });
    flush();
  }

  // The draft outlives a reload of its tab. Where storage is blocked, it lasts as long as the page.
  function stored(draft) {
    try {
      if (draft) sessionStorage.setItem(draftKey, JSON.stringify(draft));
      return JSON.parse(sessionStorage.getItem(draftKey));
    } catch {
      return null;
    }
  }

  function open({ view: first, query, user }) {
    draftKey = `draft ${JSON.stringify([user, first])}`;
    view = { ...first, ...stored()?.view };
    typed = stored()?.typed ?? {};
    bloomwheel().listenToPlots(redrawn);
    // Dash says nothing of a request that failed.
    new PerformanceObserver((list) => {
      const lost = ({ name, responseStatus }) => name.includes("_dash-update") && (responseStatus === 0 || responseStatus >= 400);
      if (list.getEntries().some(lost)) fail(NO_ANSWER);
    }).observe({ type: "resource" });
    return requestFor({ name: "open_link", given: { query } });
  }

  // Every control goes back to what the server last said, so that none shows a change that was lost.
  function fail(text) {
    const notice = Object.assign(document.createElement("p"), { className: "notice problem", role: "alert" });
    notice.textContent = text;
    bloomwheel().fill(fragments, true);
    document.getElementById("message").replaceChildren(notice);
    [calling, awaited, shown, waiting.length] = [null, [], {}, 0];
    number++;
    showBusy();
    if (view.horizon) window.dash_clientside.set_props("horizon", { value: view.horizon });
    window.dash_clientside.set_props("display", { value: view.outline ? "outline" : "wheel" });
  }

  // Browsers limit how often the address may change, and a slider would pass that limit.
  function showAddress(query) {
    const write = () => history.replaceState(null, "", location.pathname + query);
    clearTimeout(addressTimer);
    if (location.search === query) return;
    if (calling.name === "slide_what_if") addressTimer = setTimeout(write, 300);
    else write();
  }

  function show(scene) {
    if (scene.number !== number) return;
    document.getElementById("first-look")?.remove();
    if (scene.failure) return fail(scene.failure);
    ({ view, shown, marker, awaited } = scene);
    const { version, draft, undone, seen, token } = view;
    if (!draft.length) delete typed.reason;
    stored({ view: { version, draft, undone, seen, token }, typed });
    showAddress(scene.query);
    const state = { tab: view.tab, outline: view.outline, plotted: scene.plotted ?? root().dataset.plotted };
    for (const [name, value] of Object.entries(state)) {
      if (root().dataset[name] !== String(value)) root().dataset[name] = value;
    }
    Object.assign(fragments, scene.fragments);
    const chosen = document.querySelector(".variable.chosen")?.dataset.search;
    bloomwheel().fill(scene.fragments, calling.name === "choose_day");
    restoreTyped();
    showPlainRadios();
    if (scene.paint) bloomwheel().paintWheel((paint = scene.paint));
    if (!awaited.includes("dependence")) bloomwheel().placeMarker(marker);
    bloomwheel().afterAnswer(calling, chosen);
    calling = null;
    showBusy();
    flush();
  }

  // Dash wraps its radio buttons in a list box, which hides them from screen readers.
  function showPlainRadios() {
    for (const part of document.querySelectorAll(".choice > div, .choice label")) {
      for (const name of ["role", "aria-selected"]) part.removeAttribute(name);
    }
  }

  function restoreTyped() {
    for (const field of document.querySelectorAll("#tab [data-keep]")) field.value ||= typed[field.name] ?? "";
  }

  document.addEventListener("input", ({ target }) => {
    if (!view || !target.matches("#tab [data-keep]")) return;
    typed[target.name] = target.value;
    stored({ ...stored(), typed });
  });

  // The draft follows a link to another screen and back, but would end with its tab.
  let followedAt = -Infinity;
  document.addEventListener("click", ({ target }) => target.closest("a[href]") && (followedAt = performance.now()));
  addEventListener("beforeunload", (event) => {
    if (view?.draft?.length && !view.key && performance.now() - followedAt > 1000) event.preventDefault();
  });

  function showPlot({ plot, html, plotted, failure }) {
    if (!awaited.includes(plot)) return;
    if (failure) return fail(failure);
    awaited = awaited.filter((each) => each !== plot);
    if (plot === "rule") {
      root().dataset.rulePlotted = plotted;
      bloomwheel().fill({ "rule-tab": html });
    }
    showBusy();
    flush();
  }

  function redrawn(plot) {
    if (plot === "wheel" && paint) bloomwheel().paintWheel(paint, true);
    if (plot === "dependence-plot") bloomwheel().placeMarker(marker);
  }

  function chooseHorizon(days) {
    if (calling || days !== view.horizon) call("choose_horizon", { days });
  }

  function chooseDisplay(display) {
    const outline = display === "outline";
    if (calling || outline !== Boolean(view.outline)) call("choose_display", { outline });
  }

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.bloomwheel = { ...bloomwheel(), call, open, show, showPlot, chooseHorizon, chooseDisplay };
})();
