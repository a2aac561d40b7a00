"""Settings. Each is read from the environment as BLOOMWHEEL_ and its name in capitals."""

import re
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from models.errors import BloomwheelError


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


_LIST = (NoDecode, BeforeValidator(_split))
_Origin = Annotated[str, Field(pattern=r"^https?://(\*\.)?[A-Za-z0-9.-]+(:[0-9]+)?$")]

# A secret is sent to it, so only this machine may be reached without HTTPS.
_SecureUrl = Annotated[
    str, Field(pattern=r"^(https://\S+|http://(localhost|127\.0\.0\.1)(:[0-9]+)?(/\S*)?)?$")
]
# Each secret, with the settings that are of no use without it, nor it without them.
_SET_TOGETHER = {
    "oidc_client_secret": ("oidc_issuer", "oidc_client_id"),
    "smtp_client_secret": ("smtp_token_url", "smtp_client_id"),
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BLOOMWHEEL_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: Path.home() / ".bloomwheel")
    database_url: SecretStr = SecretStr("")
    redis_url: SecretStr = SecretStr("")
    run_worker: bool = True

    url_prefix: str = Field(default="", pattern=r"^(/[A-Za-z0-9._-]+)*$")
    frame_parents: Annotated[tuple[_Origin, ...], *_LIST] = ()
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], *_LIST] = ()
    sso_header: str = Field(default="", pattern=r"^[A-Za-z0-9-]*$")
    sso_secret: SecretStr = SecretStr("")
    sso_role: Literal["none", "viewer", "editor"] = "none"
    oidc_issuer: _SecureUrl = ""
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr = SecretStr("")

    watch_folder: Path | None = None
    export_folder: Path | None = None
    usgs_url: str = "https://api.waterdata.usgs.gov"
    # Not shown, since it may end in a paid key.
    open_meteo_url: str = Field(default="https://archive-api.open-meteo.com/v1/archive", repr=False)

    time_zone: ZoneInfo | None = None  # the machine's own
    daily_at: time | Literal["off"] = time(6)
    retrain_days: int = Field(default=90, ge=1)
    public_url: str = ""
    notify_emails: Annotated[tuple[str, ...], *_LIST] = ()
    mail_from: str = "bloomwheel@localhost"
    smtp_host: str = "localhost"
    smtp_port: int = 587
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_user: str = ""
    smtp_password: SecretStr = SecretStr("")
    smtp_token_url: _SecureUrl = ""
    smtp_client_id: str = ""
    smtp_client_secret: SecretStr = SecretStr("")
    webhook_url: SecretStr = SecretStr("")
    webhook_format: Literal["plain", "teams"] = "plain"

    @field_validator("sso_secret")
    @classmethod
    def _require_a_long_secret(cls, secret: SecretStr) -> SecretStr:
        if not re.fullmatch(r"([!-~]{32,})?", secret.get_secret_value()):
            raise ValueError("give 32 or more random letters and digits")
        return secret

    @field_validator(*_SET_TOGETHER)
    @classmethod
    def _require_all_or_none(cls, secret: SecretStr, info: ValidationInfo) -> SecretStr:
        others = _SET_TOGETHER[str(info.field_name)]
        if any(bool(info.data.get(name)) != bool(secret) for name in others):
            names = " and ".join(f"BLOOMWHEEL_{name.upper()}" for name in others)
            raise ValueError(f"set it together with {names}")
        return secret

    @property
    def has_single_sign_on(self) -> bool:
        return bool(self.sso_header or self.oidc_issuer)


def from_environment() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"BLOOMWHEEL_{str(fault['loc'][0]).upper()}"
        raise BloomwheelError(
            f"The setting {name} is not valid. {fault['msg'].replace('Value error, ', 'Please ')}."
        ) from None
