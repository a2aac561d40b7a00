"""The Study screen of one site or one table."""

from dataclasses import dataclass
from typing import Any

from flask import get_flashed_messages, request, url_for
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
from workflows.study.stored import Study, Subject

OFFERED = "offered"  # the category of the message that says what an offer did
_KINDS = {
    StudyQuestion.MONITORING: StudyKind.MONITORING,
    StudyQuestion.MODELS: StudyKind.PREDICTION,
    StudyQuestion.MEASUREMENTS: StudyKind.PREDICTION,
    StudyQuestion.ORGANISMS: StudyKind.COMMUNITY,
    StudyQuestion.BIOLOGY: StudyKind.GROWTH,
    StudyQuestion.COMPOUNDS: StudyKind.SCORING,
}
# A site's Reports ask only the manager's question. The rest are under Analyst tools.
_OF_MANAGERS = (StudyQuestion.MONITORING,)
_OF_ANALYSTS = (
    StudyQuestion.MODELS,
    StudyQuestion.MEASUREMENTS,
    StudyQuestion.ORGANISMS,
    StudyQuestion.BIOLOGY,
)
_OF_A_TABLE = (*_OF_ANALYSTS, StudyQuestion.COMPOUNDS)


@dataclass(frozen=True)
class StudyScreen:
    subject: Subject

    @property
    def question(self) -> StudyQuestion:
        offered = (*_OF_MANAGERS, *_OF_ANALYSTS) if self.subject.site else _OF_A_TABLE
        return next((each for each in offered if each == request.args.get("question")), offered[0])

    @property
    def is_for_analysts(self) -> bool:
        return not self.subject.site or self.question in _OF_ANALYSTS

    def url(self, **query: Any) -> str:
        query = {"question": self.question, **query}
        if self.subject.site:
            return url_for("study.show", site=self.subject.site, **query)
        return url_for("study.table", table_id=self.subject.table_id, **query)

    def download_url(self, number: int, answer: str) -> str:
        owner: dict[str, Any] = {"site": self.subject.site, "table_id": self.subject.table_id}
        return url_for("study.download", number=number, answer=answer, **owner)

    def render(self, problem: str = "", typed: Options | None = None) -> str:
        """Draw the screen. `typed` is what the form held when it was refused."""
        home, kind = current_home(), _KINDS[self.question]
        values = self._of_site(self.subject.site) if self.subject.site else self._of_table()
        # The study in the address goes along to every tab, and is shown on those that it answers.
        number = request.args.get("number", None, int)
        chosen = None if number is None else stored.open_study(home, number, self.subject)[0]
        if chosen and chosen.kind is StudyKind.SCORING and kind is StudyKind.PREDICTION:
            chosen = stored.open_study(home, chosen.options.earlier or 0, self.subject)[0]
        earlier = self._studies_that_answer(chosen)
        study = chosen if chosen in earlier else next(iter(earlier), None)
        report = study and stored.open_study(home, study.number)[1]
        answers = [e for e in report.answers if e.question == self.question] if report else []
        if chosen and kind is StudyKind.SCORING and chosen.kind is StudyKind.PREDICTION:
            values["defaults"] = Options(earlier=chosen.number)

        tried, job = stored.latest_attempt(home, self.subject) or (None, None)
        newest = earlier[0].number if earlier else 0
        unanswered = tried and not tried.about and tried.kind is kind and tried.number > newest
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
            number=number,
            source=study and report and stored.source_of(home, study, report),
            offered=get_flashed_messages(category_filter=[OFFERED]),
            answers=[
                (answer, [to_json_plotly(draw(plot)) for plot in answer.plots])
                for answer in answers
            ],
            readable=readable,
            groupings=GROUPINGS,
            **values,
        )

    def _studies_that_answer(self, chosen: Study | None) -> list[Study]:
        """Return the studies that answer the question, newest first."""
        home, kind = current_home(), _KINDS[self.question]
        studies = stored.finished(home, self.subject)
        if kind is StudyKind.MONITORING:
            return [study for study in studies if stored.answers_monitoring(home, study)]
        if kind is StudyKind.SCORING and chosen and chosen.kind is StudyKind.PREDICTION:
            studies = [study for study in studies if study.options.earlier == chosen.number]
        return [study for study in studies if study.kind is kind]

    def _of_site(self, site: str) -> dict[str, Any]:
        settings = settings_of(current_home(), site)
        return {
            "table": None,
            "questions": {
                e: QUESTIONS[e] for e in (_OF_ANALYSTS if self.is_for_analysts else _OF_MANAGERS)
            },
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
        questions = {each: QUESTIONS[each] for each in _OF_A_TABLE}
        return {
            "table": table,
            "questions": questions if smiles else questions | {StudyQuestion.COMPOUNDS: NEW_ROWS},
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
