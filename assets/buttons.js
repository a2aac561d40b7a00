// Buttons that copy a field, print the page, ask before they act, or show that they are acting.
document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    const question = button.closest("[data-confirm]")?.dataset.confirm;
    if (question && !confirm(question)) {
      event.preventDefault();
      return event.stopImmediatePropagation();
    }
    if ("print" in button.dataset) print();
    if (button.dataset.copy) {
      const field = document.getElementById(button.dataset.copy);
      field.select();
      navigator.clipboard?.writeText(field.value).then(() => (button.textContent = "Copied"), () => {});
    }
  },
  true,
);

// A form that is on its way says so, and is not sent twice. A download never leaves the page.
document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (!button || event.target.method !== "post" || "download" in button.dataset) return;
  if (button.ariaBusy === "true") event.preventDefault();
  else if (!event.defaultPrevented) button.ariaBusy = "true";
});
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("button[aria-busy]")) button.ariaBusy = null;
});
