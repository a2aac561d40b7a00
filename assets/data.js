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
  for (const form of document.querySelectorAll("[data-corrections]")) {
    form.addEventListener("input", () => {
      form.querySelector("[data-apply]").classList.add("primary");
      const button = document.querySelector("[data-import] button");
      button.disabled = true;
      button.classList.remove("primary");
      document.querySelector(".bar [data-status]").textContent = "Apply your corrections before importing.";
    });
  }

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
    if (form.matches("[data-import]")) {
      Object.assign(form.querySelector("button"), { disabled: true, textContent: "Importing…" });
    }
  });
})();
