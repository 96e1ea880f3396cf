"""Notes the statements that the product sends, and reads their plans."""

import os
import pickle
import sys
from collections import ChainMap
from contextlib import contextmanager

import pytest
from neo4j import AsyncGraphDatabase
from neo4j.exceptions import CypherSyntaxError

from graph_api.atomic import replacing
from graph_api.store.db.database import Database, Transaction
from tests.support.waiting import eventually

NO_PLAN = "not a whole statement"


@contextmanager
def recording():
    """Yields a dict of each statement's first parameters. The statements still run as they would."""
    sent = {}
    read, write = Database.rows, Transaction.rows

    def note(text, parameters):
        if text not in sent and sys._getframe(2).f_globals["__name__"].startswith("graph_api"):
            sent[text] = parameters

    def of_database(self, text, parameters, *rest, **options):
        note(text, parameters)
        return read(self, text, parameters, *rest, **options)

    def of_transaction(self, text, **parameters):
        note(text, parameters)
        return write(self, text, **parameters)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "rows", of_database)
        patch.setattr(Transaction, "rows", of_transaction)
        yield sent


def hand_over(sent, folder):
    with replacing(folder / f"{os.getpid()}.statements") as file:
        pickle.dump(sent, file)


def handed_over(folder, workers):
    eventually(lambda: len(list(folder.glob("*.statements"))) >= workers, 3600)
    return dict(ChainMap(*(pickle.loads(path.read_bytes()) for path in folder.glob("*.statements"))))


async def undeclared(address, statements):
    """The statements with more scans, or sorts of more than they return, than their `// plan:` comments explain."""
    found = {}
    async with AsyncGraphDatabase.driver(
        address.uri, auth=(address.user, address.password), notifications_min_severity="OFF"
    ) as driver:
        for text, parameters in statements.items():
            try:
                explained = await driver.execute_query(
                    f"EXPLAIN CYPHER 5 {text}", dict(parameters), database_=address.database
                )
            except CypherSyntaxError:
                found[text] = NO_PLAN
                continue
            operators = list(_operators(explained.summary.plan))
            reasons = [line for line in text.splitlines() if "// plan:" in line]
            # Despite its name, that one looks trigrams up in a text index.
            scans = [name for name in operators if name.endswith("Scan") and name != "NodeIndexContainsScan"]
            sorts = [name for name in operators if "Top" in name]
            for word, wasteful in (("scans", scans), ("sorts", sorts)):
                if len(wasteful) > sum(word in reason for reason in reasons):
                    found[text] = wasteful
    return found


def _operators(plan, limited=False):
    name = plan["operatorType"].partition("@")[0]
    yield "Top" if name == "Sort" and limited else name
    for child in plan.get("children", ()):
        yield from _operators(child, name == "Limit" or (limited and name != "EagerAggregation"))
