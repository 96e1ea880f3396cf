"""The log's tiles, as served and as the client reads them."""

from contextlib import asynccontextmanager
from functools import cache

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_api.client.log import RemoteLog
from graph_api.client.server import Server, connect
from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import SignerKey, VerifierKey
from graph_api.ledger.merkle import Frontier, leaf_hash
from graph_api.ledger.tiles import Tile
from tests.ledger.go_check import go_check
from tests.support import records as make
from tests.support.serving import code_of, serving

SIGNER = SignerKey.generate("synthetic.example/log")
LEAVES = [b"leaf %d" % index for index in range(66_000)]


@cache
def tree():
    frontier, hashes, roots = Frontier(), {}, [Frontier().root()]
    for leaf in LEAVES:
        completed = frontier.append(leaf_hash(leaf))
        hashes |= {(height, frontier.size): each for height, each in enumerate(completed)}
        roots.append(frontier.root())
    return hashes, roots


@asynccontextmanager
async def log_of(size, alter=lambda path, body: body):
    def respond(request):
        _, _, kind, rest = request.url.path.split("/", 3)
        if kind == "entries":
            tile = Tile.parse(0, rest)
            body = b"".join(leaf + b"\n" for leaf in LEAVES[tile.start : tile.end])
        else:
            tile = Tile.parse(int(rest[0]), rest[2:])
            body = b"".join(tree()[0][each] for each in tile.subtrees)
        assert tile.end <= size
        return httpx.Response(200, content=alter(request.url.path, body))

    async with httpx.AsyncClient(transport=httpx.MockTransport(respond)) as http:
        yield await RemoteLog.at(Server("http://log.invalid", http), note_of(size), SIGNER.verifier)


def note_of(size, root_of_size=None):
    return SIGNER.sign(size, tree()[1][root_of_size or size])


async def read(log, start=0):
    return [leaf async for leaves in log.leaves(start) for leaf in leaves]


@given(st.integers(0, 2**56), st.integers(1, 256))
def test_a_path_gives_its_tile_back(number, width):
    assert Tile.parse(1, Tile(1, number, width).path) == Tile(1, number, width)


def test_a_tile_has_one_spelling():
    assert Tile(0, 1234067, 8).path == "x001/x234/067.p/8"
    for path in ("1", "0001", "x000/001", "001/002", "x001", "000.p/0", "000.p/256", "000.p/300", "000.p/01", "٠٠١"):
        assert Tile.parse(0, path) is None


@pytest.mark.parametrize("size", [0, 1, 255, 256, 257, 512, 65_535, 65_536, 66_000])
async def test_the_client_reads_any_size_from_any_start_and_knows_its_past(size):
    async with log_of(size) as log:
        for earlier in {0, min(1, size), size // 3, max(size - 257, 0), max(size - 1, 0), size}:
            if size - earlier < 1000 or size == 66_000:
                assert await read(log, earlier) == LEAVES[earlier:size]
            await log.check_extends(SIGNER.verifier.open(note_of(earlier)))
        with pytest.raises(ExpectedError, match="has forked"):
            await log.check_extends(SIGNER.verifier.open(note_of(size // 2, 77)))
        with pytest.raises(ExpectedError, match="was shortened"):
            await log.check_extends(SIGNER.verifier.open(note_of(size + 1, 77)))


@pytest.mark.parametrize(
    ("path", "change", "expected"),
    [
        ("entries/001", lambda body: body.replace(b"leaf 300", b"leaf 301"), "Entry 300 is not"),
        ("entries/001", lambda body: body[:-9], "Entry 511 is not"),
        ("entries/001", lambda body: body + b"more\n", "more than entries 256 to 511"),
        ("tile/0/001", lambda body: body[::-1], "entries 256 to 511 are not"),
        ("tile/0/001", lambda body: body[32:], "Expected 8192 bytes"),
        ("tile/0/001", lambda body: body * 2, "at most 8,192 bytes"),
        ("tile/1/000", lambda body: body[::-1], "entries 0 to 65535 are not"),
        ("tile/2/000.p/1", lambda body: body[::-1], "do not give the root"),
        ("tile/0/257.p/208", lambda body: body[::-1], "do not give the root"),
    ],
)
async def test_the_client_hands_on_nothing_that_the_key_did_not_sign(path, change, expected):
    with pytest.raises(ExpectedError, match=expected):
        async with log_of(66_000, lambda asked, body: change(body) if asked == f"/log/{path}" else body) as log:
            await read(log)


async def test_go_and_the_client_read_the_servers_tiles(api):
    await api.write(*make.facts(*make.PARENTS, *map(make.run, range(1, 300))))
    earlier = (await api.data("{ log { checkpoint } }"))["log"]["checkpoint"]
    await api.write(*make.facts(*map(make.run, range(300, 600))))
    size = await api.write(make.correction("retract", "Run", make.run(1).digest, reason="long " * 20_000))
    key = VerifierKey.parse((await api.data("{ log { verifierKey } }"))["log"]["verifierKey"])
    with serving(api.store.settings) as server:
        async with connect(server.url) as client:
            leaves = await read(await RemoteLog.open(client, key))
        assert len(leaves) == size
        entries = [(index, leaves[index].decode(), None) for index in (0, 255, 256, 511, 512, size - 1)]
        note = server.http.get("/log/checkpoint").text
        assert go_check(key.text, note, entries, [(earlier, None)], f"{server.url}/log/") == (key.origin, size)

        for path in ("tile/0/000", "tile/1/000.p/1", "entries/001.p/7", "tile/entries/000"):
            assert server.http.get(f"/log/{path}").headers["cache-control"] == "public, max-age=31536000, immutable"
        bundle = server.http.get("/log/tile/entries/001.p/2").content
        assert bundle == b"".join(len(leaf).to_bytes(2) + leaf for leaf in leaves[256:258])
        beyond, too_long = f"entries/002.p/{size - 511}", f"tile/entries/002.p/{size - 512}"
        for path in (beyond, too_long, "tile/0/002", "tile/1/000.p/3", "tile/63/000.p/1", "tile/00/000", "tile/0/0"):
            absent = server.http.get(f"/log/{path}")
            assert (code_of(absent), absent.headers["cache-control"]) == ("PATH_NOT_FOUND", "no-store")
