"""The loaded stores, kept in the work folder. To load one again, remove its folder under `stores/`."""

import shutil
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from benchmarks.attestations import add_chains, add_crowd
from benchmarks.bench import Bench, Json, say
from benchmarks.keys import other_forms_of, survey
from benchmarks.operations import Keys
from benchmarks.peer.data import copy_to_peer
from benchmarks.stores import Neo4j, graph_api, neo4j_in
from benchmarks.watched_import import watched_import
from graph_api.importers.synthetic import write_catalogue

STORES = {"export": "The export", "large": "Large store"}
_GIANTS = {"GiantGroup": "synthetic-giant-group", "GiantWorkload": "synthetic-giant-workload"}


@dataclass(frozen=True)
class Dataset:
    folder: Path
    keys: Keys
    loading: Json  # what was measured while it was loaded

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @contextmanager
    def copy(self) -> Iterator[Path]:
        """A data folder that may be written to."""
        with scratch(self.folder / "copy") as folder:
            shutil.copytree(self.data, folder / "data")
            yield folder / "data"


def size_mb(data: Path, part: str = "databases") -> float:
    """Right only while Neo4j is stopped: until then, part of the store is in its page cache alone."""
    files = (data / "neo4j" / "data" / part).rglob("*")
    return sum(file.stat().st_size for file in files if file.is_file()) / 2**20


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def export_store(bench: Bench) -> Dataset:
    def load(neo4j: Neo4j) -> Json:
        graph_api(neo4j.folder, "import", bench.export)
        keys = survey(neo4j)
        return {"keys": keys | add_chains(neo4j, keys["run"]), "loading": {}}

    return _kept(bench.work / "stores" / bench.export.name.partition(".")[0], load)


def large_store(bench: Bench) -> Dataset:
    """The giant group and workload each hold a tenth of the runs; the crowded run, an attestation for every 100."""

    def load(neo4j: Neo4j) -> Json:
        loading = watched_import(neo4j, synthetic_file(bench, bench.runs, giants=bench.runs // 10), bench.runs)
        say("Drawing keys and adding attestations")
        first_workloads = (
            "MATCH (workload:Workload) WHERE workload.seq IN [1, 2] RETURN workload.digest, workload.manifest"
        )
        named = {orjson.loads(text)["metadata"]["name"]: digest for digest, text in neo4j.cypher(first_workloads)}
        giants = {giant: named[name] for giant, name in _GIANTS.items()}
        keys = survey(neo4j, giants)
        crowded = keys["run"].pop()
        add_crowd(neo4j, crowded, bench.runs // 100)
        keys |= add_chains(neo4j, keys["run"]) | {"giantWorkload": [giants["GiantWorkload"]], "crowdedRun": [crowded]}
        return {"keys": keys, "loading": loading}

    return _kept(bench.work / "stores" / f"synthetic-{bench.runs}", load)


def peer_data(dataset: Dataset, ours: Neo4j) -> Dataset:
    """The peer's copy. It lies beside ours, and goes when ours does."""

    def load(theirs: Neo4j) -> Json:
        copy_to_peer(ours, theirs, dataset.keys)
        return {"keys": {}, "loading": {"log_size": ours.log_size()}}

    return _kept(dataset.folder / "peer", load)


def synthetic_file(bench: Bench, runs: int, *, giants: int = 0) -> Path:
    file = bench.work / "files" / f"synthetic-{runs}-{giants}.jsonl.zst"
    if not file.exists():
        say(f"Generating {runs:,} synthetic runs")
        file.parent.mkdir(exist_ok=True)
        draft = file.with_suffix(".draft")
        with zstd.open(draft, "wb") as packed:
            write_catalogue(packed, runs=runs, seed=1, giant_group=giants, giant_workload=giants)
        draft.replace(file)
    return file


def _kept(folder: Path, load: Callable[[Neo4j], Json]) -> Dataset:
    contents = folder / "contents.json"  # written last, so a load that was cut short starts again
    if not contents.exists():
        say(f"Loading {folder}")
        shutil.rmtree(folder, ignore_errors=True)
        with neo4j_in(folder / "data") as neo4j:
            loaded = load(neo4j)
        contents.write_bytes(orjson.dumps(loaded))
    kept = orjson.loads(contents.read_bytes())
    return Dataset(folder, kept["keys"] | other_forms_of(kept["keys"].get("run", [])), kept["loading"])
