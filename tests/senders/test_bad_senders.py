"""One step undoes a bad sender, and nobody raises the evidence of their own run."""

from tests.support import records as make
from tests.support.people import person

RUNS = "query($filter: RunFilter) { runs(filter: $filter) { totalCount nodes { digest rank } } }"


async def ranked(api, **options):
    return {run["digest"] for run in (await api.data(RUNS, **options))["runs"]["nodes"] if run["rank"]}


async def test_retracting_a_sender_reaches_all_that_rests_on_them_alone(api, cli, tmp_path):
    mallory, ada = await person(api, "mallory", "publisher"), await person(api, "ada", "publisher")
    maintainer = await person(api, "maintainer", "maintainer")
    fake, shared, later = map(make.run, (1, 20, 2))
    await mallory.publish(*make.PARENTS, fake, shared)
    await ada.publish(shared)
    assert (await api.data(RUNS, {"filter": {"sender": mallory.id}}))["runs"]["totalCount"] == 2
    impact = "query($ref: String!) { impact(ref: $ref) { runs { nodes { digest } } recordsAtStake { totalCount } } }"
    assert (await api.data(impact, {"ref": mallory.id}))["impact"] == {
        "runs": {"nodes": [{"digest": fake.digest}]},
        "recordsAtStake": {"totalCount": 1},
    }

    before = (await api.store.view()).size
    await maintainer.do("retract", target=mallory.id, reason="Made up")
    await mallory.publish(later)
    assert await ranked(api) == {shared.digest}
    assert await ranked(api, as_of=before) == {fake.digest, shared.digest}
    key = (await api.data("{ log { verifierKey } }"))["log"]["verifierKey"]
    for run, said in ((fake, "RETRACTED with its actor"), (shared, "One of its senders is retracted")):
        await cli("bundle", run.digest, "-o", bundle := tmp_path / f"{run.digest[7:]}.json")
        assert said in (await cli("verify", bundle, "--log-key", key)).stdout
    await maintainer.do("reinstate", target=mallory.caller.actor, reason="A mistake")
    assert await ranked(api) == {fake.digest, shared.digest, later.digest}
    await cli("audit")


async def test_a_resend_by_the_same_sender_undoes_no_retraction(api):
    mallory, ada = await person(api, "mallory", "publisher"), await person(api, "ada", "publisher")
    await mallory.publish(run := make.run(1))
    [snapshot] = (await api.data("{ snapshots { nodes { digest } } }"))["snapshots"]["nodes"]
    await (await person(api, "maintainer", "maintainer")).do("retract", target=snapshot["digest"], reason="Made up")
    await mallory.publish(run, end="\n")
    assert await ranked(api) == set()
    await ada.publish(run)
    assert await ranked(api) == {run.digest}


async def test_revoking_by_name_does_not_miss_a_holder_who_erased_theirs(api, cli):
    mallory = await person(api, "mallory", "publisher")
    await mallory.do("erase", target=mallory.id)
    assert mallory.caller.actor in (await cli("token", "revoke", "mallory", status=1)).stderr
    await person(api, "mallory")
    assert mallory.caller.actor in (await cli("token", "revoke", "mallory", status=1)).stderr
    await cli("token", "revoke", mallory.caller.actor)
    assert (await cli("token", "list")).stdout == ""


async def test_only_anothers_rerun_that_agrees_raises_evidence(api, cli):
    await (await person(api, "ada", "publisher")).publish(*make.PARENTS, run := make.run(1000))
    ada, bob = await person(api, "Ada", "runner"), await person(api, "bob", "runner")

    async def standing():
        [found] = (await api.data("{ runs { nodes { evidenceLevel findings { kind } } } }"))["runs"]["nodes"]
        return found["evidenceLevel"], {"kind": "DISAGREEING_RERUN"} in found["findings"]

    for runner in (ada, bob):
        await runner.new_key()
    await ada.rerun(run.digest, observedNs=1000)
    assert await standing() == ("REPORTED", False)
    wrong = await bob.rerun(run.digest, observedNs=100_000)
    assert await standing() == ("REPORTED", True)
    await bob.attest("WITHDRAW", wrong)
    await bob.rerun(run.digest, observedNs=1250)
    assert await standing() == ("VERIFIED", False)
    await (await person(api, "bob", "publisher")).publish(run)
    assert await standing() == ("REPORTED", False)
    await cli("audit")
