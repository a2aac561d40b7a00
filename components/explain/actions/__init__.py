"""What each thing that the user does makes of the view. A function's name is its action's."""

from components.explain.actions import edits, navigation, what_if
from components.explain.actions.dispatch import perform

__all__ = ["edits", "navigation", "perform", "what_if"]
