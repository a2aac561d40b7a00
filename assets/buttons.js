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

// A part of a form shows only while the field named by data-for has one of its data-values.
function followChoices() {
  for (const part of document.querySelectorAll("[data-for]")) {
    part.hidden = !part.dataset.values.split("|").includes(part.closest("form").elements[part.dataset.for].value);
  }
}
document.addEventListener("change", followChoices);
followChoices();

// With no sign-in, a name is typed once for as long as the tab is open.
const nameFields = () => document.querySelectorAll("form[method=post] input[autocomplete=name]");
if (nameFields().length) {
  for (const field of nameFields()) field.value ||= sessionStorage.getItem("name") ?? "";
  document.addEventListener("input", ({ target }) => {
    if (target.autocomplete !== "name") return;
    sessionStorage.setItem("name", target.value);
    for (const field of nameFields()) if (field !== target) field.value = target.value;
  });
}

// A draft briefing prints with the recommendation that has been typed beside it.
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.shownIn) return;
  document.querySelector(target.dataset.shownIn).textContent = target.value.trim() || "None given.";
});

// Leaving a page asks first where it would lose a longer text.
let isSending = false;
document.addEventListener("submit", ({ submitter }) => (isSending = !submitter?.hasAttribute("data-download")));
addEventListener("beforeunload", (event) => {
  const isTyped = [...document.querySelectorAll("form[method=post] textarea")].some((box) => box.value !== box.defaultValue);
  if (isTyped && !isSending) event.preventDefault();
});
