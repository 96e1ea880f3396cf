"""A GraphQL server in a process of its own, ours or the peer's."""

import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import orjson
import psutil

from benchmarks.bench import BenchmarkError, Json

HOST = "127.0.0.1"


class AnswerError(BenchmarkError):
    """A status other than 200, or a GraphQL error."""


def request_body(query: str, variables: Json) -> bytes:
    return orjson.dumps({"query": query, "variables": variables})


def data_of(body: bytes, status: int = 200) -> Json:
    if status != 200:
        raise AnswerError(f"status {status}: {body[:300].decode(errors='replace')}")
    answer = orjson.loads(body)
    if answer.get("errors"):
        raise AnswerError(answer["errors"][0]["message"])
    for payload in answer["data"].values():
        if isinstance(payload, dict) and payload.get("userErrors"):
            raise AnswerError(payload["userErrors"][0]["message"])
    return answer["data"]


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}/graphql"

    def connect(self) -> Connection:
        return Connection(HOST, self.port, timeout=120)


class Connection(HTTPConnection):
    def ask(self, body: bytes, *, as_of: int | None = None, token: str | None = None) -> tuple[Json, float]:
        """The data, and the seconds until its last byte."""
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        start = time.perf_counter()
        self.request("POST", "/graphql" if as_of is None else f"/graphql?asOf={as_of}", body, headers)
        response = self.getresponse()
        answer = response.read()
        seconds = time.perf_counter() - start
        return data_of(answer, response.status), seconds

    def first_event(self, body: bytes) -> tuple[Json, float]:
        """Of a subscription, over server-sent events."""
        start = time.perf_counter()
        self.request("POST", "/graphql", body, {"Content-Type": "application/json", "Accept": "text/event-stream"})
        with closing(self), self.getresponse() as response:
            line = next((line for line in response if line.startswith((b"data:", b"{"))), b"")
            seconds = time.perf_counter() - start
        return data_of(line.removeprefix(b"data:"), response.status), seconds


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def started(command: Sequence[str], environment: Mapping[str, str], port: int, log: Path) -> Iterator[Server]:
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        server = Server(port, process.pid)
        while not _answers(server):
            if process.poll() is not None:
                raise BenchmarkError(f"The server did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.05)
        yield server
    finally:
        process.terminate()
        process.wait()


def _answers(server: Server) -> bool:
    try:
        with closing(server.connect()) as connection:
            connection.ask(request_body("{ __typename }", {}))
    except ConnectionError:
        return False
    return True


def resident_mb(pid: int) -> float:
    """Of a process and its children."""
    try:
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 2**20
    except psutil.NoSuchProcess:
        return 0
