"""`graph-api token`."""

import click

from graph_api.cli.session import with_store
from graph_api.cli.terminal import one_line
from graph_api.policy.roles import Role
lazy from graph_api.services.tokens import create_token, list_tokens, revoke_tokens


@click.group()
def command() -> None:
    """Create, list and revoke API tokens. This needs the store itself, so only its operator can."""


@command.command()
@click.argument("name")
@click.option("--role", type=click.Choice([role.value for role in Role]), required=True, help="What the token may do.")
@click.option(
    "--source", "sources", metavar="SLUG", multiple=True, help="A source that it speaks for. May be repeated."
)
def create(name: str, role: str, sources: tuple[str, ...]) -> None:
    """Print a new token, which is never shown again.

    NAME is its holder's public display name, or their actor id. Tokens with the same name belong to the same person,
    whatever the case or spacing. For someone who has erased their name, give the actor id.
    """

    click.echo(with_store(lambda store: create_token(store, name, Role(role), sources)))


@command.command("list")
def list_all() -> None:
    """List each token's id, role, time of creation, actor id and name, and any sources, separated by tabs."""
    for token in with_store(list_tokens):
        name = one_line(token.name or "(erased)")
        click.echo("\t".join((token.id, token.role.value, token.created_at, token.actor, name, *token.sources)))


@command.command()
@click.argument("which")
def revoke(which: str) -> None:
    """Revoke tokens, at once.

    WHICH is a token or its id, or a person's name or actor id for all of their tokens.
    """

    for token in with_store(lambda store: revoke_tokens(store, which)):
        click.echo(f"Revoked {token.role.value} token {token.id}.")
