"""Controls: the callbacks that change the view, and how a template names one."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup
from pydantic import TypeAdapter

CONTROLS: dict[str, Callable[..., Any]] = {}
_ANY: TypeAdapter[Any] = TypeAdapter(Any)


def control[Control: Callable[..., Any]](function: Control) -> Control:
    """Register a function as a control.

    It takes the screen and typed arguments, and returns the screen as it should now be. `wiring`
    makes it a Dash callback of the same name, whose input is a store of that name.
    """
    CONTROLS[function.__name__] = function
    return function


def calls(name: str, /, **arguments: object) -> Markup:
    """Return the attributes with which an element calls a control.

    A field adds what it holds as `value`, and a form adds its fields by name.
    """
    if name not in CONTROLS:
        raise LookupError(f"There is no control called {name}.")
    attributes = Markup('data-callback="{}"').format(name)
    if arguments:
        attributes += Markup(' data-arguments="{}"').format(_ANY.dump_json(arguments).decode())
    return attributes
