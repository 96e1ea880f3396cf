"""`graph-api attest`."""

import time
from pathlib import Path
from typing import Any

import click

from graph_api.cli.client import Client, client_options, with_client
from graph_api.cli.key import KEY_FILE, read_key
from graph_api.cli.terminal import one_line
from graph_api.errors import ExpectedError
from graph_api.policy.standing import KINDS, RESPONSES
from graph_api.times import time_of


@click.command("attest")
@click.argument("subject")
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), required=True, help="What you have to say.")
@click.option("--key", type=KEY_FILE, required=True, help="The file with your registered private key.")
@click.option("--text", help="Your words. They stay outside the log, and can be erased.")
@click.option("--outcome", type=click.Choice(["PASSED", "FAILED"], case_sensitive=False), help="Of a controlled rerun.")
@click.option("--observed-ns", type=int, help="The time that you measured, in nanoseconds.")
@click.option("--environment", metavar="DIGEST", help="The digest of the environment that you measured in.")
@click.option("--evidence-url", metavar="URL", help="An https link to your evidence. It is public for ever.")
@client_options
def command(
    subject: str,
    kind: str,
    key: Path,
    text: str | None,
    outcome: str | None,
    observed_ns: int | None,
    environment: str | None,
    evidence_url: str | None,
    url: str | None,
    token: str,
) -> None:
    """Sign a statement, send it, and print its digest.

    SUBJECT is a run's ref, or an attestation's for a reply, endorsement, dispute or withdrawal.
    """
    from graph_api.ledger.salted import new_salt, salted_hash
    from graph_api.ledger.statements import sign_attestation

    private_key, salt = read_key(key), new_salt()
    predicate = {
        "kind": kind,
        "claimedAt": time_of(time.time_ns() // 1000),
        "outcome": outcome,
        "observedNs": observed_ns,
        "environment": environment,
        "evidenceUrl": evidence_url,
        "textHash": salted_hash(text, salt) if text else None,
    }

    async def work(client: Client) -> Any:
        signer, audience = await client.identity()
        digest = await _digest_of(client, "attestation" if kind in RESPONSES else "run", subject)
        envelope = sign_attestation(digest, predicate | {"signer": signer, "audience": audience}, private_key)
        given = {"envelope": envelope} | ({"text": text, "salt": salt} if text else {})
        return await client.mutate("attestSigned", "AttestSignedInput", "attestation { digest }", **given)

    click.echo(one_line(with_client(url, token, work)["digest"]))


async def _digest_of(client: Client, root: str, ref: str) -> str:
    found = (await client.ask(f"query($ref: String!) {{ {root}(ref: $ref) {{ digest }} }}", ref=ref))[root]
    if found is None:
        raise ExpectedError("NOT_FOUND", f"No {root} matches {ref!r}.")
    return str(found["digest"])
