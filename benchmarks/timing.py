"""Times operations and commands one after another. What fails is a figure too, and fails the run at its end."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from random import Random
from statistics import median

from graphql import OperationType

from benchmarks.bench import Bench, BenchmarkError, Json
from benchmarks.markdown import number
from benchmarks.operations import Keys, Operation
from benchmarks.servers import AnswerError, Server, request_body

_FEWEST_SAMPLES = 3  # unless they take ten times as long as was allowed


def _figures(seconds: Sequence[float]) -> Json:
    return {"median_ms": median(seconds) * 1000, "worst_ms": max(seconds) * 1000, "samples": len(seconds)}


def _failure(error: BenchmarkError) -> Json:
    return {"error": " ".join(error.message.split())[:300]}


class Timer:
    """Each operation gets a tenth of `--seconds` on one connection, and new keys for each request."""

    def __init__(self, bench: Bench, server: Server, random: Random) -> None:
        self._bench = bench
        self._server = server
        self._random = random

    def warm_up(self, asked: Mapping[str, Operation], keys: Keys) -> None:
        for operation in asked.values():
            self._sample(operation, keys, self._bench.warmup / len(asked), None, None, fewest=1)

    def time(self, operation: Operation, keys: Keys, *, as_of: int | None = None, token: str | None = None) -> Json:
        first = self._sample(operation, keys, 0, as_of, token)  # Neo4j plans a statement when it first sees it
        return first if "error" in first else self._sample(operation, keys, self._bench.seconds / 10, as_of, token)

    def _sample(
        self,
        operation: Operation,
        keys: Keys,
        seconds: float,
        as_of: int | None,
        token: str | None,
        fewest: int = _FEWEST_SAMPLES,
    ) -> Json:
        samples: list[float] = []
        start = time.perf_counter()
        with closing(self._server.connect()) as connection:
            while not samples or time.perf_counter() - start < seconds * (1 if len(samples) >= fewest else 10):
                variables = operation.draw(keys, self._random)
                body = request_body(operation.text, variables)
                try:
                    if operation.definition.operation is OperationType.SUBSCRIPTION:
                        data, taken = connection.first_event(body)
                    else:
                        data, taken = connection.ask(body, as_of=as_of, token=token)
                    if not any(data.values()):
                        raise AnswerError(f"Nothing was found for {variables}.")
                except AnswerError as error:
                    return _failure(error)
                samples.append(taken)
        return _figures(samples)


class Steps:
    """Times steps that depend on one another, such as a retraction and its reinstatement."""

    def __init__(self) -> None:
        self._samples: dict[str, list[float]] = defaultdict(list)
        self._failures: Json = {}
        self._current = ""

    def take[Result](self, name: str, step: Callable[[], tuple[Result, float]]) -> Result:
        self._current = name
        result, seconds = step()
        self._samples[name].append(seconds)
        return result

    def play(self, *stories: Callable[[], None]) -> None:
        """A step that fails ends its story, and no other."""
        for story in stories:
            try:
                story()
            except BenchmarkError as error:
                self._failures[self._current] = _failure(error)

    def forget_times(self) -> None:
        self._samples.clear()

    def figures(self) -> Json:
        return {name: _figures(samples) for name, samples in self._samples.items()} | self._failures


def median_of(figures: Json) -> str:
    return f"failed: {figures['error']}" if "error" in figures else number(figures["median_ms"])


def slowness(figures: Json) -> float:
    """What failed is slowest of all."""
    return figures.get("median_ms", float("inf"))
