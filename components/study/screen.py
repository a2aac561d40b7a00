"""The Study screen of one site or one table."""

from dataclasses import dataclass
from typing import Any

from flask import request, url_for
from plotly.io.json import to_json_plotly

from components.study.plots import draw
from components.web.context import current_home
from components.web.templating import page
from models.study.options import GROUPINGS, Options, StudyKind, taxa_groups
from models.study.problems import compounds
from models.study.readable import readable
from models.study.report import NEW_ROWS, QUESTIONS, StudyQuestion
from workflows.alerts.levels import settings_of
from workflows.study import stored, tables
from workflows.study.stored import Subject

_KINDS = {
    StudyQuestion.MODELS: StudyKind.PREDICTION,
    StudyQuestion.MEASUREMENTS: StudyKind.PREDICTION,
    StudyQuestion.ORGANISMS: StudyKind.COMMUNITY,
    StudyQuestion.BIOLOGY: StudyKind.GROWTH,
    StudyQuestion.COMPOUNDS: StudyKind.SCORING,
}


@dataclass(frozen=True)
class StudyScreen:
    subject: Subject

    @property
    def question(self) -> StudyQuestion:
        return next(
            (each for each in StudyQuestion if each == request.args.get("question")),
            StudyQuestion.MODELS,
        )

    def url(self, **query: Any) -> str:
        query = {"question": self.question, **query}
        if self.subject.site:
            return url_for("study.show", site=self.subject.site, **query)
        return url_for("study.table", table_id=self.subject.table_id, **query)

    def download_url(self, number: int, answer: str) -> str:
        owner: dict[str, Any] = {"site": self.subject.site, "table_id": self.subject.table_id}
        return url_for("study.download", number=number, answer=answer, **owner)

    def render(self, problem: str = "", typed: Options | None = None) -> str:
        """`typed` is what the form held when it was refused."""
        home, kind = current_home(), _KINDS[self.question]
        values = self._of_site(self.subject.site) if self.subject.site else self._of_table()
        earlier = stored.finished(home, self.subject, kind)
        number = request.args.get("number", earlier[0].number if earlier else None, int)
        study, report, answers = None, None, []
        if number is not None:
            study, report = stored.open_study(home, number, self.subject)
            answers = [each for each in report.answers if each.question == self.question]

        tried, job = stored.latest_attempt(home, self.subject) or (None, None)
        newest = earlier[0].number if earlier else 0
        unanswered = tried and tried.kind is kind and tried.number > newest
        if unanswered and tried:
            typed = typed or tried.options
        return page(
            "study/screen.html",
            screen=self,
            kind=kind,
            options=typed or (study.options if study else values["defaults"]),
            running=job if job and (job.is_open or unanswered) else None,
            problem=problem,
            typed_level=request.form.get("above") if request.form.get("split") == "typed" else None,
            earlier=earlier,
            study=study,
            report=report,
            answers=[
                (each, [to_json_plotly(draw(plot)) for plot in each.plots]) for each in answers
            ],
            readable=readable,
            groupings=GROUPINGS,
            **values,
        )

    def _of_site(self, site: str) -> dict[str, Any]:
        settings = settings_of(current_home(), site)
        return {
            "table": None,
            "questions": QUESTIONS,
            "settings": settings,
            "taxa_groups": taxa_groups(
                each for name, each in settings.variables.items() if name != settings.target
            ),
            "defaults": Options(settings.target, group="taxa"),
        }

    def _of_table(self) -> dict[str, Any]:
        home = current_home()
        table = tables.table_by_id(home, self.subject.table_id)
        smiles = next(filter(compounds.names_smiles, table.headings), "")
        return {
            "table": table,
            "questions": QUESTIONS if smiles else QUESTIONS | {StudyQuestion.COMPOUNDS: NEW_ROWS},
            "table_names": {each.id: each.name for each in tables.all_tables(home)},
            "predictions": [
                each
                for each in stored.finished(home, Subject(), StudyKind.PREDICTION)
                if each.table_id
            ],
            "smiles": smiles,
            "no_chemistry": "" if compounds.installed() else compounds.NOT_INSTALLED,
            "defaults": Options(),
        }
