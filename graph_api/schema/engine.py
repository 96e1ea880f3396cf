"""Answers GraphQL requests, whichever interface they come by."""

import asyncio
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson
from cachetools import LRUCache
from graphql import GraphQLError, OperationType

from graph_api.errors import AnswerTooLargeError, ExpectedError
from graph_api.policy.roles import Caller
from graph_api.schema.execution.budget import Budget
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.documents import Document
from graph_api.schema.execution.errors import errors_of_fields, errors_of_request
from graph_api.schema.execution.executor import Failure, execute
from graph_api.schema.execution.plan import Plan, Step
from graph_api.schema.execution.pricing import VALUES_PER_COST, price
from graph_api.schema.fields import resolver_of
from graph_api.schema.loading import fetch_root
from graph_api.schema.positions import position_of
from graph_api.schema.root import GRAPHQL_SCHEMA
from graph_api.store.db.head import Head
from graph_api.store.read.view import View
from graph_api.store.store import Store
from graph_api.turns import Turns

_DOCUMENT_BYTES = 64 * 2**20  # for the operations whose plans are kept
_ENTRY_BYTES = 900  # what Python spends on a cached answer beside its key and body
# Refusals that must not wait for the database, or tell a stranger anything about it.
_WITHOUT_POSITION = {"DATABASE_UNAVAILABLE", "DEADLINE_EXCEEDED", "OVERLOADED", "HOST_NOT_ALLOWED"}


class Request(NamedTuple):
    query: str
    variables: Mapping[str, Any] | None = None
    operation_name: str | None = None
    as_of: str | None = None  # a log size or an RFC 3339 time
    caller: Caller | None = None
    read_only: bool = False  # it came by a route that must not change anything
    admit_writes: Callable[[int], None] | None = None  # told how many mutation fields are about to run; may refuse


class Answer(NamedTuple):
    body: bytes
    refusal: str | None = None  # the error code, if the request was refused whole and the body has no `data`
    forms: dict[str, bytes] | None = None  # of a cached answer: where a transport keeps what it derives from `body`


class _Kept(NamedTuple):
    answer: Answer
    head: Head
    pinned: bool  # it names its position, so later writes do not change it
    minute: int | None  # if it depends on the clock
    size: int

    def holds_at(self, head: Head) -> bool:
        same_graph = self.head == head or (self.pinned and self.head.epoch == head.epoch)
        return same_graph and (self.minute is None or self.minute == _minute())


class Prepared(NamedTuple):
    plan: Plan
    context: Context
    cost: int


