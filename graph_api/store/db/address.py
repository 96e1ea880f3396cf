"""Where Neo4j is: the server that the settings name, or else the built-in one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from graph_api.errors import ExpectedError
from graph_api.local_neo4j.home import DATABASE, USER, Home, bolt_uri
from graph_api.settings import Settings
lazy from graph_api.local_neo4j.holding import hold
lazy from graph_api.local_neo4j.stopping import java_pid


@dataclass(frozen=True)
class BoltAddress:
    uri: str
    user: str
    password: str = field(repr=False)
    database: str


@contextmanager
def bolt_address(settings: Settings) -> Iterator[BoltAddress]:
    """The built-in server is joined or started, and stays at this address until the block ends."""
    if settings.neo4j_uri:
        if settings.neo4j_password is None:
            raise ExpectedError(
                "SETTING_INVALID", "GRAPH_API_NEO4J_URI names a server, so GRAPH_API_NEO4J_PASSWORD must be set too."
            )
        password = settings.neo4j_password.get_secret_value()
        yield BoltAddress(settings.neo4j_uri, settings.neo4j_user, password, settings.neo4j_database)
        return
    if sys.platform == "win32":
        raise ExpectedError(
            "SETTING_INVALID", "The built-in Neo4j needs Linux or macOS. Use WSL, or set GRAPH_API_NEO4J_URI."
        )

    home = Home.of(settings.data_dir)
    with hold(home, settings) as port:
        yield BoltAddress(bolt_uri(port), USER, home.password.read_text(), DATABASE)


def builtin_pid(settings: Settings) -> int | None:
    """The id of the built-in server's Java process; None while there is none."""
    return java_pid(Home.of(settings.data_dir))
