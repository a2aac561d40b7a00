"""A cache that all processes share. It holds JSON, and its keys are content hashes."""

import hashlib
import logging
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flask_caching.backends.base import BaseCache

_KEEP_SECONDS = 24 * 3600
_MOST_FILES = 2_000


class Cache:
    def __init__(self, folder: Path, redis_url: str) -> None:
        self.folder, self.redis_url = folder, redis_url

    def remember(self, key: str, compute: Callable[[], Any]) -> Any:
        """`key` names all that the value depends on. A broken cache only slows things."""
        digest = hashlib.sha256(key.encode()).hexdigest()
        try:
            if (found := self._backend.get(digest)) is not None:
                return found
        except Exception as error:
            logging.getLogger(__name__).warning(
                "The cache is not working: %s", type(error).__name__
            )
            return compute()
        value = compute()
        try:
            self._backend.set(digest, value)
        except Exception as error:
            logging.getLogger(__name__).warning(
                "The cache is not working: %s", type(error).__name__
            )
        return value

    @cached_property
    def _backend(self) -> "BaseCache":
        from cachelib.serializers import JSONSerializer
        from flask_caching.backends import FileSystemCache, RedisCache

        class Json(JSONSerializer):
            def loads(self, value: Any) -> Any:
                return None if value is None else super().loads(value)  # Redis's way to miss

        # A subclass, because the file backend stores its first entry while it is being built.
        base: Any = RedisCache if self.redis_url else FileSystemCache
        backend = type("JsonCache", (base,), {"serializer": Json()})
        if not self.redis_url:
            return backend(str(self.folder), _MOST_FILES, _KEEP_SECONDS)
        from redis import Redis

        client = Redis.from_url(self.redis_url, socket_timeout=1, socket_connect_timeout=1)
        return backend(client, default_timeout=_KEEP_SECONDS, key_prefix="bloomwheel:cache:")
