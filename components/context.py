"""What every request shares: the home and the cache."""

from cachelib.serializers import JSONSerializer
from flask import Flask, current_app, g
from flask_caching import Cache
from flask_caching.backends import FileSystemCache

from workflows.home import Home

# Keys are content hashes, so an entry is never stale.
cache = Cache()


class JsonFileCache(FileSystemCache):
    """CACHE_SERIALIZER takes effect only after the backend has pickled its first entry."""

    serializer = JSONSerializer()  # type: ignore[assignment]


def attach(server: Flask, home: Home) -> None:
    server.extensions["bloomwheel"] = home
    cache.init_app(
        server,
        {
            "CACHE_TYPE": f"{__name__}.JsonFileCache",
            "CACHE_DIR": str(home.settings.home / "cache"),
            "CACHE_DEFAULT_TIMEOUT": 24 * 3600,
            "CACHE_THRESHOLD": 300,
        },
    )


def current_home() -> Home:
    return current_app.extensions["bloomwheel"]


def current_author() -> str:
    """The signed-in user's name. Empty where there is no sign-in."""
    return g.get("author", "")
