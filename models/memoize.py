"""Remember a pure function's results on its first argument."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast


def memoize[Function: Callable[..., Any]](most: int) -> Callable[[Function], Function]:
    """Cache a function by its first argument.

    Unlike `lru_cache`, it does not keep that argument, often a whole model, in memory.
    """

    def decorate(function: Function) -> Function:
        name = f"{function.__module__}.{function.__name__}"

        @wraps(function)
        def call(owner: object, *arguments: object) -> object:
            results = vars(owner).setdefault(name, {})
            try:
                return results[arguments]
            except KeyError:
                if len(results) >= most:
                    results.clear()
            return results.setdefault(arguments, function(owner, *arguments))

        return cast(Function, call)

    return decorate
