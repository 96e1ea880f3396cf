"""Shared round trips, and a `neo4j://` URI, for which one server is both the writer and the only reader."""

import asyncio
import logging
import re
from dataclasses import replace

from graph_api.errors import ExpectedError
from graph_api.policy.roles import Role
from graph_api.services.tokens import caller_of, create_token, revoke_tokens
from graph_api.store.store import open_store
from tests.support.api import Api
from tests.support.records import PARENTS, facts, run

RANKS = "{ runs { totalCount nodes { rank } } }"


async def test_requests_share_token_look_ups_and_a_revocation_holds_at_once(api):
    roles = [Role.CONTRIBUTOR, Role.MAINTAINER]
    tokens = [await create_token(api.store, role.value, role) for role in roles]
    before = api.store.database.round_trips
    callers = await asyncio.gather(*(caller_of(api.store, token) for token in tokens * 8))
    assert ([caller.role for caller in callers], api.store.database.round_trips - before) == (roles * 8, 2)
    await revoke_tokens(api.store, tokens[0])
    revoked, valid = await asyncio.gather(*(caller_of(api.store, token) for token in tokens), return_exceptions=True)
    assert (type(revoked), valid) == (ExpectedError, callers[1])


async def test_any_number_of_callers_share_one_read_of_the_head(api):
    size = await api.write(*facts(*PARENTS))
    before = api.store.database.round_trips
    heads = await asyncio.gather(*(api.store.reader.head() for _ in range(100)))
    assert ({head.size for head in heads}, api.store.database.round_trips - before) == ({size}, 1)


async def test_a_routed_read_goes_to_a_reader_with_a_bookmark_from_after_the_last_write(api, scratch_server, caplog):
    address, settings = scratch_server

    async def sent_for(asked):
        """What the driver says that it sent with each statement."""
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "neo4j.io"):
            answer = await asked.answer(RANKS)
        return answer, [line.rpartition("} {")[2] for line in caplog.messages if "C: RUN" in line]

    bookmarks = set()
    await api.write(*facts(*PARENTS))
    async with open_store(replace(address, uri=address.uri.replace("bolt:", "neo4j:")), settings) as store:
        for value in 300, 200, 100:
            size = await api.write(*facts(run(value)))
            routed, (head, *reads) = await sent_for(Api(store))
            direct, unrouted = await sent_for(Api(api.store))
            assert routed == direct and routed["extensions"]["logSize"] == size
            assert "'mode': 'r'" not in head and "'mode': 'r'" in reads[0]
            assert len(unrouted) == len(reads) and not re.search("bookmarks|mode", str(unrouted))
            bookmarks.add(re.search(r"'bookmarks': \['(.+?)'\]", reads[0])[1])
        assert len(bookmarks) == 3
        assert await Api(store).write(*facts(run(50))) > size
