"""Runs every command as a user would, from Python's start to its exit."""

import time
from pathlib import Path
from random import Random

import click
import orjson

from benchmarks.bench import Json
from benchmarks.new_runs import NewRuns
from benchmarks.operations import Keys, operations
from benchmarks.stores import Neo4j, graph_api, neo4j_in, serve
from benchmarks.timing import Steps
from graph_api.cli.main import main

COMMANDS = main.list_commands(click.Context(main))
WHOLE_STORE = ("audit", "backup", "restore", "rebuild", "mirror")
_IDLE = {"GRAPH_API_PLAN_PAGES": "0"}  # a server that does nothing in the background while it is timed
_CHECKED = 100  # results
_TABLE = "--axis-column size --value-column ms --unit ms --operation synthetic-add --gpu H100 --observed-at 2026-08-01"


class Commands:
    def __init__(self, data: Path, files: Path, keys: Keys, random: Random) -> None:
        self._data = data
        self._files = files
        self._keys = keys
        self._random = random
        self._steps = Steps()

    def time_help(self) -> None:
        self._steps.play(
            lambda: self._run("--help"),
            *(lambda name=name: self._run(f"{name} --help") for name in COMMANDS),
        )

    def time_with_neo4j_running(self, neo4j: Neo4j, token: str, *, whole_store: bool) -> None:
        self._steps.play(
            self._query,
            self._trace,
            self._tokens,
            self._check,
            lambda: self._run("download", self._keys["snapshot"][0], "-o", self._files / "snapshot"),
            lambda: self._serve(neo4j),
            lambda: self._import(neo4j),
            lambda: self._sign(token),
            lambda: self._bundle(neo4j),
        )
        if whole_store:
            self._steps.play(
                lambda: self._run("audit"),
                lambda: self._from_outside(neo4j),
                lambda: self._import_both_ways(neo4j),
                self._back_up,
                lambda: self._run("rebuild"),
            )

    def time_with_neo4j_stopped(self) -> None:
        self._steps.play(lambda: self._query(", Neo4j stopped"), lambda: self._trace(", Neo4j stopped"))

    def figures(self) -> Json:
        return self._steps.figures()

    def _run(self, words: str, *arguments: object, detail: str = "", data: Path | None = None) -> str:
        return self._steps.take(words + detail, lambda: graph_api(data or self._data, *words.split(), *arguments))

    def _any_run(self) -> str:
        return self._random.choice(self._keys["run"])

    def _query(self, detail: str = "") -> None:
        variables = orjson.dumps({"run": self._any_run()}).decode()
        self._run("query", operations("questions")["run"].text, "--variables", variables, detail=detail)

    def _trace(self, detail: str = "") -> None:
        self._run("trace", self._any_run(), detail=detail)

    def _tokens(self) -> None:
        token = self._run("token create", "Synthetic contributor", "--role", "contributor")
        self._run("token list")
        self._run("token revoke", token)

    def _serve(self, neo4j: Neo4j) -> None:
        def until_it_answers() -> tuple[None, float]:
            start = time.perf_counter()
            with neo4j.serve(caches=True):
                return None, time.perf_counter() - start

        self._steps.take("serve, to its first answer", until_it_answers)

    def _import(self, neo4j: Neo4j) -> None:
        file = self._files / "run.json"
        file.write_text(NewRuns(neo4j, [self._random.choice(self._keys["largeGroup"])], self._random).document())
        self._run("import", file, detail=", one run")

    def _check(self) -> None:
        file, commit = self._files / "synthetic.csv", self._random.randbytes(20).hex()
        file.write_text("size,ms\n" + "".join(f"{size},{size}\n" for size in range(1, _CHECKED + 1)))
        arguments = [file, *_TABLE.split(), "--commit", commit]
        self._run("import", *arguments, detail=f", {_CHECKED} results")
        self._run("check", *arguments, "--against", commit, detail=f", {_CHECKED} results")

    def _sign(self, token: str) -> None:
        key, signed_in = self._files / "key.pem", ("--token", token)
        self._run("key create", key)
        self._run("key register", key, *signed_in)
        self._run("attest", self._any_run(), "--kind", "REPRODUCED", "--key", key, *signed_in)
        self._run("key list", *signed_in)
        self._run("key retire", key, *signed_in)
        self._run("key compromised", key, *signed_in)

    def _bundle(self, neo4j: Neo4j) -> None:
        file = self._files / "bundle"
        self._run("bundle", self._any_run(), "-o", file)
        self._run("verify", file, "--log-key", _log_key(neo4j))

    def _from_outside(self, neo4j: Neo4j) -> None:
        with serve(neo4j.folder, _IDLE) as server:
            arguments = server.url, "--log-key", _log_key(neo4j)
            self._run("audit --url", *arguments, data=self._files / "auditor")
            self._run("mirror", *arguments, detail=", into a new folder", data=self._files / "mirror")

    def _import_both_ways(self, neo4j: Neo4j) -> None:
        """The store's own file, each time into an empty store whose Neo4j has just started."""
        file, detail = self._files / "whole", ", the whole file"
        graph_api(self._data, "download", self._keys["snapshot"][0], "-o", file)
        with neo4j_in(self._files / "imported") as empty:
            empty.log_size()  # sets the store up, as a server's start does
            self._run("import", file, detail=detail, data=empty.folder)
        # The token speaks for every source, so that the server writes the same graph.
        slugs = ["kernelindex", *(slug for [slug] in neo4j.cypher("MATCH (source:Source) RETURN source.slug"))]
        grants = [f"--source={slug}" for slug in slugs]
        with neo4j_in(self._files / "sent") as empty, serve(empty.folder, _IDLE) as server:
            token, _ = graph_api(empty.folder, "token", "create", "Synthetic sender", "--role=maintainer", *grants)
            self._run("import --url", server.url, file, "--token", token, detail=detail)

    def _back_up(self) -> None:
        file = self._files / "backup"
        self._run("backup", file)
        self._run("restore", file, detail=", into a new folder", data=self._files / "restored")


def _log_key(neo4j: Neo4j) -> str:
    return neo4j.ask("{ log { verifierKey } }")["log"]["verifierKey"]
