// Times any Dash page the same way: from the user's last event to the frame after the last change
// that it caused. `painted()` resolves once no request is open and the page has been still.
(function () {
  const STILL_MS = 400;
  let open = 0, began = 0, busy = 0, drawn = 0;
  const send = window.fetch;
  window.fetch = (...request) => {
    open++;
    return send(...request).finally(() => {
      open--;
      busy = performance.now();
    });
  };
  for (const name of ["input", "keydown", "click"]) {
    addEventListener(name, () => (began = busy = performance.now()), true);
  }
  new MutationObserver(() => {
    busy = performance.now();
    requestAnimationFrame(() => setTimeout(() => (drawn = performance.now())));
  }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  window.painted = () =>
    new Promise(function wait(resolve) {
      if (!open && performance.now() - busy > STILL_MS) resolve(drawn - began);
      else setTimeout(wait, 50, resolve);
    });
})();
