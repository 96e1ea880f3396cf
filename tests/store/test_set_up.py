"""What a killed set-up leaves. `tests/faults/test_first_start.py` makes it with real kills."""

from graph_api.store.store import open_store
from tests.support.api import wipe
from tests.support.cypher import run_cypher

CONSTRAINTS = "SHOW CONSTRAINTS YIELD name RETURN name ORDER BY name"


async def test_an_index_left_without_its_constraint_is_replaced(api, scratch_server):
    address, _ = scratch_server
    whole = run_cypher(address, CONSTRAINTS)
    await wipe(*scratch_server)
    run_cypher(address, "DROP CONSTRAINT token_hash")
    run_cypher(address, "CREATE INDEX token_hash FOR (token:Token) ON (token.hash)")
    async with open_store(*scratch_server):
        assert run_cypher(address, CONSTRAINTS) == whole
