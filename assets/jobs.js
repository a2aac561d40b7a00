// Follows every job that templates/job.html has put on the page.
(function () {
  const EVERY_MS = 600;

  async function follow() {
    for (const box of document.querySelectorAll("[data-job]")) {
      const job = await fetch(box.dataset.job).then((answer) => answer.json(), () => ({}));
      if (["done", "failed", "cancelled"].includes(job.state)) return location.reload();
      const label = box.querySelector("[data-doing]");
      if (job.state === "running") label.textContent = label.dataset.doing;
      if (job.total) Object.assign(box.querySelector("progress"), { max: job.total, value: job.done });
    }
    setTimeout(follow, EVERY_MS);
  }

  document.addEventListener("click", ({ target }) => {
    if (target.dataset.cancel) fetch(target.dataset.cancel, { method: "POST" });
  });
  setTimeout(follow, EVERY_MS);
})();
