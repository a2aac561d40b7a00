"""JSON whose keys do not follow the names in the code.

Stored documents, model files and API answers must keep their keys from one release to the next. So
each dataclass in them states its keys with `json_keys`, and is written by `JsonFormat`.
"""

from collections.abc import Callable
from dataclasses import fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pydantic import TypeAdapter


def json_keys[Class: type](
    keys: str, extra: Literal["ignore", "forbid"] = "ignore"
) -> Callable[[Class], Class]:
    """Give a dataclass its JSON keys: one for each field, in order, with spaces between.

    A field can then be renamed freely. A key that has been released never changes.
    `extra` says what to do with any other key in a document that is read.
    """

    def decorate(cls: Class) -> Class:
        names = [field.name for field in fields(cls)]
        key_of = dict(zip(names, keys.split(), strict=True))
        if misplaced := [key for name, key in key_of.items() if key != name and key in names]:
            raise TypeError(f"The JSON key {misplaced[0]} of {cls.__name__} is out of order.")
        config = {"alias_generator": key_of.__getitem__, "serialize_by_alias": True, "extra": extra}
        cls.__pydantic_config__ = config  # type: ignore[attr-defined]
        return cls

    return decorate


class JsonFormat[Value]:
    """Reads and writes one kind of document, as JSON text or as plain dictionaries and lists."""

    def __init__(self, kind: type[Value]) -> None:
        self.kind = kind

    def to_json(self, value: Value, context: object = None) -> bytes:
        return self._adapter.dump_json(value, context=context)

    def from_json(self, text: str | bytes) -> Value:
        return self._adapter.validate_json(text)

    def to_plain(self, value: Value) -> Any:
        return self._adapter.dump_python(value, mode="json")

    def from_plain(self, plain: object, context: object = None) -> Value:
        return self._adapter.validate_python(plain, context=context)

    @cached_property
    def _adapter(self) -> TypeAdapter[Value]:
        """Built on first use, so that a command pays only for the formats that it needs."""
        from pydantic import TypeAdapter

        return TypeAdapter(self.kind)
