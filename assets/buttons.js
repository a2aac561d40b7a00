// Buttons that copy a field, print the page, or ask before they act.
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
