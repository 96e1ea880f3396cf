"""The driver, with timeouts that make an outage a quick, coded error."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from neo4j import (
    READ_ACCESS,
    AsyncDriver,
    AsyncGraphDatabase,
    AsyncManagedTransaction,
    AsyncNeo4jDriver,
    Bookmarks,
    NotificationMinimumSeverity,
    Query,
)
from neo4j.exceptions import AuthError, ConfigurationError, DatabaseError, DriverError, Neo4jError, TransientError

from graph_api.errors import ExpectedError
from graph_api.settings import APPLICATION
from graph_api.store.db.address import BoltAddress
from graph_api.store.db.watchdog import Watchdog

Rows = list[Any]  # each a list of the returned values

_SILENT_SECONDS = 15  # longer than a full garbage collection of a large heap
# A write holds a connection while it waits for a lock, so writes may take only part of the pool from reads.
_WRITE_CONNECTIONS = 16

_OLDEST_SERVER = (5, 26)
_LANGUAGE = "CYPHER 5 "  # a database's default may be another
# A write's statements start from keys, so their plans hold however the store grows. Planning them again for each new
# size took a third of Neo4j's time in an import.
_KEEP_PLAN = "replan=skip "

logger = logging.getLogger(__name__)
# Or a command prints the driver's notifications and retries raw. What matters of them reaches us as an error.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Member(Enum):
    """Which member of a cluster runs a statement. A single server is all of them."""

    WRITER = auto()
    PACE_SETTER = auto()  # the writer, whose bookmark is kept. One at a time, so that the bookmark only moves on
    READER = auto()  # any reader, once it has caught up with that bookmark


class ListAbsentError(Exception):
    """A commit that has to move a longer list hides it for a moment, so a read that meets this is repeated."""


class RefusedStatementError(RuntimeError):
    pass


class _Unprinted(list[Any]):
    """The driver formats every parameter for its debug log, even with that off, at more cost than sending it."""

    def __repr__(self) -> str:
        return "[…]"


class Transaction:
    def __init__(self, transaction: AsyncManagedTransaction) -> None:
        self._transaction = transaction

    async def rows(self, statement: str, **parameters: Any) -> Rows:
        quiet = {name: _Unprinted(value) if type(value) is list else value for name, value in parameters.items()}
        return await (await self._transaction.run(_LANGUAGE + _KEEP_PLAN + statement, quiet)).values()


class Database:
    def __init__(self, address: BoltAddress) -> None:
        self._address = address
        self._name = address.database
        self._driver = self._new_driver(connect_seconds=3, acquire_seconds=5)
        self._watchdog = Watchdog(self._responds)
        self._bookmarks: Bookmarks | None = None
        self.routed = isinstance(self._driver, AsyncNeo4jDriver)  # the URI may name a cluster
        self.round_trips = 0
        self._server_checked = False
        self._write_connections = asyncio.Semaphore(_WRITE_CONNECTIONS)

    async def close(self) -> None:
        await self._watchdog.close()
        await self._driver.close()

    async def rows(
        self, statement: str, parameters: Mapping[str, Any], timeout: float | None = None, on: Member = Member.WRITER
    ) -> Rows:
        """One statement in one round trip. Without `timeout` it may run for as long as it needs."""
        self.round_trips += 1
        await self._check_server()
        return await self._guarded(self._run(Query(_LANGUAGE + statement, timeout=timeout or 0), dict(parameters), on))

    async def transact[Result](self, work: Callable[[Transaction], Awaitable[Result]]) -> Result:
        """Runs `work` in one transaction, again from the start after a deadlock or a lost connection."""

        async def run() -> Result:
            async with self._driver.session(database=self._name) as session:
                return await session.execute_write(lambda transaction: work(Transaction(transaction)))

        await self._check_server()
        async with self._write_connections:
            return await self._guarded(run())

    async def _check_server(self) -> None:
        async def agent() -> str:
            # With no notification filter, which the oldest servers would fail on before they give their version.
            async with self._new_driver(connect_seconds=3, acquire_seconds=5, notifications=None) as driver:
                return (await driver.get_server_info()).agent

        if not self._server_checked:
            refuse_old_server(await self._guarded(agent()))
            self._server_checked = True

    async def _run(self, query: Query, parameters: dict[str, Any], on: Member) -> Rows:
        if self.routed and on is Member.READER:
            session = self._driver.session(
                database=self._name, default_access_mode=READ_ACCESS, bookmarks=self._bookmarks
            )
        else:
            session = self._driver.session(database=self._name)
        async with session:
            rows = await (await session.run(query, parameters)).values()
            if self.routed and on is Member.PACE_SETTER:
                self._bookmarks = await session.last_bookmarks()
            return rows

    async def _guarded[Result](self, work: Awaitable[Result]) -> Result:
        try:
            return await self._watchdog.guard(work)
        except (DriverError, Neo4jError) as error:
            raise _explained(error) from error
        except TimeoutError:
            message = f"Neo4j did not respond for {_SILENT_SECONDS} s. It is safe to send this again."
            raise ExpectedError("DATABASE_UNAVAILABLE", message) from None

    async def _responds(self) -> bool:
        """Asks on a connection of its own, since the pool's may all be waiting. A refusal is a response too."""
        try:
            async with asyncio.timeout(_SILENT_SECONDS), self._new_driver(60, 60) as driver:
                with suppress(DriverError, Neo4jError):
                    await driver.verify_connectivity()
        except TimeoutError:
            return False
        return True

    def _new_driver(
        self,
        connect_seconds: float,
        acquire_seconds: float,
        notifications: NotificationMinimumSeverity | None = NotificationMinimumSeverity.OFF,
    ) -> AsyncDriver:
        try:
            return AsyncGraphDatabase.driver(
                self._address.uri,
                auth=(self._address.user, self._address.password),
                connection_timeout=connect_seconds,
                connection_acquisition_timeout=acquire_seconds,
                max_transaction_retry_time=3,
                initial_retry_delay=0.05,
                notifications_min_severity=notifications,
                user_agent=APPLICATION,
                telemetry_disabled=True,
                fetch_size=-1,
            )
        except (ConfigurationError, ValueError) as error:
            raise ExpectedError("SETTING_INVALID", f"GRAPH_API_NEO4J_URI: {error}") from None


