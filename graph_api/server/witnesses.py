"""Asks the operator's witnesses to cosign each new head (C2SP tlog-witness). No request waits for them."""

import asyncio
import logging
import re
import time
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass

import httpx

from graph_api.client.bodies import read_body
from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import MAX_NOTE_LENGTH
from graph_api.ledger.cosignatures import WitnessKey
from graph_api.services.cosigned import cosigned_checkpoint, keep_cosigned
from graph_api.services.log_key import checkpoint
from graph_api.store.read.log import consistency_proof
from graph_api.store.store import Store

_PAUSE_SECONDS = 0.5  # between rounds
_ROUND_SECONDS = 3  # for which one slow witness holds back the others' cosignatures
_ANSWER_SECONDS = 10
_RETRY_SECONDS = 3
_REFRESH_SECONDS = 600  # a cosignature's time also shows that an idle log is not being held back

_REFUSALS = {
    403: "it does not know this log's key",
    404: "it does not know this log, or the URL is wrong",
    409: "it has cosigned another checkpoint",
    422: "this log does not extend the one that it has cosigned",
}

logger = logging.getLogger(__name__)


@dataclass
class Witness:
    key: WitnessKey
    url: str
    size: int = 0  # of the last checkpoint that it has cosigned, as far as we know
    note: str = ""  # the last one that it has cosigned for this process
    cosignature: str = ""
    problem: str | None = None
    asked: float = 0
    asking: asyncio.Task[None] | None = None

    def is_due(self, size: int) -> bool:
        if self.asking is None or not self.asking.done():
            return self.asking is None
        idle = time.monotonic() - self.asked
        return idle > _RETRY_SECONDS if self.problem else size != self.size or idle > _REFRESH_SECONDS


def listed_witnesses(setting: str) -> list[Witness]:
    words = setting.replace(",", " ").split()
    keys, urls = words[::2], words[1::2]
    if len(keys) != len(urls) or not all(re.match("https?://[^/]", url) for url in urls):
        raise ExpectedError("SETTING_INVALID", "GRAPH_API_WITNESSES: expected `KEY URL` for each, with commas between.")
    try:
        return [
            Witness(WitnessKey.parse(key), url.rstrip("/")) for key, url in dict(zip(keys, urls, strict=True)).items()
        ]
    except ExpectedError as error:
        raise ExpectedError("SETTING_INVALID", f"GRAPH_API_WITNESSES: {error.message}") from None


async def keep_witnessed(store: Store, witnesses: Sequence[Witness]) -> None:
    kept, trouble = None, None
    async with httpx.AsyncClient(headers={"accept-encoding": "identity"}) as http, asyncio.TaskGroup() as tasks:
        while True:
            try:
                size = (await store.reader.head()).size
                if due := [witness for witness in witnesses if witness.is_due(size)]:
                    note = await checkpoint(store, size)
                    kept = kept or await cosigned_checkpoint(store, size)
                    for witness in due:
                        witness.asking = tasks.create_task(_ask(store, http, witness, size, note))
                    working = [each.asking for each in due if each.asking and not each.problem]
                    if working:
                        await asyncio.wait(working, timeout=_ROUND_SECONDS)
                kept = await _keep(store, note, witnesses, kept or "")
                trouble = None
            except Exception as error:
                if trouble != (trouble := str(error)):
                    logger.warning("No checkpoint could be sent to the witnesses: %s", trouble)
            await asyncio.sleep(_PAUSE_SECONDS)


async def _keep(store: Store, note: str, witnesses: Sequence[Witness], kept: str) -> str:
    """What a witness cosigned before a restart stays, while the checkpoint is the same."""
    held = kept if kept.startswith(note) else note
    found = (each.key.cosignature(note + each.cosignature if each.note == note else held) for each in witnesses)
    cosigned = note + "".join(each.line for each in found if each)
    if cosigned in (note, kept):
        return kept
    await keep_cosigned(store, cosigned)
    return cosigned


async def _ask(store: Store, http: httpx.AsyncClient, witness: Witness, size: int, note: str) -> None:
    problem = None
    try:
        async with asyncio.timeout(_ANSWER_SECONDS):
            witness.cosignature = await _cosignature(store, http, witness, size, note)
        witness.size, witness.note = size, note
    except Exception as error:
        problem = str(error) or type(error).__name__
    if problem and problem != witness.problem:
        logger.warning("Witness %s did not cosign: %s", witness.key.name, problem)
    elif witness.problem and not problem:
        logger.info("Witness %s cosigns again.", witness.key.name)
    witness.problem, witness.asked = problem, time.monotonic()


async def _cosignature(store: Store, http: httpx.AsyncClient, witness: Witness, size: int, note: str) -> str:
    for _ in range(2):  # the first answer may only tell us where the witness stands
        old = witness.size if witness.size <= size else 0
        proof = "".join(f"{b64encode(each).decode()}\n" for each in await consistency_proof(store.database, old, size))
        async with http.stream(
            "POST", f"{witness.url}/add-checkpoint", content=f"old {old}\n{proof}\n{note}", timeout=None
        ) as response:
            answer = (await read_body(response, MAX_NOTE_LENGTH)).decode(errors="replace")
        if response.status_code != 409 or not re.fullmatch("[0-9]{1,19}\n", answer):
            break
        witness.size = int(answer)
        if witness.size > size:
            raise ValueError(f"it has cosigned {witness.size:,} entries, which is more than this log holds")
    if response.status_code != 200:
        raise ValueError(f"{_REFUSALS.get(response.status_code, 'it refused')} (HTTP {response.status_code})")
    if not (cosignature := witness.key.cosignature(note + answer)):
        raise ValueError("its answer holds no valid cosignature by the key that is listed")
    return cosignature.line
