"""Keeps a key that is brought to a store from signing a second history."""

from pathlib import Path
from typing import NamedTuple

from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import Checkpoint, SignerKey
from graph_api.services.log_key import KeyFolder, adopt_key, check_origin, checkpoint_in
from graph_api.store.read.log import LogIdentity, identity_of_log, root_hash
from graph_api.store.store import Store


class History(NamedTuple):
    """What the operator gives to show what a key has signed."""

    beside: Path | None = None  # the folder of the key's file
    since: str | None = None  # its last checkpoint
    latest: bool = False  # the operator's word that it has signed nothing later


NOTHING_KNOWN = History()


def checkpoints_to_honour(folder: KeyFolder, signer: SignerKey, log: LogIdentity, history: History) -> list[Checkpoint]:
    """Raises if nothing shows what the key has signed, unless it is this store's key already."""
    check_origin(signer, folder.origin)
    found = [
        folder.last_checkpoint(signer),
        checkpoint_in(history.beside, signer) if history.beside else None,
        None if history.since is None else signer.verifier.open(history.since),
    ]
    if not any(found) and not history.latest and log.verifier_key != signer.verifier.text:
        raise ExpectedError(
            "CHECKPOINT_NEEDED",
            "The log's key has no last checkpoint beside it, so it may have signed entries that this log lacks. "
            "Nothing was changed. Give the last checkpoint that it signed with --since, or state with --latest that "
            "it signed nothing later.",
        )
    return [checkpoint for checkpoint in found if checkpoint]


def second_history(checkpoint: Checkpoint, holder: str) -> ExpectedError:
    return ExpectedError(
        "LOG_CONTRADICTED",
        f"This key signed a checkpoint of {checkpoint.size:,} entries, and {holder} does not start with them. Nothing "
        "was changed. Restore a backup that holds them. Or accept the loss: go on under a new key, and give auditors "
        "that key and the reason.",
    )


async def bring_key(store: Store, signer: SignerKey, history: History) -> None:
    """To a store that holds the log already."""
    log = await identity_of_log(store.database)
    checkpoints = checkpoints_to_honour(KeyFolder(store.settings.data_dir, log.origin), signer, log, history)
    size = (await identity_of_log(store.database)).size  # read after the checkpoints, so it is not behind them
    for checkpoint in checkpoints:
        if checkpoint.size > size or await root_hash(store.database, checkpoint.size) != checkpoint.root:
            raise second_history(checkpoint, "this store's log")
    await adopt_key(store, signer)