def refuse_old_server(agent: str) -> None:
    """`agent` is such as "Neo4j/5.26.0", "Neo4j/2026.08.1" or "Neo4j/5.27-aura"."""
    version = agent.partition("/")[2]
    if (found := re.match(r"(\d+)\.(\d+)", version)) and (int(found[1]), int(found[2])) < _OLDEST_SERVER:
        needed = ".".join(map(str, _OLDEST_SERVER))
        message = f"The server is Neo4j {version}, and {needed} or later is needed. Nothing was changed."
        raise ExpectedError("NEO4J_TOO_OLD", message)


def _explained(error: DriverError | Neo4jError) -> Exception:
    if isinstance(error, Neo4jError) and (error.code or "").endswith("CredentialsExpired"):
        message = "Neo4j wants this user's password changed first. Change it, and set GRAPH_API_NEO4J_PASSWORD anew."
        return ExpectedError("SETTING_INVALID", message)
    if isinstance(error, AuthError):
        return ExpectedError(
            "DATABASE_UNAVAILABLE", "Neo4j refused the login. Check GRAPH_API_NEO4J_USER and GRAPH_API_NEO4J_PASSWORD."
        )
    if isinstance(error, Neo4jError) and (error.code or "").endswith(("DatabaseNotFound", "Security.Forbidden")):
        message = (
            "Neo4j has no database that this user may use. Check GRAPH_API_NEO4J_DATABASE and GRAPH_API_NEO4J_USER."
        )
        return ExpectedError("SETTING_INVALID", message)
    if isinstance(error, Neo4jError) and "TransactionTimedOut" in (error.code or ""):
        return ExpectedError("DEADLINE_EXCEEDED", "The operation ran past its deadline. Ask for less at a time.")
    if isinstance(error, Neo4jError) and "OutOfMemory" in (error.code or ""):
        message = "Neo4j has too little memory for this. If it happens again, raise its heap: GRAPH_API_NEO4J_HEAP_MB."
        return ExpectedError("DATABASE_UNAVAILABLE", message)
    if isinstance(error, Neo4jError) and (error.code or "").endswith("ArithmeticError"):
        return ListAbsentError()  # which is how `filters/ranked` says so
    lost_race = isinstance(error, Neo4jError) and (error.code or "").endswith("IndexDropFailed")  # to a constraint
    if isinstance(error, DriverError | TransientError | DatabaseError) and not lost_race:
        cause = error.message if isinstance(error, Neo4jError) else str(error)
        logger.warning("Neo4j failed: %s", " ".join((cause or "").split()))
        return ExpectedError("DATABASE_UNAVAILABLE", "Neo4j is not available. It is safe to send this again.")
    return RefusedStatementError(f"Neo4j refused a statement: {error}")
