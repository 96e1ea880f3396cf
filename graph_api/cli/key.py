"""`graph-api key`."""

import os
from pathlib import Path
from typing import Any

import click
lazy from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from graph_api.cli.client import Target, target_options
from graph_api.cli.terminal import one_line
from graph_api.errors import ExpectedError
lazy from graph_api.client.api import Api
lazy from graph_api.ledger.keys import (
    MAX_PEM_LENGTH,
    generate_key,
    key_id,
    load_private_key,
    private_key_pem,
    prove_possession,
    public_key_pem,
)

KEY_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

_KEYS = """query($after: String) { viewer { actor { keys(first: 500, after: $after) {
  nodes { digest createdAt retiredAt compromisedSince } pageInfo { hasNextPage endCursor } } } } }"""


def read_key(file: Path) -> Ed25519PrivateKey:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return load_private_key(text.read(MAX_PEM_LENGTH + 1))


@click.group()
def command() -> None:
    """Make and register a signing key, and end its use. The private key never leaves this machine."""


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def create(file: Path) -> None:
    """Write a new Ed25519 key to FILE, which only you can read, and print its id."""
    key = generate_key()
    try:
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as output:
            output.write(private_key_pem(key))
    except OSError as error:
        raise ExpectedError("FILE_UNWRITABLE", f"Cannot make {file}: {error.strerror}.") from None
    click.echo(key_id(key.public_key()))


@command.command()
@click.argument("file", type=KEY_FILE)
@target_options(token_required=True)
def register(file: Path, target: Target) -> None:
    """Register the public half of the key in FILE as yours, and print its id."""
    key = read_key(file)

    async def work(api: Api) -> Any:
        signer, origin = await api.identity()
        proof, pem = prove_possession(key, origin=origin, actor=signer), public_key_pem(key.public_key())
        return await api.mutate("registerKey", "RegisterKeyInput", "key { digest }", publicKey=pem, proof=proof)

    click.echo(one_line(target.run(work)["digest"]))


@command.command("list")
@target_options(token_required=True)
def list_all(target: Target) -> None:
    """List the id, time of registration and state of each of your keys, separated by tabs."""

    async def work(api: Api) -> None:
        await api.identity()
        async for key in api.nodes(_KEYS, "viewer", "actor", "keys"):
            _show(key)

    target.run(work)


@command.command()
@click.argument("key")
@target_options(token_required=True)
def retire(key: str, target: Target) -> None:
    """End the use of KEY (its file, or its id). What it signed stays valid."""
    _end(target, "retireKey", "RetireKeyInput", key)


@command.command()
@click.argument("key")
@click.option("--since", type=click.IntRange(0), help="The first log position at which not to trust it. By default, 0.")
@target_options(token_required=True)
def compromised(key: str, since: int | None, target: Target) -> None:
    """Declare that someone else may hold KEY (its file, or its id). What it signed is no longer trusted.

    This cannot be undone, though a later declaration may reach further back.
    """
    _end(target, "declareKeyCompromised", "KeyCompromiseInput", key, since=since)


def _end(target: Target, mutation: str, takes: str, key: str, **others: Any) -> None:
    ref = key_id(read_key(Path(key)).public_key()) if os.path.isfile(key) else key  # noqa: PTH113 (is_file can raise)
    selection = "key { digest createdAt retiredAt compromisedSince }"
    _show(target.run(lambda api: api.mutate(mutation, takes, selection, key=ref, **others)))


def _show(key: dict[str, Any]) -> None:
    state = "valid" if key["retiredAt"] is None else "retired"
    if key["compromisedSince"] is not None:
        state = f"compromised since {key['compromisedSince']}"
    click.echo("\t".join(map(one_line, (key["digest"], key["createdAt"], state))))
