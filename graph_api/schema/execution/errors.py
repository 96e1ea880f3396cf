"""Every error that leaves the API is worded here, so this is the one place that masks."""

import logging
import secrets
from collections.abc import Sequence
from typing import Any

from graphql import GraphQLError

from graph_api.errors import ExpectedError
from graph_api.schema.execution.documents import RequestError
from graph_api.schema.execution.executor import Failure

MOST_ERRORS = 100

logger = logging.getLogger(__name__)


def errors_of_request(error: Exception) -> list[dict[str, Any]]:
    if isinstance(error, RequestError):
        return [{**each.formatted, "extensions": {"code": error.code}} for each in error.errors]
    return [_worded(error)]


def errors_of_fields(failures: Sequence[Failure]) -> list[dict[str, Any]]:
    worded: dict[int, dict[str, Any]] = {}  # one exception can fail a whole level; it is logged once
    errors = []
    for error, step, path in failures[:MOST_ERRORS]:
        if id(error) not in worded:
            worded[id(error)] = _worded(error)
        errors.append({**GraphQLError("", step.nodes, path=path).formatted, **worded[id(error)]})
    return errors


def _worded(error: Exception) -> dict[str, Any]:
    if isinstance(error, ExpectedError):
        field = {"field": error.field} if error.field else {}
        return {"message": error.message, "extensions": {"code": error.code, **field}}
    if isinstance(error, GraphQLError) and error.nodes:  # a variable's value does not fit the argument it is put in
        return {"message": error.message, "extensions": {"code": "BAD_USER_INPUT"}}
    if isinstance(error, TimeoutError):
        message = "The operation ran past its deadline. Ask for less at a time."
        return {"message": message, "extensions": {"code": "DEADLINE_EXCEEDED"}}
    error_id = secrets.token_hex(8)
    logger.error("Unexpected error %s", error_id, exc_info=error)
    message = f"Something went wrong on our side. The server's log has it under {error_id}."
    return {"message": message, "extensions": {"code": "INTERNAL_ERROR", "id": error_id}}
