// A screen that is left open keeps itself up to date, and says so when it cannot. It opts in with
// data-live. Dash loads every script here, and its screens do not.
if (document.currentScript.hasAttribute("data-live")) {
  const EVERY = 30_000;
  const PATIENCE = 20_000;
  const main = document.querySelector("main");
  const banner = document.getElementById("unreachable");
  const clock = (root) => root.querySelector(".true-at time");

  // What a page says, without its clock and its forms' one-time tokens.
  const gist = (root) => root.innerHTML.replace(/name="once" value="[^"]*"|<time>[^<]*/g, "");
  let shown = gist(main);

  const CONTROLS = "a, button, summary, select, textarea, input:not([type=hidden])";
  const keyOf = (control) =>
    [control.form?.getAttribute("id"), control.name, control.href, control.ariaLabel, control.textContent].join();

  // Shows the new page, with the focus and whatever was typed where they were.
  function replaceWith(fresh) {
    const before = new Map([...main.querySelectorAll(CONTROLS)].map((control) => [keyOf(control), control]));
    const focused = document.activeElement;
    main.replaceChildren(...fresh.childNodes);
    for (const control of main.querySelectorAll(CONTROLS)) {
      const old = before.get(keyOf(control));
      if (!old) continue;
      if (control.matches("input, select, textarea")) control.value = old.value;
      if (old === focused) control.focus({ preventScroll: true });
    }
    document.dispatchEvent(new Event("change"));
  }

  function showTrouble(isOut) {
    banner.querySelector("span").textContent = clock(main)?.textContent ?? "an earlier time";
    banner.hidden = !isOut;
    main.classList.toggle("out-of-date", isOut);
  }

  async function refresh() {
    try {
      const answer = await fetch(location.href, { headers: { "X-Renewal": "1" }, signal: AbortSignal.timeout(PATIENCE) });
      // The server is there, but wants a sign-in or has revoked this link.
      if (answer.redirected || [403, 404].includes(answer.status)) return location.reload();
      const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
      if (!answer.ok || !fresh || !clock(fresh)) return showTrouble(true);
      const said = gist(fresh);
      if (said === shown) clock(main).textContent = clock(fresh).textContent;
      else replaceWith(fresh);
      shown = said;
      showTrouble(false);
    } catch {
      showTrouble(true);
    }
  }

  setInterval(refresh, EVERY);
  // A browser slows the timers of a hidden tab, and stops them while the computer sleeps.
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  addEventListener("online", refresh);
  addEventListener("pageshow", (event) => event.persisted && refresh());
}
