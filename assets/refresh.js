// A page that is left open must not go on showing an old all-clear. It opts in with data-refresh.
if (document.currentScript.hasAttribute("data-refresh")) {
  const loaded = Date.now();
  const idle = () => !document.hasFocus() || document.activeElement === document.body;
  setInterval(() => Date.now() - loaded > 30 * 60 * 1000 && idle() && location.reload(), 10000);
}
