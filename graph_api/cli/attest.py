"""`graph-api attest`."""

import time
from pathlib import Path
from typing import Any

import click

from graph_api.cli.client import Target, target_options
from graph_api.cli.key import KEY_FILE, read_key
from graph_api.cli.terminal import one_line
from graph_api.client.api import Api
from graph_api.policy.standing import KINDS, RESPONSES
from graph_api.times import time_of
lazy from graph_api.ledger.salted import new_salt, salted_hash
lazy from graph_api.ledger.statements import sign_attestation


@click.command("attest")
@click.argument("subject")
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), required=True, help="What you have to say.")
@click.option("--key", type=KEY_FILE, required=True, help="The file with your registered private key.")
@click.option("--text", help="Your words. They stay outside the log, and can be erased.")
@click.option("--outcome", type=click.Choice(["PASSED", "FAILED"], case_sensitive=False), help="Of a controlled rerun.")
@click.option("--observed-ns", type=int, help="The time that you measured, in nanoseconds.")
@click.option("--environment", metavar="DIGEST", help="The digest of the environment that you measured in.")
@click.option("--evidence-url", metavar="URL", help="An https link to your evidence. It is public for ever.")
@target_options(token_required=True)
def command(
    subject: str,
    kind: str,
    key: Path,
    text: str | None,
    outcome: str | None,
    observed_ns: int | None,
    environment: str | None,
    evidence_url: str | None,
    target: Target,
) -> None:
    """Sign a statement, send it, and print its digest.

    SUBJECT is a run's ref, or an attestation's for a reply, endorsement, dispute or withdrawal. Each call signs a
    new statement.
    """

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

    async def work(api: Api) -> Any:
        signer, audience = await api.identity()
        digest = (await api.one("attestation" if kind in RESPONSES else "run", subject))["digest"]
        envelope = sign_attestation(digest, predicate | {"signer": signer, "audience": audience}, private_key)
        given = {"envelope": envelope} | ({"text": text, "salt": salt} if text else {})
        return await api.mutate("attestSigned", "AttestSignedInput", "attestation { digest }", **given)

    click.echo(one_line(target.run(work)["digest"]))
