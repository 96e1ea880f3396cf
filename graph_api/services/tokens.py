"""API tokens. They live outside the log, and only their hashes are stored."""

import re
import secrets
import time
import unicodedata
from collections.abc import Sequence
from hashlib import sha256
from math import inf
from typing import Any, NamedTuple

from graph_api.errors import ExpectedError
from graph_api.ledger.facts import ActorFact
from graph_api.manifests.fields import SLUG_PATTERN
from graph_api.policy.refs import actor_id
from graph_api.policy.roles import Caller, Role, acts_as
from graph_api.services.contributing.inputs import sealed
from graph_api.store.db.statements import statement
from graph_api.store.model import graph
from graph_api.store.read.log import refuse_on_mirror
from graph_api.store.read.shapes import Shape
from graph_api.store.store import Store
from graph_api.store.write.change import private_entry
from graph_api.times import time_of

MOST_NAME = 100
_ID_DIGITS = 12


class Token(NamedTuple):
    id: str  # the start of its hash
    name: str | None  # None once erased
    actor: str
    role: Role
    created_at: str
    sources: Sequence[str]


async def actor_named(store: Store, name: str) -> str:
    """The id of the person with this name, who enters the log if they are new.

    An actor id stands for its person, which is the only way to name one whose name is erased.
    """
    name = " ".join(name.split())
    if not 0 < len(name) <= MOST_NAME or not name.isprintable():
        message = f"Expected a name of 1 to {MOST_NAME} printable characters, found {name[:MOST_NAME]!r}."
        raise ExpectedError("NAME_INVALID", message, ["name"])
    known = await (await store.view()).load(Shape(graph.ACTOR, {"nameHash"}), [name])
    if name in known and known[name]["nameHash"]:
        return name
    name_hash, salt = sealed(name)
    entry = private_entry(ActorFact(secrets.token_hex(16), name_hash), name=name, salt=salt, lookup=_folded(name))
    return (await store.write_one(entry)).key


async def create_token(store: Store, name: str, role: Role, sources: Sequence[str] = ()) -> str:
    """`sources` are the slugs that it speaks for."""
    if sources and not acts_as(Caller(name, role), Role.PUBLISHER):
        raise ExpectedError("OPTION_INVALID", f"--source: a {role.value} sends no runs. Give --role publisher.")
    for slug in sources:
        if not re.fullmatch(SLUG_PATTERN, slug):
            message = f"--source: expected a source's slug, such as sol-execbench, found {slug[:MOST_NAME]!r}."
            raise ExpectedError("OPTION_INVALID", message)
    await refuse_on_mirror(store.database)
    token = "kpg_" + secrets.token_urlsafe(32)
    row = {
        "hash": _hash(token),
        "actor": await actor_named(store, name),
        "role": role.value,
        "sources": sorted(set(sources)),
        "createdAt": time_of(time.time_ns() // 1000),
    }
    await store.database.rows(statement("private/create_token"), {"rows": [row]})
    return token


async def caller_of(store: Store, token: str) -> Caller:
    """By a read that starts after this call, so that a revocation holds at once in every process."""
    _, row = await store.reader.ask(statement("private/token"), (), {"hash": _hash(token.strip())})
    if not row:
        await refuse_on_mirror(store.database)
        raise ExpectedError("UNAUTHENTICATED", "This token is unknown or revoked. `graph-api token create` makes one.")
    _, actor, role, sources = row
    return Caller(actor, Role(role), tuple(sources or ()))


async def list_tokens(store: Store) -> list[Token]:
    return [_token(stored, name) for stored, name, *_ in await store.database.rows(statement("private/tokens"), {})]


async def revoke_tokens(store: Store, which: str) -> list[Token]:
    """`which` is a token or its id, or else a person's name or actor id, for all of their tokens."""
    which = which.strip()
    rows = await store.database.rows(statement("private/tokens"), {})
    found = [row for row in rows if row[0]["hash"] == _hash(which) or row[0]["hash"][:_ID_DIGITS] == which]
    found = found or [row for row in rows if row[0]["actor"] == actor_id(which)]
    by_name = not found
    found = found or [row for row in rows if row[2] == _folded(which)]
    # A name that is erased is free again, so whoever erased theirs before its holder came may be the same person.
    since = min((row[3] for row in found), default=inf)
    nameless = sorted({row[0]["actor"] for row in rows if by_name and row[4] is not None and row[4] < since})
    advice = f"The name of these token holders is erased: {', '.join(nameless)}. Give `token revoke` the actor id."
    if not found:  # it may be a mistyped token, so it is not repeated
        how = advice if nameless else "`graph-api token list` shows their ids and names."
        raise ExpectedError("NOT_FOUND", f"No token matches. {how}")
    await store.database.rows(statement("private/revoke_tokens"), {"hashes": [row[0]["hash"] for row in found]})
    if nameless:
        message = f"Revoked the tokens of this name ({len(found)}), but the same person may hold more. {advice}"
        raise ExpectedError("REF_AMBIGUOUS", message)
    return [_token(stored, name) for stored, name, *_ in found]


def _token(stored: dict[str, Any], name: str | None) -> Token:
    role, sources = Role(stored["role"]), stored["sources"] or ()
    return Token(stored["hash"][:_ID_DIGITS], name, stored["actor"], role, stored["createdAt"], sources)


def _hash(token: str) -> str:
    # 256 random bits need no salt and no slow hash.
    return sha256(token.encode(errors="replace")).hexdigest()


def _folded(name: str) -> str:
    """Case, spacing and Unicode form do not make another person, who would count as a second runner."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()
