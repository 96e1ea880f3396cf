"""`graph-api token`, `key` and `attest`."""

import pytest

from tests.support.serving import serving


@pytest.fixture
def command(cli):
    """What it printed, or with `fails` its complaint."""

    async def run(*arguments, fails=False, **variables):
        result = await cli(*arguments, status=int(fails), **variables)
        return (result.stderr if fails else result.stdout).strip()

    return run


async def test_tokens_are_made_listed_and_revoked(command):
    token = await command("token", "create", "Synthetic lab", "--role", "publisher")
    token_id, role, _, _, name = (await command("token", "list")).split("\t")
    assert (role, name) == ("publisher", "Synthetic lab") and token_id not in token
    assert await command("key", "list", token=token) == ""
    assert await command("token", "revoke", token_id) == f"Revoked publisher token {token_id}."
    assert "[UNAUTHENTICATED]" in await command("key", "list", token=token, fails=True)
    assert token not in await command("token", "revoke", token, fails=True)


async def test_a_key_file_is_private_and_never_overwritten(command, tmp_path):
    file = tmp_path / "key.pem"
    await command("key", "create", file)
    content = file.read_text()
    assert "File exists" in await command("key", "create", file, fails=True)
    assert (file.read_text(), file.stat().st_mode & 0o777) == (content, 0o600)


async def sign_and_lose_a_key(command, read, run, file, **where):
    where["token"] = await command("token", "create", "Synthetic runner", "--role", "runner")
    key = await command("key", "create", file)
    rerun = ["attest", run[7:15], "--key", file, "--kind", "controlled_rerun", "--outcome", "passed", "--text", "Näh"]
    assert "[BAD_SIGNATURE]" in await command(*rerun, fails=True, **where)
    assert await command("key", "register", file, **where) == key
    digest = await command(*rerun, "--observed-ns", 11, **where)
    reply = await command("attest", digest, "--key", file, "--kind", "REPLY", **where)
    assert await read("attestation", reply, "parent { text observedNs signature } run { evidenceLevel }") == {
        "parent": {"text": "Näh", "observedNs": 11, "signature": "VALID"},
        "run": {"evidenceLevel": "VERIFIED"},
    }
    assert (await command("key", "retire", file, **where)).endswith("\tretired")
    await command("key", "compromised", key, "--since", 3, **where)
    assert (await command("key", "list", **where)).split("\t")[::2] == [key, "compromised since 3"]
    assert await read("run", run, "evidenceLevel") == {"evidenceLevel": "REPORTED"}


async def test_signing_works_on_the_local_store(command, read, run, tmp_path):
    await sign_and_lose_a_key(command, read, run, tmp_path / "key.pem")


async def test_signing_works_against_a_server(api, command, read, run, tmp_path):
    with serving(api.store.settings, "--workers", 1) as server:
        where = {"url": server.url, "data_dir": tmp_path / "unused"}
        await sign_and_lose_a_key(command, read, run, tmp_path / "key.pem", **where)
        assert "[UNAUTHENTICATED]" in await command("key", "list", token="kpg_unknown", fails=True, **where)
        assert "kpg_" not in server.log() and not where["data_dir"].exists()
