"""The names of a model's sources, starting points and inputs."""

from models.forecast.inputs import InputKind
from models.forecast.model import BranchTrial
from models.forecast.neighbours import NEIGHBOURS_RECIPE
from models.forecast.starting_points import Naive, Start
from models.forecast.trees import Ensemble, Recipe
from models.record import Variable
from models.words import capital

SOURCES = {Start.BORROWED: "Borrowed", Start.TABLE: "Uploaded"}
_STARTING_POINTS = {
    Start.TABLE: "its table’s average",
    Start.LINE: "the seasonal line",
    Start.AVERAGE: "the average peak here",
    Start.ESTIMATE: "today’s estimate",
}
COMPARED_WITH = {
    InputKind.SINCE_PREVIOUS: "the sample before",
    InputKind.SINCE_WEEK: "its level a week before",
    InputKind.OVER_MONTH_MEAN: "its average over the past month",
    InputKind.OVER_MONTH_LOW: "its lowest in the past month",
    InputKind.OVER_RECENT_PEAK: "its recent peak",
    InputKind.OVER_USUAL: "the usual for the date",
    InputKind.OVER_YEAR_MEAN: "its average over the past year",
}
RATIOS = (*COMPARED_WITH, InputKind.USUAL_CHANGE)
_SHORT_NAMES = {
    InputKind.LOG_VALUE: "Latest sample",
    InputKind.SINCE_PREVIOUS: "Against the sample before",
    InputKind.SINCE_WEEK: "Against a week before",
    InputKind.OVER_MONTH_MEAN: "Against the past month",
    InputKind.OVER_RECENT_PEAK: "Against the recent peak",
    InputKind.OVER_YEAR_MEAN: "Against the past year",
    InputKind.OVER_MONTH_LOW: "Against the month’s low",
    InputKind.OVER_USUAL: "Against the usual",
    InputKind.USUAL_CHANGE: "Usual change",
    InputKind.DAY_OF_YEAR: "Date",
    InputKind.DAY_NUMBER: "Date",
    InputKind.DAY_FROM_JULY: "Date, from July",
    InputKind.WEEK_MEAN: "{}, week",
    InputKind.WEEK_CHANGE: "{} change",
    InputKind.ON_SAMPLE_DAY: "{}, sample’s day",
    InputKind.SAMPLE_WEEK_MEAN: "{}, sample’s week",
    InputKind.AGE: "Sample’s age",
}


def source_name(recipe: Recipe) -> str:
    if recipe.start is Start.ESTIMATE:
        return "Since the sample"
    if recipe.source or recipe.start is Start.AVERAGE or recipe == NEIGHBOURS_RECIPE:
        return branch_name(recipe) or "Season"
    return " + ".join(["Samples", *recipe.groups]) if recipe.groups else "Recent samples"


def branch_name(recipe: Recipe) -> str:
    """Name the data groups, donor or upload that a recipe reads."""
    if recipe.source:
        return f"{SOURCES[recipe.start]}: {recipe.source}"
    return capital(" + ".join(recipe.groups))


def starting_point(ensemble: Ensemble) -> str:
    if ensemble.origin and ensemble.origin.line and ensemble.recipe.start is Start.BORROWED:
        return "the donor’s seasonal line"
    return _STARTING_POINTS.get(ensemble.recipe.start, "the latest sample")


def trial(skills: BranchTrial | None) -> str:
    """Word the skill that a branch adds. The whole model's is the track record's alone."""
    text = f"{100 * (skills.with_branch - skills.without):+z.1f} points" if skills else "untested"
    return text.replace("-", "−")


def naive_name(naive: Naive, horizon: int) -> str:
    if naive is Naive.LATEST:
        return "the latest sample"
    return f"the highest sample of the past {horizon} days"


def input_unit(variable: Variable, kind: InputKind) -> str:
    """Return the unit that an input is read in. A ratio has none."""
    return "days" if kind is InputKind.AGE else "" if kind in RATIOS else variable.unit


def short_input_name(variable: Variable, kind: InputKind) -> str:
    return _SHORT_NAMES.get(kind, "{}").format(variable.label)
