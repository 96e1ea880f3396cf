"""Signs checkpoints. The key and the last checkpoint stay in the data folder, outside Neo4j and its backups.

Neo4j holds the log's origin and the public half of its key. So the origin outlives the key, and a machine without the
key can tell that it must not make another.
"""

import asyncio
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from graph_api.atomic import replacing
from graph_api.errors import ExpectedError
from graph_api.ledger import merkle
from graph_api.ledger.checkpoint import Checkpoint, SignerKey, VerifierKey
from graph_api.services.mirroring.checkpoints import SeenCheckpoints
from graph_api.store.db.database import Database
from graph_api.store.db.statements import statement
from graph_api.store.read.log import LogIdentity, identity_of_log, refuse_on_mirror, subtree_hashes
lazy from graph_api.store.store import Store


@dataclass(frozen=True)
class KeyFolder:
    """One log's part of a data folder. Each key has its own last checkpoint, and no key is ever deleted."""

    data_dir: Path
    origin: str

    @property
    def key_file(self) -> Path:
        return self.data_dir / "log" / sha256(self.origin.encode()).hexdigest()[:16] / "log.key"

    def checkpoint_file(self, signer: SignerKey) -> Path:
        return self.key_file.with_name(_checkpoint_name(signer))

    def signer(self) -> SignerKey | None:
        try:
            return read_signer(self.key_file) if self.key_file.exists() else None
        except ExpectedError:
            raise ExpectedError(
                "BAD_KEY",
                "The data folder's `log.key` is damaged. Run `graph-api restore --log-key FILE` with a copy of it. If "
                "there is none, run `graph-api restore --new-log-key` and give auditors the new key.",
            ) from None

    def last_checkpoint(self, signer: SignerKey) -> Checkpoint | None:
        return checkpoint_in(self.key_file.parent, signer)

    def seen(self, key: VerifierKey) -> SeenCheckpoints:
        return SeenCheckpoints(self.key_file.parent, key)

    def held_or_new(self) -> SignerKey:
        with self._locked():
            return self.signer() or self._save(self.key_file, SignerKey.generate(self.origin))

    def install(self, signer: SignerKey) -> None:
        with self._locked():
            try:
                if (former := self.signer()) and former.text != signer.text:
                    self._save(self.checkpoint_file(former).with_suffix(".former-key"), former)
            except ExpectedError as error:
                if error.code != "BAD_KEY":
                    raise
                name = sha256(self.key_file.read_bytes()).hexdigest()[:8]
                self.key_file.replace(self.key_file.with_name(f"{name}.damaged-key"))
            self._save(self.key_file, signer)

    def advance(self, signer: SignerKey, last: Checkpoint | None, note: str) -> bool:
        """Keeps `note`, unless another process has kept one since `last`."""
        with self._locked():
            if self.last_checkpoint(signer) != last:
                return False
            with replacing(self.checkpoint_file(signer)) as file:
                file.write(note.encode())
            return True

    def _save(self, path: Path, signer: SignerKey) -> SignerKey:
        with replacing(path) as file:
            file.write(f"{signer.text}\n".encode())
        return signer

    def _locked(self) -> FileLock:
        self.key_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.key_file.with_name("lock"), mode=0o600)


def read_signer(path: Path) -> SignerKey:
    return SignerKey.parse(path.read_text(encoding="utf-8-sig", errors="replace"))


def checkpoint_in(folder: Path, signer: SignerKey) -> Checkpoint | None:
    """The last one that the key signed there."""
    path = folder / _checkpoint_name(signer)
    try:
        return signer.verifier.open(path.read_text(encoding="utf-8", errors="replace")) if path.exists() else None
    except ExpectedError as error:
        raise ExpectedError(
            error.code, f"The key's last checkpoint, {path.name}, is damaged. {error.message}"
        ) from None


def _checkpoint_name(signer: SignerKey) -> str:
    return f"{signer.verifier.key_hash.hex()}.checkpoint"


async def log_origin(store: Store) -> str:
    """The log's name. It is made with the store and survives every restore and change of key."""
    return (await identity_of_log(store.database)).origin


async def verifier_key(store: Store) -> str:
    """Any machine can tell it, but one that holds the key does not take Neo4j's word for it."""
    log = await identity_of_log(store.database)
    if log.verifier_key and (log.mirror_of or not KeyFolder(store.settings.data_dir, log.origin).key_file.exists()):
        return log.verifier_key
    return (await _signer(store, log)).verifier.text


