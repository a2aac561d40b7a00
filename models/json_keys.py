"""Read and write dataclasses as JSON.

Stored documents, model files and API answers must keep their keys from one release to the next.
tests/store/stored_keys.json pins them.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from pydantic import TypeAdapter


def json_keys[Class: type](
    extra: Literal["ignore", "forbid"] = "ignore", **keys: str
) -> Callable[[Class], Class]:
    """Give a dataclass the JSON keys that differ from its fields' names, as `field="key"`.

    `extra` says what to do with any other key in a document that is read. Both also apply to
    the dataclasses that it holds, unless they have their own.
    """

    def decorate(cls: Class) -> Class:
        config = {
            "alias_generator": lambda name: keys.get(name, name),
            "serialize_by_alias": True,
            "extra": extra,
        }
        cls.__pydantic_config__ = config  # type: ignore[attr-defined]
        return cls

    return decorate


class JsonFormat[Value]:
    """Reads and writes one kind of document, as JSON text or as plain dictionaries and lists."""

    def __init__(self, kind: type[Value]) -> None:
        self.kind = kind

    def to_json(self, value: Value, context: object = None) -> bytes:
        return self._adapter.dump_json(value, by_alias=True, context=context)

    def from_json(self, text: str | bytes) -> Value:
        return self._adapter.validate_json(text)

    def to_plain(self, value: Value) -> Any:
        return self._adapter.dump_python(value, mode="json", by_alias=True)

    def from_plain(self, plain: object, context: object = None) -> Value:
        return self._adapter.validate_python(plain, context=context)

    @cached_property
    def _adapter(self) -> TypeAdapter[Value]:
        """Built on first use, so that a command pays only for the formats that it needs."""
        from pydantic import TypeAdapter

        return TypeAdapter(self.kind)
