"""The GraphQL API as a caller sees it, whether a server answers or a store in this process."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from typing import Any
from urllib.parse import quote

from graph_api.errors import ExpectedError
from graph_api.policy.refs import read_ref

# Errors that pass, and so say nothing of what a server holds.
BUSY = frozenset({"RATE_LIMITED", "OVERLOADED", "DATABASE_UNAVAILABLE"})
NO_VERDICT = BUSY | {"SERVER_UNREACHABLE", "DEADLINE_EXCEEDED"}


class Api(ABC):
    @abstractmethod
    async def answer(
        self, query: str, variables: Mapping[str, Any], operation_name: str | None = None, as_of: str | None = None
    ) -> Any:
        """The whole answer, with its errors."""

    @abstractmethod
    def file_bytes(self, digest: str) -> AsyncGenerator[bytes]:
        """What is held as a snapshot's bytes. `snapshots.download` checks them."""

    async def ask(self, query: str, *, as_of: int | None = None, **variables: Any) -> Any:
        """The answer's data. Raises its first error."""
        return data_of(await self.answer(query, variables, as_of=None if as_of is None else str(as_of)))

    async def nodes(self, query: str, *path: str, **variables: Any) -> AsyncIterator[Any]:
        """Of every page at `path`. The query takes `$after`, and selects `pageInfo { hasNextPage endCursor }`."""
        after = None
        while True:
            page = await self.ask(query, after=after, **variables)
            for name in path:
                page = page[name]
            for node in page["nodes"]:
                yield node
            if not page["pageInfo"]["hasNextPage"]:
                return
            if after == (after := page["pageInfo"]["endCursor"]):
                raise ExpectedError("SERVER_ERROR", "The server gave the same page twice.")

    async def one(self, root: str, ref: str, selection: str = "", *, as_of: int | None = None) -> Any:
        """The `digest` and `selection` of what `ref` names. A server cannot pass another digest off for it."""
        query = f"query($ref: String!) {{ {root}(ref: $ref) {{ digest {selection} }} }}"
        found = (await self.ask(query, as_of=as_of, ref=ref))[root]
        if found is None:
            raise ExpectedError("NOT_FOUND", f"No {root} that is held here matches {ref[:200]!r}.")
        check_named(ref, found["digest"])
        return found

    async def mutate(self, name: str, takes: str, selection: str, **given: Any) -> Any:
        """What `selection`, one field of the payload, gives."""
        field = f"{name}(input: $input) {{ written: {selection} userErrors {{ code message }} }}"
        payload = (await self.ask(f"mutation($input: {takes}!) {{ {field} }}", input=given))[name]
        for error in payload["userErrors"]:
            raise _said(error["code"], error["message"])
        return payload["written"]

    async def identity(self) -> tuple[str, str]:
        """The signer and the audience, which every signature names."""
        data = await self.ask("{ viewer { actor { signer } } log { origin } }")
        if data["viewer"] is None:
            raise ExpectedError("UNAUTHENTICATED", "The server saw no token. A proxy may be dropping the header.")
        return data["viewer"]["actor"]["signer"], data["log"]["origin"]


def file_path(digest: str) -> str:
    return f"/files/{quote(digest.removeprefix('sha256:'), safe='')}"


def check_named(ref: str, digest: str) -> None:
    start = read_ref(ref).digest_start
    if start and not digest.startswith(start):
        raise ExpectedError("DIGEST_MISMATCH", f"Expected {start}, and the server answered with {digest[:100]}.")


def data_of(answer: Any) -> Any:
    match answer:
        case {"errors": [{"message": str(message), "extensions": {"code": str(code)}}, *_]}:
            raise _said(code, message)
        case {"errors": [{"message": str(message)}, *_]}:
            raise _said("SERVER_ERROR", message)
    return answer["data"]


def _said(code: str, message: str) -> ExpectedError:
    """A server's words must not pass for a line of ours."""
    return ExpectedError(code.replace("\n", "\\n"), message.replace("\n", "\\n"))