async def checkpoint(store: Store, size: int | None = None) -> str:
    """A signed checkpoint of the head, or of an earlier `size`."""
    while True:
        log = await identity_of_log(store.database)
        if log.mirror_of:
            return await _origins_checkpoint(store, log, log.size if size is None else size)
        folder, signer = KeyFolder(store.settings.data_dir, log.origin), await _signer(store, log)
        last = folder.last_checkpoint(signer)
        if last and last.size > log.size:
            # Another process may have signed a later head since we read ours.
            log = await identity_of_log(store.database)
            if last.size > log.size:
                raise _contradiction(last, f"now holds only {log.size}")
        signed = log.size if size is None else size
        note = signer.sign(signed, await _root_agreeing_with(store.database, signed, last))
        if (last and signed <= last.size) or await asyncio.to_thread(folder.advance, signer, last, note):
            return note


async def _origins_checkpoint(store: Store, log: LogIdentity, size: int) -> str:
    seen = KeyFolder(store.settings.data_dir, log.origin).seen(VerifierKey.parse(log.verifier_key or ""))
    if note := await asyncio.to_thread(seen.at, size):
        return note
    message = f"A mirror signs nothing, and this one saw no checkpoint of size {size}. Ask its origin: {log.mirror_of}"
    raise ExpectedError("READ_ONLY_MIRROR", message)


async def adopt_key(store: Store, signer: SignerKey) -> None:
    """Makes this the key that signs the log from now on."""
    await refuse_on_mirror(store.database)
    origin = await log_origin(store)
    check_origin(signer, origin)
    # In this order, a key that a kill leaves in the folder is known to be that of this store.
    await amend_head(store.database, verifierKey=signer.verifier.text)
    await asyncio.to_thread(KeyFolder(store.settings.data_dir, origin).install, signer)


def check_origin(signer: SignerKey, origin: str) -> None:
    if signer.origin != origin:
        raise ExpectedError("BAD_KEY", f"Expected the key of log {origin!r}, found that of {signer.origin!r}.")


async def amend_head(database: Database, **properties: str | None) -> None:
    """Also empties every process's caches."""
    await database.rows(statement("log/amend_head"), {"properties": properties})


async def _signer(store: Store, log: LogIdentity) -> SignerKey:
    if log.restoring:
        raise ExpectedError("RESTORE_UNFINISHED", "The log is being restored. Nothing is signed until that is done.")
    folder, claimed = KeyFolder(store.settings.data_dir, log.origin), log.verifier_key
    signer = folder.signer() if claimed else await asyncio.to_thread(folder.held_or_new)
    if signer and not claimed:
        [[claimed]] = await store.database.rows(statement("log/claim_key"), {"key": signer.verifier.text})
    if signer is None or signer.verifier.text != claimed:
        raise ExpectedError(
            "LOG_KEY_MISSING",
            f"This log is signed by key {claimed}, which this machine's data folder does not hold. Copy the key from "
            "the machine that has it and run `graph-api restore --log-key FILE`. If it is lost, run "
            "`graph-api restore --new-log-key` and give auditors the new key.",
        )
    return signer


async def _root_agreeing_with(database: Database, size: int, last: Checkpoint | None) -> bytes:
    """Stored hashes are not trusted: a proof must tie the root to the last checkpoint, whichever is the earlier."""
    low, high = sorted((size, last.size if last else size))
    hashes = await subtree_hashes(database, merkle.root_subtrees(size) + merkle.consistency_subtrees(low, high))
    root = merkle.root(size, hashes)
    if last:
        old, new = (last.root, root) if last.size <= size else (root, last.root)
        try:
            merkle.verify_consistency(low, old, high, new, merkle.consistency_proof(low, high, hashes))
        except ExpectedError:
            raise _contradiction(last, "no longer starts with those entries") from None
    return root


def _contradiction(last: Checkpoint, finding: str) -> ExpectedError:
    return ExpectedError(
        "LOG_CONTRADICTED",
        f"This server signed a checkpoint of {last.size} entries, and the log {finding}: it was restored from an "
        "older backup, rolled back or rewritten. Nothing is signed for it. Restore a backup that holds those entries. "
        "Or accept the loss: run `graph-api restore --new-log-key`, and give auditors the new key and the reason.",
    )
