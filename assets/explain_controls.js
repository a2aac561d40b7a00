// Turns what the user does on the Explain screen into calls. An element names its control in
// data-callback, which components/explain/controls.py writes.
(function () {
  const TYPING_PAUSE_MS = 1200;
  const bloomwheel = () => window.dash_clientside.bloomwheel;
  const root = () => document.getElementById("explain");
  let dateTimer;

  function send(element, more, replacesLast) {
    const { callback, arguments: given = "{}" } = element.dataset;
    bloomwheel().call(callback, { ...JSON.parse(given), ...more }, replacesLast);
  }

  function commit(field) {
    clearTimeout(dateTimer);
    field.removeAttribute("data-typing");
    send(field, { value: field.type === "checkbox" ? field.checked : field.value });
  }

  // A date box reports a whole date at most keystrokes, so it waits until the typing ends.
  const isWholeDate = (field) => field.value >= "1000";
  function endDate(field) {
    if (!field.hasAttribute("data-typing")) return;
    if (isWholeDate(field) && field.value !== field.defaultValue) return commit(field);
    field.removeAttribute("data-typing");
    field.value = field.defaultValue;
  }

  document.addEventListener("click", (event) => {
    const { target, detail } = event;
    // By a double click's second half, Prune may have become Restore, or Save have met a conflict.
    if (detail > 1 && target.closest("[data-once]")) return event.preventDefault();
    if (target.closest("[data-close]")) return target.closest(".notice").remove();
    const button = target.closest("button[data-callback]");
    if (!button) return;
    button.closest("[popover]")?.hidePopover();
    send(button);
  });

  document.addEventListener("input", ({ target }) => {
    if (!target.dataset.callback) return;
    if (target.type === "range") send(target, { value: target.valueAsNumber }, true);
    if (target.type === "text") target.setAttribute("data-typing", "");
  });

  document.addEventListener("change", ({ target }) => {
    if (!target.dataset.callback || target.type === "range") return;
    if (target.type !== "date" || (!target.hasAttribute("data-typing") && isWholeDate(target))) commit(target);
  });

  document.addEventListener("focusout", ({ target }) => target.matches("[data-callback][type=date]") && endDate(target));

  document.addEventListener("submit", (event) => {
    if (!event.target.dataset.callback) return;
    event.preventDefault();
    send(event.target, Object.fromEntries(new FormData(event.target)));
  });

  function typeDate({ target, key }) {
    clearTimeout(dateTimer);
    if (key === "Enter") return endDate(target);
    target.setAttribute("data-typing", "");
    dateTimer = setTimeout(() => isWholeDate(target) && endDate(target), TYPING_PAUSE_MS);
  }

  // A long list of ticks is one stop for Tab, and the arrow keys move along it.
  function moveAlong(event) {
    const boxes = [...event.target.closest("table").querySelectorAll("input")];
    const next = boxes[boxes.indexOf(event.target) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (next) (event.preventDefault(), next.focus());
  }

  document.addEventListener("keydown", (event) => {
    const { target } = event;
    if (!root() || !event.key) return;
    if (target.matches("[data-callback][type=date]")) return typeDate(event);
    if (target.matches(".samples input")) moveAlong(event);
    const key = event.key.toLowerCase();
    const typing = target.matches("input:not([type=range], [type=checkbox], [type=radio])");
    if (typing || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    event.preventDefault();
    bloomwheel().call(key === "z" && !event.shiftKey ? "undo_edit" : "redo_edit");
  });

  document.addEventListener("toggle", ({ target, newState }) => {
    if (target.id !== "more-tabs" || newState !== "open") return;
    const { left, bottom } = document.getElementById("more").getBoundingClientRect();
    const x = Math.min(left, innerWidth - target.offsetWidth - 8);
    Object.assign(target.style, { left: `${x + scrollX}px`, top: `${bottom + scrollY}px` });
  }, true);

  function findVariable() {
    const wanted = document.getElementById("search").value.toLowerCase().split(/\s+/);
    for (const row of document.querySelectorAll(".variable")) {
      const hidden = !wanted.every((word) => row.dataset.search.includes(word));
      if (row.parentNode.hidden !== hidden) row.parentNode.hidden = hidden;
    }
  }

  function afterAnswer({ name, given }, chosenBefore) {
    findVariable();
    const row = document.querySelector(".variable.chosen");
    if (row && row.dataset.search !== chosenBefore && !row.contains(document.activeElement)) {
      document.getElementById("variables").scrollTop = row.offsetTop - 40;
    }
    // On a narrow screen, what a tap opens can lie out of sight.
    const opens = { select_arc: given.explain, select_rule: true, choose_tab: true };
    if (opens[name] && !document.activeElement.closest("#outline :focus-visible")) reveal(".tab-panel", "start");
    if (name === "choose_variable") reveal(".dependence-side", "nearest");
    if (["distrust_variable", "choose_days", "lasso_days"].includes(name)) reveal("#proposal", "nearest");
    if (["select_arc", "select_rule", "turn_page"].includes(name)) {
      for (const pane of document.querySelectorAll(".rule-tab, #rule-tab")) pane.scrollTop = 0;
    }
    // Saving takes away the form that had the focus.
    if (name === "save_draft" && !document.activeElement.closest("form")) {
      document.querySelector("#tabs [aria-pressed=true]")?.focus();
    }
    if (name === "distrust_variable") document.getElementById("make-edit")?.focus();
  }

  function reveal(selector, block) {
    const element = document.querySelector(selector);
    const { top } = element.getBoundingClientRect();
    if (top < 0 || top > innerHeight - 120) element.scrollIntoView({ block });
  }

  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.bloomwheel = { ...bloomwheel(), findVariable, afterAnswer };
})();
