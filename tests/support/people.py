"""People with tokens and keys, who write through the API."""

from graph_api.ledger import keys
from graph_api.ledger.salted import new_salt, salted_hash
from graph_api.ledger.statements import sign_attestation
from graph_api.policy.roles import Role
from graph_api.services.log_key import log_origin
from graph_api.services.tokens import caller_of, create_token

# Each mutation's input type, and what to select of its payload.
MUTATIONS = {
    "publish": ("PublishInput", "runs { digest rank }"),
    "attest": ("AttestInput", "attestation { digest }"),
    "attestSigned": ("AttestSignedInput", "attestation { digest }"),
    "registerKey": ("RegisterKeyInput", "key { digest }"),
    "retireKey": ("RetireKeyInput", "key { digest }"),
    "declareKeyCompromised": ("KeyCompromiseInput", "key { digest }"),
    "retract": ("CorrectionInput", "correction { id }"),
    "reinstate": ("CorrectionInput", "correction { id }"),
    "supersede": ("SupersedeInput", "correction { id }"),
    "report": ("ReportInput", "report { digest }"),
    "resolveReport": ("ResolveReportInput", "report { digest }"),
    "hide": ("RedactionInput", "target { id }"),
    "unhide": ("RedactionInput", "target { id }"),
    "erase": ("RedactionInput", "target { id }"),
}


def mutation(name):
    takes, selected = MUTATIONS[name]
    return (
        f"mutation($input: {takes}!) {{ {name}(input: $input) {{ {selected} userErrors {{ code field message }} }} }}"
    )


class Person:
    def __init__(self, api, caller):
        self.api, self.caller = api, caller
        self.id = f"Actor:{caller.actor}"
        self.key = None

    async def send(self, name, **given):
        return (await self.api.data(mutation(name), {"input": given}, caller=self.caller))[name]

    async def do(self, name, **given):
        """The digest or id of what was written."""
        written, errors = (await self.send(name, **given)).values()
        assert errors == []
        return written if isinstance(written, list) else next(iter(written.values()))

    async def refused(self, name, **given):
        """The code of the user error. Nothing may have been logged."""
        before = (await self.api.store.view()).size
        written, [error] = (await self.send(name, **given)).values()
        assert not written and (await self.api.store.view()).size == before
        return error["code"]

    async def publish(self, *manifests, end=""):
        return await self.do("publish", document="".join(f"{each.text}\n" for each in manifests) + end)

    async def attest(self, kind, subject, text=None, **others):
        return await self.do("attest", kind=kind, subject=subject, text=text, **others)

    async def registration(self, key):
        proof = keys.prove_possession(key, origin=await log_origin(self.api.store), actor=self.caller.actor)
        return {"publicKey": keys.public_key_pem(key.public_key()), "proof": proof}

    async def new_key(self):
        self.key = keys.generate_key()
        return await self.do("registerKey", **await self.registration(self.key))

    async def signed(self, kind, subject, text=None, **predicate):
        """The input of `attestSigned`."""
        salt = text and new_salt()
        said = {
            "kind": kind,
            "signer": self.caller.actor,
            "audience": await log_origin(self.api.store),
            "claimedAt": "2026-01-01T00:00:00Z",
            "textHash": text and salted_hash(text, salt),
        }
        return {"envelope": sign_attestation(subject, said | predicate, self.key), "text": text, "salt": salt}

    async def rerun(self, run, outcome="PASSED", text=None, **others):
        return await self.do(
            "attestSigned", **await self.signed("CONTROLLED_RERUN", run, text, outcome=outcome, **others)
        )


async def person(api, name, role="contributor", sources=()):
    return Person(api, await caller_of(api.store, await create_token(api.store, name, Role(role), sources)))