class Engine:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.settings = store.settings
        self.cache_hits = 0
        room = self.settings.cache_mb * 2**20 - store.reader.past_rankings.maxsize
        self.answers: LRUCache[Hashable, _Kept] = LRUCache(room, lambda kept: kept.size)
        self._documents: LRUCache[Hashable, Document] = LRUCache(_DOCUMENT_BYTES, lambda each: each.size)
        self._turns = Turns(self.settings.deadline_seconds / 2)

    async def answer(self, request: Request) -> Answer:
        """Never raises."""
        try:
            key = _key(request) if self.answers.maxsize else None
            kept = self.answers.get(key) if key else None
            if kept and kept.holds_at(self.store.reader.latest) and kept.holds_at(await self.store.reader.head()):
                self.cache_hits += 1
                return kept.answer
            prepared = await self.prepare_in_turn(request)
            if prepared.plan.kind is OperationType.SUBSCRIPTION:
                raise ExpectedError("WRONG_TRANSPORT", "Send subscriptions over WebSocket or server-sent events.")
            async with asyncio.timeout(self.settings.deadline_seconds):
                return await self._run(request, prepared, key)
        except Exception as error:
            return await self.refusal(error)

    async def prepare_in_turn(self, request: Request) -> Prepared:
        """Checking a new text holds up the whole process, so each is followed by as long a time for other work."""
        if (request.query, request.operation_name) in self._documents:
            return self.prepare(request)
        await self._turns.take()
        started = time.perf_counter()
        try:
            return self.prepare(request)
        finally:
            asyncio.get_running_loop().call_later(time.perf_counter() - started, self._turns.release)

    def prepare(self, request: Request) -> Prepared:
        """Everything that can be checked without the database."""
        document = self._documents.get((request.query, request.operation_name))
        if document is None:
            document = Document(GRAPHQL_SCHEMA, request.query, request.operation_name, resolver_of)
            self._documents[request.query, request.operation_name] = document
        if request.read_only and document.kind is OperationType.MUTATION:
            raise ExpectedError("METHOD_NOT_ALLOWED", "Send mutations by POST.")
        budget = Budget(self.settings.max_answer_mb * 2**20, self.settings.max_cost * VALUES_PER_COST)
        context = Context(document.variables(dict(request.variables or ())), budget)
        context.store, context.caller = self.store, request.caller
        planned_steps = document.planned_steps
        plan = document.plan(context.variables)
        if document.planned_steps != planned_steps:
            self._documents[request.query, request.operation_name] = document  # which weighs it again
        if plan.reads_clock:
            context.now = datetime.fromtimestamp(_minute() * 60, UTC)
        cost = _cost(plan, context)
        if cost > self.settings.max_cost:
            raise ExpectedError(
                "COST_EXCEEDED",
                f"This operation could cost {cost:,} and the limit is {self.settings.max_cost:,}. Each field costs 1 "
                "for each object, and nested pages multiply: lower `first`, select fewer fields, or page on.",
            )
        return Prepared(plan, context, cost)

    async def refusal(self, error: Exception, *, with_position: bool = True) -> Answer:
        errors = errors_of_request(error)
        code, size = errors[0]["extensions"]["code"], None
        if with_position and code not in _WITHOUT_POSITION:
            with suppress(Exception):
                size = (await asyncio.wait_for(self.store.reader.head(), 1)).size
        return Answer(_json({"errors": errors, "extensions": {"logSize": size}}), code)

    async def _run(self, request: Request, prepared: Prepared, key: Hashable) -> Answer:
        plan, context, _ = prepared
        position = await position_of(request.as_of, plan, context)
        if plan.kind is OperationType.MUTATION and position is not None:
            raise ExpectedError("POSITION_INVALID", "A mutation writes at the head. Leave out `asOf` and cursors.")
        if plan.kind is OperationType.MUTATION and request.admit_writes:
            request.admit_writes(len(plan.root.steps))
        view = context.read_from(View(self.store.reader, position))
        data, failures = await execute(plan, await fetch_root(plan, context), context)
        answer = answer_of(prepared, data, failures)
        if key and context.cacheable and not failures and plan.kind is OperationType.QUERY and view.head:
            # A time may still lie ahead, so only a size or a cursor pins an answer.
            pinned = position is not None and (request.as_of is None or request.as_of.isdigit())
            minute = int(context.now.timestamp()) // 60 if plan.reads_clock else None
            with_forms = len(answer.body) * 3 // 2
            size = with_forms + len(request.query) + len(str(request.variables)) + _ENTRY_BYTES
            if size <= self.answers.maxsize // 4 and (pinned or view.size == view.head.size):
                answer = Answer(answer.body, None, {})
                self.answers[key] = _Kept(answer, view.head, pinned, minute, size)
        return answer


def answer_of(prepared: Prepared, data: Mapping[str, Any] | None, failures: Sequence[Failure]) -> Answer:
    extensions = {"logSize": prepared.context.view.size, "cost": prepared.cost}
    errors = {"errors": errors_of_fields(failures)} if failures else {}
    body = _json({**errors, "data": data, "extensions": extensions})
    if len(body) > prepared.context.budget.most_bytes:
        raise AnswerTooLargeError.of_bytes(prepared.context.budget.most_bytes)
    return Answer(body)


def _key(request: Request) -> Hashable:
    try:
        variables = orjson.dumps(request.variables)
    except TypeError:
        return None
    return request.query, variables, request.operation_name, request.as_of, request.caller


def _minute() -> int:
    return int(time.time()) // 60


def _cost(plan: Plan, context: Context) -> int:
    if "paged" not in plan.memo:
        plan.memo["paged"] = [step for step in plan.steps if "first" in step.definition.args]
    sizes: dict[Step, int] = {}
    for step in plan.memo["paged"]:
        with suppress(GraphQLError):  # the field reports it
            sizes[step] = context.arguments(step)["first"]
    last: tuple[dict[Step, int], int] | None = plan.memo.get("cost")
    if last is None or last[0] != sizes:
        last = plan.memo["cost"] = sizes, price(plan.root, sizes)
    return last[1]


def _json(value: Any) -> bytes:
    # orjson leaves spare room after what it writes, which a cache would pay for.
    return bytes(memoryview(orjson.dumps(value)))
