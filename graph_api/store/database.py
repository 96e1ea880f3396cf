"""The driver, with timeouts that make an outage a quick, coded error."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from neo4j import AsyncGraphDatabase, AsyncManagedTransaction, NotificationMinimumSeverity, Query
from neo4j.exceptions import AuthError, ConfigurationError, DatabaseError, DriverError, Neo4jError, TransientError

from graph_api.errors import ExpectedError
from graph_api.store.address import BoltAddress

Result = TypeVar("Result")
Rows = list[Any]  # each a list of the returned values

logger = logging.getLogger(__name__)


class Transaction:
    def __init__(self, transaction: AsyncManagedTransaction) -> None:
        self._transaction = transaction

    async def rows(self, statement: str, **parameters: Any) -> Rows:
        return await (await self._transaction.run(statement, parameters)).values()


class Database:
    def __init__(self, address: BoltAddress) -> None:
        self._name = address.database
        self.round_trips = 0
        try:
            self._driver = AsyncGraphDatabase.driver(
                address.uri,
                auth=(address.user, address.password),
                connection_timeout=3,
                connection_acquisition_timeout=5,
                max_transaction_retry_time=3,
                initial_retry_delay=0.05,
                notifications_min_severity=NotificationMinimumSeverity.OFF,
                telemetry_disabled=True,
                fetch_size=-1,
            )
        except (ConfigurationError, ValueError) as error:
            raise ExpectedError("SETTING_INVALID", f"GRAPH_API_NEO4J_URI: {error}") from None

    async def close(self) -> None:
        await self._driver.close()

    async def rows(self, statement: str, parameters: Mapping[str, Any], timeout: float | None = None) -> Rows:
        """One statement in one round trip. Without `timeout` it may run for as long as it needs."""
        self.round_trips += 1
        try:
            async with self._driver.session(database=self._name) as session:
                result = await session.run(Query(statement, timeout=timeout or 0), dict(parameters))
                return await result.values()
        except (DriverError, Neo4jError) as error:
            raise _explained(error) from error

    async def transact(self, work: Callable[[Transaction], Awaitable[Result]]) -> Result:
        """Runs `work` in one transaction, again from the start after a deadlock or a lost connection."""
        try:
            async with self._driver.session(database=self._name) as session:
                return await session.execute_write(lambda transaction: work(Transaction(transaction)))
        except (DriverError, Neo4jError) as error:
            raise _explained(error) from error


def _explained(error: DriverError | Neo4jError) -> Exception:
    if isinstance(error, AuthError):
        return ExpectedError(
            "DATABASE_UNAVAILABLE", "Neo4j refused the login. Check GRAPH_API_NEO4J_USER and GRAPH_API_NEO4J_PASSWORD."
        )
    if isinstance(error, Neo4jError) and "TransactionTimedOut" in (error.code or ""):
        return ExpectedError("DEADLINE_EXCEEDED", "The operation ran past its deadline. Ask for less at a time.")
    if isinstance(error, DriverError | TransientError | DatabaseError):
        logger.warning("Neo4j failed: %s", error)
        return ExpectedError("DATABASE_UNAVAILABLE", "Neo4j is not available. It is safe to send this again.")
    return RuntimeError(f"Neo4j refused a statement: {error}")
