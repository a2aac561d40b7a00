// Conveniences for the Data screen. Its forms all work without them.
(function () {
  const zone = document.querySelector("[data-drop]");
  if (zone) {
    const input = zone.querySelector("input[type=file]");
    const status = zone.querySelector("[data-status]");
    const send = () => {
      const files = [...input.files];
      if (!files.length) return;
      if (files.reduce((sum, file) => sum + file.size, 0) > zone.dataset.drop * 1e6) {
        status.textContent = `That is more than ${zone.dataset.drop} MB. Add fewer files at a time, or split the file by year.`;
        return;
      }
      status.textContent = "Reading…";
      zone.requestSubmit();
    };
    zone.querySelector("[data-send]").hidden = true;
    input.addEventListener("change", send);
    // The whole page takes a drop, since a near miss would make the browser open the file.
    document.addEventListener("dragover", (event) => {
      event.preventDefault();
      zone.classList.add("over");
    });
    document.addEventListener("dragleave", () => zone.classList.remove("over"));
    document.addEventListener("drop", (event) => {
      event.preventDefault();
      zone.classList.remove("over");
      input.files = event.dataTransfer.files;
      send();
    });
  }

  // Importing while a correction is typed but not applied would silently lose it.
  const unapplied = new Set();
  for (const form of document.querySelectorAll("[data-corrections]")) {
    form.addEventListener("input", () => {
      unapplied.add(form);
      form.querySelector("[data-apply]").classList.add("primary");
      const button = document.querySelector("[data-import] button");
      button.disabled = true;
      button.classList.remove("primary");
      document.querySelector(".bar [data-status]").textContent = "Apply your corrections before importing.";
    });
  }

  // Every form loads the page again, so what is typed under the other files is applied first.
  const applyOthers = async (others, form, button) => {
    const status = document.querySelector(".bar [data-status]");
    if (button) button.ariaBusy = null; // or the form would count as sent already
    for (const other of others) {
      const body = new URLSearchParams(new FormData(other));
      const reply = await fetch(other.action, { method: "POST", body }).catch(() => null);
      if (!reply?.ok) {
        status.textContent = "Another file's corrections could not be applied. Apply those first.";
        other.scrollIntoView();
        return;
      }
      unapplied.delete(other);
    }
    form.requestSubmit(button);
  };

  document.addEventListener("submit", (event) => {
    const form = event.target;
    const isRemoval = (other) => event.submitter?.value === "remove" && other.action === form.action;
    const others = [...unapplied].filter((other) => other !== form && !isRemoval(other));
    if (others.length) {
      event.preventDefault();
      applyOthers(others, form, event.submitter);
      return;
    }
    if (form.matches("[data-import]")) {
      Object.assign(form.querySelector("button"), { disabled: true, textContent: "Importing…" });
    }
  });
})();
