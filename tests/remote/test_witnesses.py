import json

import pytest

from graph_api.errors import ExpectedError
from graph_api.ledger.checkpoint import SignerKey
from graph_api.ledger.cosignatures import WitnessKey, cosigners
from graph_api.server.witnesses import listed_witnesses
from graph_api.services.log_key import KeyFolder, adopt_key, amend_head, log_origin
from graph_api.store.store import open_store
from tests.support import records as make
from tests.support.api import Api, wipe
from tests.support.http_server import http_server
from tests.support.serving import serving
from tests.support.waiting import eventually
from tests.support.witnesses import SmallWitness, litewitness


def test_a_cosignature_holds_only_for_its_checkpoint_and_key():
    signer, witness = SignerKey.generate("synthetic.example/log"), SmallWitness("witness.example")
    key, note = WitnessKey.parse(witness.key), signer.sign(3, bytes(32))
    line = witness.cosign(note, at=1_700_000_000)
    assert key.cosignature((note + line).replace("\n", "\r\n")).time == 1_700_000_000
    assert cosigners(note + line) == ["witness.example"]
    assert key.cosignature(signer.sign(4, bytes(32)) + line) is None
    assert key.cosignature(note + SmallWitness("witness.example").cosign(note)) is None
    assert key.cosignature(note + witness.cosign(note, at=2**63)) is None
    for at in range(len(line) - 1):
        assert key.cosignature(note + line[:at] + chr(ord(line[at]) ^ 1) + line[at + 1 :]) is None


def test_a_wrong_list_of_witnesses_is_refused():
    key, log_key = SmallWitness("w").key, SignerKey.generate("w").verifier.text
    for setting in (key, f"https://w.invalid {key}", f"{log_key} https://w.invalid", f"v{key} https://w.invalid"):
        with pytest.raises(ExpectedError, match="GRAPH_API_WITNESSES"):
            listed_witnesses(setting)


def watched(server):
    note = server.http.get("/log/checkpoint").text
    return int(note.split("\n")[1]), cosigners(note)


async def verified(cli, server, run, *witnesses, status=0):
    bundle = (await cli("bundle", run.digest, "--url", server.url)).stdout
    key = server.data("{ log { verifierKey } }")["log"]["verifierKey"]
    required = [word for each in witnesses for word in ("--witness", each.key)]
    return await cli("verify", "-", "--log-key", key, *required, stdin=bundle, status=status), json.loads(bundle)


async def test_checkpoints_and_bundles_carry_the_cosignatures_of_the_witnesses_that_answer(api, cli):
    one, two = SmallWitness("one.example"), SmallWitness("two.example")
    first = await api.write(*make.facts(*make.PARENTS, old := make.run(1)))
    with http_server(one.respond) as one_url, http_server(two.respond) as two_url:
        listed = f"{one.key} {one_url}, {two.key} {two_url}/"
        one.awake.clear()
        two.awake.clear()
        with serving(api.store.settings, witnesses=listed) as server:
            assert server.data("{ log { witnesses } }")["log"]["witnesses"] == []
            assert "[NOT_WITNESSED]" in (await verified(cli, server, old, one, status=1))[0].stderr
            one.awake.set()
            eventually(lambda: server.data("{ log { witnesses } }")["log"]["witnesses"] == [one.name])
            two.awake.set()
            eventually(lambda: watched(server) == (first, [one.name, two.name]))

            one.awake.clear()
            two.awake.clear()
            second = await api.write(*make.facts(new := make.run(2)))
            assert server.http.get("/checkpoint").text.split("\n")[1] == str(second)
            result, bundle = await verified(cli, server, old, one, two)
            assert "Cosigned by two.example at 20" in result.stdout and f"\n{first}\n" in bundle["checkpoint"]
            await verified(cli, server, new, one, status=1)
            one.awake.set()
            two.awake.set()
            eventually(lambda: watched(server) == (second, [one.name, two.name]))
            await verified(cli, server, new, one, two)


@pytest.mark.long
async def test_litewitness_cosigns_the_log_and_refuses_a_fork(api, cli, scratch_server):
    signer = KeyFolder(api.store.settings.data_dir, await log_origin(api.store)).held_or_new()
    with litewitness(signer.verifier.text) as witness:
        listed = f"{witness.key} {witness.url}"
        with serving(api.store.settings, witnesses=listed) as server:
            for values in (range(1, 4), range(4, 300)):
                size = await api.write(*make.facts(*make.PARENTS, *map(make.run, values)))
                eventually(lambda size=size: watched(server) == (size, [witness.key.partition("+")[0]]))
            await verified(cli, server, make.run(1), witness)
        # The operator keeps the key, forgets what it signed, and writes another history.
        await wipe(*scratch_server)
        async with open_store(*scratch_server) as store:
            await amend_head(store.database, origin=signer.origin)
            await adopt_key(store, signer)
            await Api(store).write(*make.facts(*make.PARENTS, *map(make.run, range(2, 310))))
        with serving(api.store.settings, witnesses=listed) as server:
            eventually(lambda: "does not extend the one that it has cosigned (HTTP 422)" in server.log())
            assert watched(server)[1] == []
            await verified(cli, server, make.run(2))
            await verified(cli, server, make.run(2), witness, status=1)
