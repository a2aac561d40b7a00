"""Scripts and styles: served with the right type, and compressed only once."""

import mimetypes

from flask import Flask, request
from flask_compress import Compress

# Python asks the Windows registry, which can say text/plain. Browsers then refuse the file.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_LIBRARIES = "/_dash-component-suites/"
PLOTLY = f"{_LIBRARIES}plotly/package_data/plotly.min.js"


class _Compressed:
    """A cache for Flask-Compress that keeps only libraries, which never change while serving."""

    def __init__(self) -> None:
        self.kept: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self.kept.get(key)

    def set(self, key: str, content: bytes) -> None:
        if request.path.startswith(_LIBRARIES) and len(self.kept) < 100:
            self.kept[key] = content


def install(server: Flask) -> None:
    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    server.config.update(
        COMPRESS_ALGORITHM=["br", "gzip"],
        COMPRESS_CACHE_BACKEND=_Compressed,
        COMPRESS_CACHE_KEY=lambda asked: asked.path,
    )
    Compress(server)
