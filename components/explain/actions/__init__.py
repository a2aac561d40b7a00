"""What each thing that the user does makes of the view. A function's name is its action's."""

from components.explain.actions import editing, moving, supposing
from components.explain.actions.dispatch import perform

__all__ = ["editing", "moving", "perform", "supposing"]
