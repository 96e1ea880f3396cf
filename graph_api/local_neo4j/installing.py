"""Makes sure that the download folder holds every pinned jar, intact."""

from pathlib import Path

from graph_api.local_neo4j.jars import NEO4J_VERSION, Jar, pinned_jars
from graph_api.local_neo4j.locks import locked
from graph_api.settings import Settings
lazy from graph_api.local_neo4j.download import download


def ensure_jars(settings: Settings) -> Path:
    """The folder that holds every jar, after downloading those that are missing or damaged."""
    folder = settings.download_dir.resolve() / f"neo4j-{NEO4J_VERSION}"
    if wanted := _not_intact(pinned_jars(), folder):
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / "download.lock"):
            if wanted := _not_intact(wanted, folder):  # another data folder's start may have fetched them
                download(wanted, folder, settings.maven_url)
    return folder


def _not_intact(jars: list[Jar], folder: Path) -> list[Jar]:
    return [jar for jar in jars if not jar.is_at(folder / jar.name)]
