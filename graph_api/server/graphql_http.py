"""`/graphql` over HTTP, as plain ASGI: this is the path that every cached answer takes."""

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from graph_api.errors import ExpectedError
from graph_api.server.event_stream import stream_events
from graph_api.server.negotiation import EVENT_STREAM, JSON, is_json, media_type_for
from graph_api.server.parameters import json_object, url_parameters
from graph_api.server.responses import Headers, send_answer, send_refusal
from graph_api.server.service import Client, Service

_READING = ("GET", "HEAD")


async def serve_http(service: Service, scope: Scope, headers: Headers, receive: Receive, send: Send) -> None:
    reading = scope["method"] in _READING
    media_type = media_type_for(headers.get(b"accept", b""))
    try:
        if not reading and scope["method"] != "POST":
            raise ExpectedError("METHOD_NOT_ALLOWED", "Send operations by GET or POST.")
        if media_type is None:
            message = "Accept application/graphql-response+json, application/json or text/event-stream."
            raise ExpectedError("NOT_ACCEPTABLE", message)
        client = await service.client(headers.get(b"authorization"))
        parameters = url_parameters(scope["query_string"]) if scope["query_string"] else {}
        as_of = parameters.get("asOf")
        if not reading:
            parameters = json_object(await _body(service, client, headers, receive), "the body")
        request = service.request(parameters, as_of, client, reading)
        if media_type is EVENT_STREAM:
            return await stream_events(service, request, client, headers, receive, send)
        answer = await service.answer(request)
    except ClientDisconnect:
        return
    except Exception as error:
        answer = await service.refusal(error)
    if media_type is None or media_type is EVENT_STREAM:
        media_type = JSON
    if answer.refusal:
        await send_refusal(send, service, answer, media_type, b"POST" if reading else b"GET, HEAD, POST")
    else:
        await send_answer(send, answer, media_type, headers, reading)


async def _body(service: Service, client: Client, headers: Headers, receive: Receive) -> bytes:
    # Other types can be sent by any site's page without a preflight.
    if not is_json(headers.get(b"content-type", b"")) or headers.get(b"content-encoding", b"identity") != b"identity":
        raise ExpectedError("UNSUPPORTED_MEDIA_TYPE", "Send uncompressed UTF-8 with `Content-Type: application/json`.")
    room = service.most_bytes(client)
    if int(headers.get(b"content-length", 0)) > room:
        raise service.too_large()
    pieces = []
    while True:
        message = await receive()
        if message["type"] != "http.request":
            raise ClientDisconnect
        pieces.append(message["body"])
        room -= len(message["body"])
        if room < 0:
            raise service.too_large()
        if not message["more_body"]:
            return b"".join(pieces)
