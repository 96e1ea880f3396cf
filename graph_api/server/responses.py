"""An answer as an HTTP response: its status, validator and compression."""

import zlib
from hashlib import sha256

from starlette.types import Send

from graph_api.schema.engine import Answer
from graph_api.server.negotiation import GRAPHQL_RESPONSE, JSON, takes_gzip
from graph_api.server.service import Service

Headers = dict[bytes, bytes]

SMALLEST_COMPRESSED = 1024

# Any other refusal is of a well-formed request: 400 as application/graphql-response+json, 200 as application/json.
STATUSES = {
    "PERSISTED_QUERY_NOT_FOUND": 200,  # a step of Apollo's protocol, not a failure
    "BAD_REQUEST": 400,
    "UNAUTHENTICATED": 401,
    "HOST_NOT_ALLOWED": 403,
    "ORIGIN_NOT_ALLOWED": 403,
    "READ_ONLY_MIRROR": 403,
    "PATH_NOT_FOUND": 404,
    "METHOD_NOT_ALLOWED": 405,
    "NOT_ACCEPTABLE": 406,
    "BODY_TOO_LARGE": 413,
    "UNSUPPORTED_MEDIA_TYPE": 415,
    "RATE_LIMITED": 429,
    "INTERNAL_ERROR": 500,
    "DATABASE_UNAVAILABLE": 503,
    "OVERLOADED": 503,
    "DEADLINE_EXCEEDED": 504,
}
_OF_PATHS = {"FORBIDDEN": 403, "NOT_FOUND": 404}
_VARY = (b"vary", b"Accept, Accept-Encoding, Authorization, Origin")
NO_STORE = (b"cache-control", b"no-store")
NO_SNIFF = (b"x-content-type-options", b"nosniff")


async def send_answer(send: Send, answer: Answer, media_type: bytes, asked: Headers, cacheable: bool) -> None:
    body, status = answer.body, 200
    forms = {} if answer.forms is None else answer.forms
    headers = []
    if cacheable:
        tag = forms.get("tag") or forms.setdefault("tag", b'"%b"' % sha256(body).hexdigest()[:32].encode())
        control = b"private, no-cache" if b"authorization" in asked else b"no-cache"
        headers = [(b"etag", b"W/" + tag), (b"cache-control", control), _VARY, NO_SNIFF]
        held = asked.get(b"if-none-match")
        if held and (tag in held or held == b"*"):
            body, status = b"", 304
    if len(body) >= SMALLEST_COMPRESSED and takes_gzip(asked.get(b"accept-encoding", b"")):
        body = forms.get("gzip") or forms.setdefault("gzip", zlib.compress(body, 1, wbits=31))
        headers.append((b"content-encoding", b"gzip"))
    if body:
        headers += (b"content-type", media_type), (b"content-length", b"%d" % len(body))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


async def send_refusal(
    send: Send,
    service: Service,
    answer: Answer,
    media_type: bytes = JSON,
    allow: bytes = b"GET, HEAD",
    *,
    of_path: bool = False,
) -> None:
    """`of_path` is for any path but `/graphql`, where only the status tells a refusal from what was asked for."""
    otherwise = 400 if media_type is GRAPHQL_RESPONSE else 200
    status = STATUSES.get(answer.refusal or "", _OF_PATHS.get(answer.refusal or "", 500) if of_path else otherwise)
    headers = [(b"content-type", media_type), (b"content-length", b"%d" % len(answer.body)), NO_STORE, NO_SNIFF]
    if status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    elif status == 405:
        headers.append((b"allow", allow))
    elif status in (429, 503):
        headers.append((b"retry-after", b"%d" % (service.write_limit.seconds_per_write if status == 429 else 1)))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": answer.body})
