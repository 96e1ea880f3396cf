"""The log position that an operation reads at: its `asOf`, or the one that its cursors carry."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from typing import NamedTuple

from graphql import GraphQLError

from graph_api.errors import ExpectedError
from graph_api.schema.execution.context import Context
from graph_api.schema.execution.plan import Plan
from graph_api.store.read.view import size_at_time
from graph_api.times import micros_of

_CURSOR = re.compile(r"(\d{1,15}):([a-z]+):([0-9a-f]{1,64})", re.ASCII)


class Cursor(NamedTuple):
    position: int
    order: str  # names the kind of list that it belongs to
    key: str  # of the last item seen

    def __str__(self) -> str:
        return urlsafe_b64encode(f"{self.position}:{self.order}:{self.key}".encode()).decode().rstrip("=")


def read_cursor(text: str, order: str | None = None) -> Cursor:
    found = None
    with suppress(ValueError):
        found = _CURSOR.fullmatch(urlsafe_b64decode(text[:200] + "==").decode())
    if found is None or order not in (None, found[2]):
        raise foreign_cursor()
    return Cursor(int(found[1]), found[2], found[3])


def foreign_cursor() -> ExpectedError:
    message = "Expected a cursor that this list gave, found something else. Pass `pageInfo.endCursor` unchanged."
    return ExpectedError("CURSOR_INVALID", message, ["after"])


async def position_of(as_of: str | None, plan: Plan, context: Context) -> int | None:
    """None stands for the head."""
    if "resumable" not in plan.memo:
        plan.memo["resumable"] = [step for step in plan.steps if {"first", "after"} <= step.definition.args.keys()]
    positions = set() if as_of is None else {await _size_named(as_of, context)}
    for step in plan.memo["resumable"]:
        with suppress(ExpectedError, GraphQLError):  # the field reports it
            if (after := context.arguments(step).get("after")) is not None:
                positions.add(read_cursor(after).position)
    if len(positions) > 1:
        raise ExpectedError(
            "POSITION_CONFLICT",
            f"An operation reads at one log position, but its cursors and `asOf` name {sorted(positions)}. "
            "Page each list in an operation of its own, or start them all again.",
        )
    return positions.pop() if positions else None


async def _size_named(as_of: str, context: Context) -> int:
    if as_of.isascii() and as_of.isdigit() and len(as_of) <= 15:
        return int(as_of)
    try:
        micros = micros_of(re.sub(r" (?=\d\d:\d\d$)", "+", as_of))  # a bare + in a URL arrives as a space
    except ValueError:
        message = f"Expected `asOf` to be a log size or a time such as 2026-08-16T00:00:00Z, found {as_of[:100]!r}."
        raise ExpectedError("POSITION_INVALID", message) from None
    return await size_at_time(context.store.reader, micros)
