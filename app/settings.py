"""The installation's settings, from COUNTERSIGN_* environment variables."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.domain.errors import Misconfigured
from app.domain.terms import Currency

_CommaList = Annotated[
    list[str], NoDecode, BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)
]


def _cores() -> int:
    """Those that this process may use: a container's quota can be far less than the machine has."""
    from joblib import cpu_count

    return min(int(cpu_count()), 256)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="COUNTERSIGN_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("countersign-data")
    database_url: SecretStr | None = None
    database_connections: int = Field(12, ge=2, le=1000)
    database_timeout_seconds: float = Field(10, ge=1, le=3600)
    encryption_key: SecretStr | None = None
    calibration_file: Path | None = None

    workers: int = Field(default_factory=_cores, ge=1, le=256)
    queue_per_worker: int = Field(16, ge=0)
    upload_memory_mb: int = Field(256, ge=64)
    profile_cache_mb: int = Field(32, ge=1)
    server_runs_jobs: bool = True

    copies_across_customers: bool = True
    lockout_failures: int = Field(5, ge=0, le=1000)
    lockout_window_minutes: int = Field(24 * 60, ge=1)
    lockout_minutes: int = Field(24 * 60, ge=1)

    routing_numbers: _CommaList = []
    on_us_pattern: re.Pattern[str] | None = None
    cash_letter_currency: Currency = "USD"

    cors_origins: _CommaList = []
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    @property
    def self_contained(self) -> bool:
        """The database and the key are in the data folder, and the server runs the jobs."""
        return self.database_url is None

    @field_validator("on_us_pattern")
    @classmethod
    def _names_the_account(cls, pattern: re.Pattern[str] | None) -> re.Pattern[str] | None:
        if pattern and "account" not in pattern.groupindex:
            raise ValueError("it needs a group (?P<account>...)")
        return pattern

    @field_validator("routing_numbers")
    @classmethod
    def _has_nine_digits(cls, numbers: list[str]) -> list[str]:
        numbers = [number.replace("-", "") for number in numbers]
        if odd := [number for number in numbers if not re.fullmatch(r"[0-9]{8,9}", number)]:
            raise ValueError(f"{odd[0]!r} is not a routing number: nine digits, or eight without the check digit")
        return numbers

    @field_validator("cors_origins")
    @classmethod
    def _is_an_allow_list(cls, origins: list[str]) -> list[str]:
        if "*" in origins:
            raise ValueError("list the origins; * is not allowed")
        return origins


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"COUNTERSIGN_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise Misconfigured("\n".join(faults)) from None
