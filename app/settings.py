"""The installation's settings, from COUNTERSIGN_* environment variables."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.domain.errors import Misconfigured
from app.domain.terms import Currency
from app.formats.on_us import DEFAULT_PATTERN

_CommaList = Annotated[
    list[str], NoDecode, BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)
]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="COUNTERSIGN_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("countersign-data")
    database_url: SecretStr | None = None
    encryption_key: SecretStr | None = None
    calibration_file: Path | None = None

    workers: int = Field(default_factory=_cores, ge=1, le=256)
    queue_per_worker: int = Field(16, ge=0)
    upload_memory_mb: int = Field(256, ge=64)
    profile_cache_mb: int = Field(32, ge=1)
    server_runs_jobs: bool = True

    lockout_failures: int = Field(5, ge=0, le=1000)
    lockout_window_minutes: int = Field(24 * 60, ge=1)
    lockout_minutes: int = Field(24 * 60, ge=1)

    on_us_pattern: re.Pattern[str] = DEFAULT_PATTERN
    cash_letter_currency: Currency = "USD"

    cors_origins: _CommaList = []
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    @field_validator("on_us_pattern")
    @classmethod
    def _names_the_account(cls, pattern: re.Pattern[str]) -> re.Pattern[str]:
        if "account" not in pattern.groupindex:
            raise ValueError("it needs a group (?P<account>...)")
        return pattern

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
