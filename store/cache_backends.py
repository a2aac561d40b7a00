"""flask-caching's backends, holding JSON. They would otherwise pickle."""

from typing import Any

from cachelib.serializers import JSONSerializer
from flask import Flask
from flask_caching import Cache
from flask_caching.backends import FileSystemCache, RedisCache


class _Json(JSONSerializer):
    def loads(self, value: Any) -> Any:
        return None if value is None else super().loads(value)  # None is Redis's way to miss


# CACHE_SERIALIZER comes too late for the file backend, which stores an entry as it is built.
class JsonFiles(FileSystemCache):
    serializer = _Json()  # type: ignore[assignment]


class JsonRedis(RedisCache):
    serializer = _Json()  # type: ignore[assignment]


def open_backend(backend: type[JsonFiles | JsonRedis], **config: object) -> Any:
    """Open a cache.

    The worker and the commands have no Flask app, so the cache is given one of its own.
    """
    app = Flask(__name__)
    cache = Cache(app, config={"CACHE_TYPE": f"{__name__}.{backend.__name__}", **config})
    with app.app_context():
        return cache.cache
