"""Finds the command. Each is imported only when it runs, which keeps `--help` quick."""

from importlib import import_module
from typing import Any

import click

from graph_api.cli.terminal import printable
from graph_api.errors import ExpectedError

# Each name is a module of this package, with a `command`.
_COMMANDS = {
    "serve": ("serve", "Serve the API and the explorer."),
    "import": ("importing", "Load benchmark files, folders or URLs."),
    "query": ("query", "Run one GraphQL operation."),
    "check": ("check", "Check new results against those held for a commit."),
    "trace": ("trace", "Show a run's way back to its upstream source."),
    "download": ("download", "Write a snapshot's bytes to a file."),
    "token": ("token", "Create, list and revoke API tokens."),
    "key": ("key", "Make and register a signing key."),
    "attest": ("attest", "Sign a statement about a run and send it."),
    "audit": ("audit", "Check a store, or a server from outside, against its log."),
    "bundle": ("bundle", "Write a run's evidence to one file."),
    "verify": ("verify", "Check a bundle, without a database."),
    "mirror": ("mirror", "Keep a checked, read-only copy of a server."),
    "backup": ("backup", "Write a copy of the store, while it serves."),
    "restore": ("restore", "Fill an empty store from a backup."),
    "rebuild": ("rebuild", "Make the graph again from the log."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"graph_api.cli.{_COMMANDS[cmd_name][0]}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ExpectedError as error:
            raise click.ClickException(printable(f"{error.message} [{error.code}]")) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kernel-provenance-graph")
def main() -> None:
    """GPU kernel benchmark provenance in Neo4j, served through GraphQL.

    Settings are GRAPH_API_* variables. Without GRAPH_API_NEO4J_URI, a built-in Neo4j runs in GRAPH_API_DATA_DIR.
    """
