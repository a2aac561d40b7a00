// Sends what the user does on the Explain screen to the server, and shows the answer.
// A control names its action in data-do. All logic is in components/explain/actions.py.
(function () {
  const PATIENCE_MS = 20000;
  const bloomwheel = () => window.dash_clientside.bloomwheel;
  const root = () => document.getElementById("explain");
  let view, paint, timer, draftKey;
  let shown = {};
  const waiting = [];
  let number = 0;
  let busy = false;

  function nextRequest() {
    busy = true;
    root().setAttribute("aria-busy", "true");
    timer = setTimeout(() => show({ number, failure: "The server did not answer. Try again." }), PATIENCE_MS);
    return { number: ++number, view, shown, actions: waiting.splice(0) };
  }

  // One request at a time: each needs the view that the one before it returns.
  function flush() {
    if (!busy && waiting.length) window.dash_clientside.set_props("request", { data: nextRequest() });
  }

  function send(action, replacesLast) {
    const last = waiting.at(-1);
    if (replacesLast && last && last.do === action.do && last.key === action.key) waiting.pop();
    waiting.push(action);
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

  function open({ view: first, query }) {
    draftKey = `draft ${JSON.stringify(first)}`;
    view = { ...first, ...stored() };
    waiting.push({ do: "open_link", value: query });
    Object.keys(PLOT_EVENTS).forEach(listenTo);
    return nextRequest();
  }

  function show(scene) {
    if (!scene || scene.number !== number) return;
    clearTimeout(timer);
    if (scene.failure) {
      const notice = Object.assign(document.createElement("p"), { className: "notice problem", role: "alert" });
      notice.textContent = scene.failure;
      document.getElementById("message").replaceChildren(notice);
      shown = {};
    } else {
      ({ view, shown, paint } = scene);
      const { version, draft, undone, seen } = view;
      stored({ version, draft, undone, seen });
      if (location.search !== scene.query) history.replaceState(null, "", location.pathname + scene.query);
      Object.assign(root().dataset, { tab: view.tab, plotted: scene.plotted, outline: view.outline });
      const chosen = document.querySelector(".variable.chosen")?.dataset.search;
      bloomwheel().fill(scene.fragments);
      bloomwheel().paintWheel(paint);
      filterVariables();
      revealChosenVariable(chosen);
    }
    busy = false;
    root().setAttribute("aria-busy", "false");
    flush();
  }

  function revealChosenVariable(before) {
    const row = document.querySelector(".variable.chosen");
    if (row && row.dataset.search !== before && !row.contains(document.activeElement)) {
      row.closest(".list").scrollTop = row.offsetTop - 60;
    }
  }

  function filterVariables() {
    const wanted = document.getElementById("search").value.toLowerCase().split(/\s+/);
    for (const row of document.querySelectorAll(".variable")) {
      row.hidden = !wanted.every((word) => row.dataset.search.includes(word));
    }
  }

  const PLOT_EVENTS = {
    wheel: {
      plotly_afterplot: () => paint && bloomwheel().paintWheel(paint),
      plotly_sunburstclick: ({ points: [{ id }] }) => {
        send({ do: "select", key: id === "hub" ? "" : id, value: "explain" });
        return false; // a click selects and does not zoom
      },
    },
    dependence: {
      plotly_click: ({ xvals }) => send({ do: "point_at_dependence", numbers: xvals }),
    },
    "tab-plot": {
      plotly_click: ({ points: [point], xvals, yvals }) => {
        if (view.tab === "Two variables") send({ do: "point_at_surface", numbers: [xvals[0], yvals[0]] });
        if (view.tab === "Consensus" && point) send({ do: "select", key: point.customdata });
      },
      plotly_selected: (lasso) => {
        const days = (lasso?.points || []).map((point) => point.customdata).filter(Number.isFinite);
        if (days.length) send({ do: "lasso_days", numbers: days });
      },
    },
  };

  // Dash loads plotly late, and says nothing when a plot is first drawn.
  function listenTo(id) {
    const plot = document.querySelector(`#${id} .js-plotly-plot`);
    if (!plot?.on) return requestAnimationFrame(() => listenTo(id));
    for (const [name, handler] of Object.entries(PLOT_EVENTS[id])) plot.on(name, handler);
    PLOT_EVENTS[id].plotly_afterplot?.();
  }

  function actionOf(control) {
    const { do: name, key = "", value = "" } = control.dataset;
    return { do: name, key, value: control.matches("input, select") ? control.value : value };
  }

  function commit(field) {
    field.removeAttribute("data-typing");
    send(actionOf(field));
  }

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button[data-do]");
    if (button) send(actionOf(button));
  });

  document.addEventListener("input", ({ target }) => {
    if (target.id === "search") return filterVariables();
    if (target.matches("[data-do][type=range]")) send({ ...actionOf(target), numbers: [target.valueAsNumber] }, true);
    if (target.matches("[data-do=type_value]")) target.setAttribute("data-typing", "");
  });

  document.addEventListener("change", ({ target }) => {
    // A date box reports every keystroke of a year, from 0002 on.
    const unfinished = target.type === "date" && target.value < "1000";
    if (target.matches("[data-do]:not([type=range])") && !unfinished) commit(target);
  });

  document.addEventListener("submit", (event) => {
    if (!event.target.dataset.do) return;
    event.preventDefault();
    send({ do: event.target.dataset.do, form: Object.fromEntries(new FormData(event.target)) });
  });

  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const typing = event.target.matches("input:not([type=range], [type=checkbox])");
    if (!root() || typing || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    event.preventDefault();
    send({ do: key === "z" && !event.shiftKey ? "undo" : "redo" });
  });

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.bloomwheel = { ...window.dash_clientside.bloomwheel, open, show };
})();
