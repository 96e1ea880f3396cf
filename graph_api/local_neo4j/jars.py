"""The jars that make up Neo4j, as pinned in `jars.txt`."""

import hashlib
from pathlib import Path
from typing import NamedTuple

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

    def is_at(self, path: Path) -> bool:
        return path.is_file() and sha256_of(path) == self.sha256


def pinned_jars() -> list[Jar]:
    rows = (line.split() for line in JAR_LIST.read_text().splitlines())
    return [Jar(sha256, int(size), maven_path) for sha256, size, maven_path in rows]


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
