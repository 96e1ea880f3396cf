"""Every `GRAPH_API_*` setting."""

from pathlib import Path
from typing import Annotated

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from graph_api.errors import ExpectedError

APPLICATION = "kernel-provenance-graph"

Folder = Annotated[Path, AfterValidator(Path.expanduser)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRAPH_API_", env_ignore_empty=True, frozen=True)

    data_dir: Folder = user_data_path(APPLICATION)
    download_dir: Folder = user_cache_path(APPLICATION)
    maven_url: str | None = None
    url: str | None = None  # of a server, for the commands that can work against one

    neo4j_uri: str | None = None
    neo4j_user: str = "neo4j"
    neo4j_password: SecretStr | None = None
    neo4j_database: str = "neo4j"
    neo4j_heap_mb: int | None = Field(default=None, ge=256)
    neo4j_page_cache_mb: int | None = Field(default=None, ge=16)
    neo4j_java_options: str = ""  # space-separated

    cache_mb: int = Field(default=256, ge=0)
    deadline_seconds: float = Field(default=10, gt=0)
    max_cost: int = Field(default=100_000, gt=0)
    max_answer_mb: int = Field(default=32, gt=0)

    allowed_hosts: str = ""  # comma-separated, as is the next
    allowed_origins: str = ""
    witnesses: str = ""  # each as `KEY URL`
    private_reads: bool = False
    access_log: bool = False
    plan_pages: bool = True
    max_body_mb: int = Field(default=16, gt=0)
    max_import_mb: int = Field(default=1024, gt=0)
    max_import_seconds: float = Field(default=1800, gt=0)
    max_in_flight: int = Field(default=512, gt=0)
    max_subscriptions: int = Field(default=1000, gt=0)
    writes_per_minute: int = Field(default=6000, ge=0)


def read_settings(*, for_store: bool = True) -> Settings:
    """`for_store` is for a command that opens the store itself."""
    try:
        settings = Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        name = f"GRAPH_API_{str(problem['loc'][0]).upper()}"
        raise ExpectedError("SETTING_INVALID", f"{name}: {problem['msg']}.") from None
    if settings.url and for_store:
        message = "GRAPH_API_URL names a server, and this command works only on the store itself. Unset it to go on."
        raise ExpectedError("SETTING_INVALID", message)
    return settings
