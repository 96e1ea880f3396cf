"""The five questions: their keys, and what it means for two answers to be the same."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random
from typing import Any

from benchmarks.bench import BenchmarkError, Json
from benchmarks.operations import Keys, Operation
from benchmarks.servers import Server, request_body

KEYS_DRAWN = {"run": 2000, "ranking": 2000, "across": 2000, "page": 200, "chain": 200}  # or all, if there are fewer
QUESTIONS = tuple(KEYS_DRAWN)

Answers = list[list[Json]]

_CONNECTIONS, _SHARE = 8, 25  # for checking answers
# Where we nest a value and the peer stores it on the node.
_STORED_FLAT = {"primary.value": "value", "environment.gpu.model": "gpuModel", "author.name": "authorName"}


def draw(asked: Mapping[str, Operation], names: Sequence[str], keys: Keys, random: Random) -> dict[str, list[Json]]:
    """The variables of each question. A variant is named after its question and a comma."""
    drawn = {}
    for name in names:
        [variable] = asked[name].variables
        chosen = random.sample(keys[variable], min(KEYS_DRAWN[name.partition(",")[0]], len(keys[variable])))
        drawn[name] = [{variable: key} for key in chosen]
    return drawn


def bodies_of(asked: Mapping[str, Operation], drawn: Mapping[str, list[Json]]) -> dict[str, list[bytes]]:
    return {name: [request_body(asked[name].text, each) for each in variables] for name, variables in drawn.items()}


def answers_of(server: Server, bodies: Sequence[bytes], as_of: int | None = None) -> Answers:
    """Each answer as its rows, in order. An empty one is an error: it would be quick, and prove nothing."""

    def ask(share: Sequence[bytes]) -> Answers:
        with closing(server.connect()) as connection:
            return [rows_of(connection.ask(body, as_of=as_of)[0]) for body in share]

    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        shares = [bodies[start : start + _SHARE] for start in range(0, len(bodies), _SHARE)]
        answers = [rows for share in pool.map(ask, shares) for rows in share]
    if not all(answers):
        raise BenchmarkError(f"Expected rows, found none for {bodies[answers.index([])].decode()}")
    return answers


def require_same(side: str, bodies: Sequence[bytes], answers: Answers, expected: Answers) -> None:
    for body, found, wanted in zip(bodies, answers, expected, strict=True):
        if found != wanted:
            rows = next(((a, b) for a, b in zip(wanted, found, strict=False) if a != b), None)
            first, second = rows or (f"{len(wanted)} rows", f"{len(found)} rows")
            raise BenchmarkError(f"{side} differs on {body.decode()}\nExpected {first}\nFound {second}")


def rows_of(data: Any) -> list[Json]:
    """The runs or attestations of an answer, in a form that is the same for both schemas."""
    while isinstance(data, dict) and len(data) == 1:
        [data] = data.values()
    return [_leaves(row) for row in (data if isinstance(data, list) else [data]) if row]


def _leaves(node: Json, prefix: str = "") -> Json:
    leaves = {}
    for name, value in node.items():
        if isinstance(value, list):
            [value] = value or [None]
        if isinstance(value, dict):
            leaves |= _leaves(value, f"{prefix}{name}.")
        elif value is not None:
            leaves[_STORED_FLAT.get(prefix + name, prefix + name)] = value
    return leaves
