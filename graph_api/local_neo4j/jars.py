"""The jars that make up Neo4j, as pinned in `jars.txt`."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from graph_api.local_neo4j.locks import locked
from graph_api.settings import Settings

NEO4J_VERSION = "2026.08.1"
JAR_LIST = Path(__file__).with_name("jars.txt")


class Jar(NamedTuple):
    sha256: str
    size: int
    maven_path: str

    @property
    def name(self) -> str:
        """Led by part of the hash, since two Maven groups may use one file name."""
        return f"{self.sha256[:12]}-{self.maven_path.rpartition('/')[2]}"


def pinned_jars() -> list[Jar]:
    rows = (line.split() for line in JAR_LIST.read_text().splitlines())
    return [Jar(sha256, int(size), maven_path) for sha256, size, maven_path in rows]


def ensure_jars(settings: Settings) -> Path:
    """The folder that holds every jar, after downloading those that are missing or damaged."""
    folder = settings.download_dir.resolve() / f"neo4j-{NEO4J_VERSION}"
    if wanted := _not_intact(pinned_jars(), folder):
        from graph_api.local_neo4j.download import download

        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / "download.lock"):
            if wanted := _not_intact(wanted, folder):  # another data folder's start may have fetched them
                download(wanted, folder, settings.maven_url)
    return folder


def _not_intact(jars: list[Jar], folder: Path) -> list[Jar]:
    return [jar for jar in jars if not (folder / jar.name).exists() or sha256_of(folder / jar.name) != jar.sha256]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
