"""An action to start from, for a level that has none. It is a suggestion until it is adopted."""

from models.alerts.levels import AlertLevel
from models.measures.finished_water import is_finished
from models.record import Variable
from models.variable_kinds import is_early_sign, is_toxin

_WATCH = "Sample twice a week, and look for scum at the intake."
_TEST = "Test raw water for toxins, and get extra treatment ready."
_TREAT = "Start extra treatment or change source, and test finished water for toxins."
_RAW_TOXIN = "Test finished water, and step up toxin removal."
_TAP = "Resample finished water at once, and call your regulator."
_SWIMMERS = "Tell whoever manages swimming here, and test for toxins."
# By the start of the framework's name, and the level's own.
_BY_FRAMEWORK = {
    ("Korea", "Caution"): _WATCH,
    ("Korea", "Warning"): _TEST,
    ("Korea", "Bloom"): _TREAT,
    ("WHO 1999", "Vigilance"): "Sample every week, and look for scum at the intake.",
    ("WHO 1999", "Alert 1"): _TEST,
    ("WHO 1999", "Alert 2"): _TREAT,
    ("WHO 2021", "Alert 1"): _TEST,
    ("WHO 2021", "Alert 2"): _TREAT,
    ("WHO 2003", "Relatively low risk"): _WATCH,
    ("WHO 2003", "Moderate risk"): _SWIMMERS,
    ("Ohio", "Detected"): "Start weekly tests of raw and finished water.",
    ("Ohio", "Genes found"): "Test finished water for microcystins.",
    ("Oregon", "More sampling"): "Test raw and finished water more often, and tell your regulator.",
}


def starter_action(level: AlertLevel, variable: Variable) -> str:
    if is_finished(variable):
        return (
            _TAP
            if is_toxin(variable)
            else "Resample finished water, and check each step of treatment."
        )
    for (framework, name), action in _BY_FRAMEWORK.items():
        if level.framework.startswith(framework) and level.name == name:
            return action
    if is_toxin(variable):
        return _RAW_TOXIN
    if is_early_sign(variable):
        return "Test for toxins, and get activated carbon ready."
    return "Sample again, and test raw water for toxins."
