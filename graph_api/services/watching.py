"""Holds another machine's log to what it has signed before. An audit from outside and a mirror both start here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from graph_api.atomic import replacing
from graph_api.client.log import RemoteLog
from graph_api.client.server import Server
from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import VerifierKey
from graph_api.ledger.cosignatures import WitnessKey
from graph_api.services.log_key import KeyFolder


@dataclass(frozen=True)
class Watch:
    data_dir: Path
    key: VerifierKey
    witnesses: Sequence[WitnessKey] = ()

    async def open(self, server: Server, earlier: Iterable[str]) -> RemoteLog:
        """As `RemoteLog.open`. Its head must extend the `earlier` checkpoints, which a cosigned one may lag behind."""
        head = log = await RemoteLog.open(server, self.key, self.witnesses)
        if self.witnesses:
            head = await RemoteLog.open(server, self.key)
        for note in (*earlier, log.note):
            await self.check_extends(head, note)
        return log

    async def check_extends(self, log: RemoteLog, earlier: str) -> None:
        """If it does not, both checkpoints are kept: the key has signed them, so they need nobody's word."""
        try:
            await log.check_extends(self.key.open(earlier))
        except ExpectedError as error:
            if error.code != "LOG_CONTRADICTED":
                raise
            folder = self._made(self._folder / f"evidence-{sha256((earlier + log.note).encode()).hexdigest()[:8]}")
            _save(folder / "earlier.checkpoint", earlier)
            _save(folder / "later.checkpoint", log.note)
            raise ExpectedError(error.code, f"{error.message} Both signed checkpoints are kept in {folder}.") from None

    def last_audited(self) -> str | None:
        if not self._audited.exists():
            return None
        try:
            self.key.open(note := self._audited.read_text(encoding="utf-8", errors="replace"))
        except ExpectedError as error:
            raise ExpectedError(error.code, f"{self._audited} is damaged. {error.message}") from None
        return note

    def remember_audited(self, note: str) -> None:
        with FileLock(self._made(self._folder) / "lock", mode=0o600):
            last = self.last_audited()
            if last is None or self.key.open(last).size <= self.key.open(note).size:
                _save(self._audited, note)

    @property
    def _folder(self) -> Path:
        return KeyFolder(self.data_dir, self.key.origin).key_file.parent

    @property
    def _audited(self) -> Path:
        return self._folder / f"{self.key.key_hash.hex()}.audited"

    def _made(self, folder: Path) -> Path:
        try:
            for each in (self.data_dir, folder):
                each.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            message = f"Could not make {folder}: {error.strerror}. Set GRAPH_API_DATA_DIR to a folder of yours."
            raise ExpectedError("FILE_UNWRITABLE", message) from None
        return folder


def _save(path: Path, note: str) -> None:
    with replacing(path) as file:
        file.write(note.encode())
