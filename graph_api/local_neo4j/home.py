"""The built-in server's folder, and what its supervisor tells other processes through it."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

HOST = "127.0.0.1"
USER = "neo4j"
DATABASE = "neo4j"
LEAST_FREE_MB = 16  # to start with


def bolt_uri(port: int) -> str:
    return f"bolt://{HOST}:{port}"


@dataclass(frozen=True)
class Status:
    pid: int | None = None
    port: int = 0
    ready: bool = False
    failure: str | None = None


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.password = path / "password"
        self.new_password = path / "password.new"  # until the first start has finished
        self.data = path / "data"
        self.conf = path / "conf"
        self.logs = path / "logs"
        self.console_log = self.logs / "console.log"
        self.debug_log = self.logs / "debug.log"
        self.run = path / "run"
        self.status = self.run / "status.json"
        self.gate_lock = self.run / "gate.lock"  # taken in turn to join or leave
        self.holders_lock = self.run / "holders.lock"
        self.supervisor_lock = self.run / "supervisor.lock"
        self.java_lock = self.run / "java.lock"

    @classmethod
    def of(cls, data_dir: Path) -> Self:
        return cls(data_dir.resolve() / "neo4j")

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.conf, self.logs, self.run):
            folder.mkdir(exist_ok=True)

    def lack_of_space(self) -> str | None:
        if shutil.disk_usage(self.path).free >= LEAST_FREE_MB * 2**20:
            return None
        return f"The disk that holds {self.path} is full. Free at least {LEAST_FREE_MB} MB."

    def read_status(self) -> Status:
        try:
            return Status(**json.loads(self.status.read_text()))
        except FileNotFoundError, json.JSONDecodeError:  # a power cut can leave the file empty
            return Status()

    def write_status(self, status: Status) -> None:
        draft = self.status.with_suffix(".draft")
        draft.write_text(json.dumps(asdict(status)))
        draft.replace(self.status)
