"""Variables of finished water, which a site keeps beside those of its raw water."""

from dataclasses import replace

from models.record import Variable

GROUP = "finished water"
# An imported variable's name has no space, so none can take a finished one's.
_PREFIX, _SUFFIX = "finished ", " in finished water"


def is_finished(variable: Variable | str) -> bool:
    """Return whether a variable, or the one of that name, is measured after treatment."""
    name = variable if isinstance(variable, str) else variable.name
    return name.removeprefix("derived ").startswith(_PREFIX)


def finished_name(name: str) -> str:
    return _PREFIX + name


def in_finished_water(variable: Variable) -> Variable:
    return Variable(finished_name(variable.name), variable.label + _SUFFIX, variable.unit, GROUP)


def without_mark(variable: Variable) -> Variable:
    """Return a variable of finished water as it would be named in raw water."""
    if not is_finished(variable):
        return variable
    name, label = variable.name.replace(_PREFIX, "", 1), variable.label.removesuffix(_SUFFIX)
    return replace(variable, name=name, label=label)
