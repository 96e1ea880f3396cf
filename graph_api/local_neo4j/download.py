"""Fetching jars from a Maven repository. A jar gets its final name only once its hash is right."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import httpx
from jgo.constants import MAVEN_CENTRAL_URL
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from graph_api.errors import ExpectedError
from graph_api.local_neo4j.jars import NEO4J_VERSION, Jar, sha256_of

CONNECTIONS = 8
RETRY_PAUSES = (0.2, 1.0)


def download(jars: list[Jar], folder: Path, mirror: str | None) -> None:
    total = sum(jar.size for jar in jars)
    print(f"Downloading Neo4j {NEO4J_VERSION} ({len(jars)} jars, {total / 1e6:.0f} MB) to {folder}", file=sys.stderr)
    progress = Progress(BarColumn(), DownloadColumn(), TimeRemainingColumn(), console=Console(stderr=True))
    pool = ThreadPoolExecutor(CONNECTIONS)
    with _client() as client, progress:
        task = progress.add_task("", total=total)
        try:
            fetches = {pool.submit(_fetch, client, mirror, jar, folder): jar for jar in jars}
            for fetch in as_completed(fetches):
                fetch.result()
                progress.advance(task, fetches[fetch].size)
        finally:
            pool.shutdown(cancel_futures=True)


def download_quietly(jar: Jar, folder: Path, mirror: str | None) -> None:
    with _client() as client:
        _fetch(client, mirror, jar, folder)


def _client() -> httpx.Client:
    return httpx.Client(follow_redirects=True, timeout=60)


def _fetch(client: httpx.Client, mirror: str | None, jar: Jar, folder: Path) -> None:
    repository = (mirror or MAVEN_CENTRAL_URL).rstrip("/")
    draft = folder / f"{jar.name}.part"
    try:
        for pause in (*RETRY_PAUSES, None):
            try:
                _save(client, f"{repository}/{jar.maven_path}", draft, jar.size)
                break
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                if pause is None:
                    raise _failure(jar, error) from None
                time.sleep(pause)
        if (found := sha256_of(draft)) != jar.sha256:
            raise ExpectedError(
                "DOWNLOAD_CORRUPT",
                f"The Maven repository sent a {jar.maven_path} with SHA-256 {found}, not {jar.sha256}. It was dropped.",
            )
        draft.replace(folder / jar.name)
    finally:
        draft.unlink(missing_ok=True)


def _save(client: httpx.Client, url: str, path: Path, size: int) -> None:
    with client.stream("GET", url) as response, path.open("wb") as file:
        for chunk in response.raise_for_status().iter_bytes():
            file.write(chunk)
            if file.tell() > size:
                break  # it cannot be the pinned jar, and might never end


def _failure(jar: Jar, error: Exception) -> ExpectedError:
    # A status error's own text has the URL, and so any password of the mirror.
    cause = f"HTTP {error.response.status_code}" if isinstance(error, httpx.HTTPStatusError) else repr(error)
    return ExpectedError(
        "DOWNLOAD_FAILED",
        f"Could not download {jar.maven_path}: {cause}. Run the command again to fetch the rest, "
        "or name a Maven mirror in GRAPH_API_MAVEN_URL.",
    )
