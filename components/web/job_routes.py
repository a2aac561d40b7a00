"""Progress and cancelling, for the `job` macro in templates/parts/job.html."""

from flask import Blueprint

from components.web.context import current_home
from workflows import jobs

routes = Blueprint("jobs", __name__)


@routes.get("/api/jobs/<int:job_id>")
def status(job_id: int) -> dict[str, object]:
    job = jobs.job_by_id(current_home(), job_id)
    return {"state": job.state, "done": job.done, "total": job.total, "message": job.message}


@routes.post("/api/jobs/<int:job_id>/cancel")
def cancel(job_id: int) -> dict[str, object]:
    jobs.cancel(current_home(), job_id)
    return status(job_id)
