"""Acts of a person who agrees to end whatever alarms they would."""

from workflows.alerts import levels
from workflows.consent import Person, acting


def agreeing():
    return acting(Person("Operator", "New levels", agreed=None))


def set_levels(*arguments, **options):
    with agreeing():
        levels.set_levels(*arguments, **options)
