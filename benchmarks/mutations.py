"""Sends every mutation, with new inputs each round. It corrects for good only the runs that it publishes."""

import time
from contextlib import closing
from random import Random
from typing import Any

from benchmarks.bench import Json
from benchmarks.new_runs import NewRuns
from benchmarks.operations import Keys, operations
from benchmarks.servers import Server, request_body
from benchmarks.stores import Neo4j
from benchmarks.timing import Steps
from graph_api.ledger.keys import generate_key, prove_possession, public_key_pem
from graph_api.ledger.statements import sign_attestation
from graph_api.services.log_key import log_origin
from graph_api.services.tokens import caller_of
from graph_api.times import time_of

_REASON = "Synthetic, for a benchmark."


class Mutations:
    def __init__(self, neo4j: Neo4j, server: Server, token: str, keys: Keys, random: Random) -> None:
        self.signing_keys: list[str] = []
        self._neo4j = neo4j
        self._server = server
        self._token = token
        self._keys = keys
        self._random = random
        self._actor = neo4j.run(caller_of(neo4j.store, token)).actor
        self._origin = neo4j.run(log_origin(neo4j.store))
        self._asked = operations("mutations")
        self._steps = Steps()

    def time(self, rounds: int) -> Json:
        stories = self._correct, self._retract_implementation, self._moderate, self._report, self._sign
        self._steps.play(*stories)
        self._steps.forget_times()  # Neo4j plans a statement when it first sees it
        self._steps.play(*stories * rounds)
        return self._steps.figures()

    def _send(self, mutation: str, detail: str = "", **given: Any) -> Any:
        body = request_body(self._asked[mutation].text, {"input": given})
        with closing(self._server.connect()) as connection:
            data = self._steps.take(mutation + detail, lambda: connection.ask(body, token=self._token))
        return data[mutation]["written"]

    def _any(self, kind: str) -> str:
        return self._random.choice(self._keys[kind])

    def _correct(self) -> None:
        runs = NewRuns(self._neo4j, [self._any("largeGroup")], self._random)
        older, newer = (self._send("publish", document=runs.document())[0]["digest"] for _ in range(2))
        self._send("retract", target=newer, reason=_REASON)
        self._send("reinstate", target=newer, reason=_REASON)
        self._send("supersede", run=older, by=newer, reason=_REASON)

    def _retract_implementation(self) -> None:
        target = self._any("implementation")
        for mutation in ("retract", "reinstate"):
            self._send(mutation, " an implementation", target=target, reason=_REASON)

    def _moderate(self) -> None:
        remark = self._send("attest", subject=self._any("run"), kind="ENVIRONMENT_NOTE", text=_REASON)["digest"]
        self._send("attest", " a reply", subject=self._any("chainEnd"), kind="REPLY", text=f"Synthetic, on {remark}.")
        for run in self._keys.get("crowdedRun", ()):
            self._send("attest", " on the crowded run", subject=run, kind="REPRODUCED", text=f"Synthetic, on {remark}.")
        for mutation in ("hide", "unhide", "erase"):
            self._send(mutation, target=remark)

    def _report(self) -> None:
        report = self._send("report", run=self._any("run"), text=f"Synthetic report {time.time_ns()}.")["digest"]
        self._send("resolveReport", report=report, outcome="DISMISSED", reason=_REASON)

    def _sign(self) -> None:
        private = generate_key()
        proof = prove_possession(private, origin=self._origin, actor=self._actor)
        key = self._send("registerKey", publicKey=public_key_pem(private.public_key()), proof=proof)["digest"]
        self.signing_keys.append(key)
        now = time_of(time.time_ns() // 1000)
        said = {"kind": "REPRODUCED", "signer": self._actor, "audience": self._origin, "claimedAt": now}
        self._send("attestSigned", envelope=sign_attestation(self._any("run"), said, private))
        self._send("retireKey", key=key)
        self._send("declareKeyCompromised", key=key)
