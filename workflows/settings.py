"""Settings. Each is read from the environment as BLOOMWHEEL_ and its name in capitals."""

from pathlib import Path

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BLOOMWHEEL_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: Path.home() / ".bloomwheel")
    allowed_hosts: str = "localhost,127.0.0.1"
    watch_folder: Path | None = None
    usgs_url: str = "https://api.waterdata.usgs.gov"
    open_meteo_url: str = "https://archive-api.open-meteo.com/v1/archive"
