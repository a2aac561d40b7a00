"""A cache that all processes share. It holds JSON, and its keys are content hashes."""

import hashlib
import logging
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

_KEEP_SECONDS = 24 * 3600
_MOST_FILES = 2_000


class SharedCache:
    def __init__(self, folder: Path, redis_url: str) -> None:
        self.folder, self.redis_url = folder, redis_url

    def remember(self, key: str, compute: Callable[[], Any]) -> Any:
        """Return a cached value, or compute and cache it.

        `key` names all that the value depends on. A broken cache only slows things.
        """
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
    def _backend(self) -> Any:
        # Imported here, since most commands never use the cache.
        from store.cache_backends import JsonFiles, JsonRedis, open_backend

        if not self.redis_url:
            return open_backend(
                JsonFiles,
                CACHE_DIR=str(self.folder),
                CACHE_THRESHOLD=_MOST_FILES,
                CACHE_DEFAULT_TIMEOUT=_KEEP_SECONDS,
            )
        from redis import Redis

        client = Redis.from_url(self.redis_url, socket_timeout=1, socket_connect_timeout=1)
        return open_backend(
            JsonRedis,
            CACHE_REDIS_HOST=client,
            CACHE_KEY_PREFIX="bloomwheel:cache:",
            CACHE_DEFAULT_TIMEOUT=_KEEP_SECONDS,
        )
