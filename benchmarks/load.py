"""Drives a server with wrk."""

import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

import orjson

from benchmarks.bench import BenchmarkError, Json
from benchmarks.servers import Server, resident_mb

_SCRIPT = Path(__file__).with_name("load.lua")

# Works for as long as its argument returns true, and gives figures of its own.
Meanwhile = Callable[[Callable[[], bool]], Json]


def require_wrk() -> None:
    if not shutil.which("wrk"):
        raise BenchmarkError("Expected wrk on PATH. Install it with your system's package manager.")


def drive(
    server: Server,
    bodies: Sequence[bytes],
    *,
    connections: int,
    seconds: int,
    seed: int,
    meanwhile: Meanwhile = lambda going: {},
) -> Json:
    """Sends bodies drawn at random. One wrong status, GraphQL error or lost request fails the benchmark."""
    with NamedTemporaryFile() as file:
        file.write(b"\n".join(bodies))
        file.flush()
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", f"--script={_SCRIPT}"]
        command = ["wrk", *options, server.url, "--", file.name, str(seed)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as wrk:
            beside = meanwhile(lambda: wrk.poll() is None)
            output, complaint = wrk.communicate()
    if wrk.returncode:
        raise BenchmarkError(f"wrk failed: {complaint or output}")
    counted = orjson.loads(output.splitlines()[-1])
    if counted["failures"] or not counted["requests"]:
        raise BenchmarkError(f"{counted['failures']} failures in {counted['requests']} requests. {complaint}")
    return beside | {
        "per_second": counted["requests"] / counted["micros"] * 1e6,
        "p50_ms": counted["p50"] / 1000,
        "p99_ms": counted["p99"] / 1000,
        "answer_bytes": counted["bytes"] / counted["requests"],
        "server_mb": resident_mb(server.pid),
    }


def warm_up(server: Server, questions: Sequence[Sequence[bytes]], seconds: int, seed: int) -> None:
    """An even mix of the questions, however many keys each has."""
    if seconds > 0:
        most = max(map(len, questions))
        mix = [bodies[index % len(bodies)] for bodies in questions for index in range(most)]
        drive(server, mix, connections=16, seconds=seconds, seed=seed + 1)
