import json
import socket
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_api.errors import ExpectedError
from graph_api.policy.roles import Role
from graph_api.server.negotiation import is_json, media_type_for, takes_gzip
from graph_api.server.parameters import Queries, url_parameters
from graph_api.services.tokens import create_token
from tests.support.records import facts, run
from tests.support.serving import code_of
from tests.support.waiting import eventually

COUNT = "{ runs { totalCount } }"
DIGESTS = "{ runs(first: 30) { nodes { digest } } }"
MODERN = {"accept": "application/graphql-response+json"}
JSON = {"content-type": "application/json"}


def get(server, query, headers=None, **parameters):
    return server.http.get("/graphql", params={"query": query} | parameters, headers=headers)


def test_get_and_post_give_the_same_answer(server):
    query = "query ($n: Int!) { runs(first: $n) { nodes { primary { value } } } }"
    answer = server.post(query, {"n": 2}).json()
    assert len(answer["data"]["runs"]["nodes"]) == 2
    assert get(server, query, variables='{"n": 2}').json() == answer


def test_as_of_reads_an_earlier_position(server):
    for response in server.post(COUNT, asOf=8), get(server, COUNT, asOf=8):
        assert response.json()["data"]["runs"]["totalCount"] == 2
        assert response.json()["extensions"]["logSize"] == 8
    assert code_of(server.post(COUNT, asOf="")) == "POSITION_INVALID"


async def test_an_etag_holds_until_another_process_writes(server, stocked):
    first = get(server, COUNT)
    held = {"if-none-match": first.headers["etag"]}
    unchanged = get(server, COUNT, held)
    assert (unchanged.status_code, unchanged.content, first.headers["cache-control"]) == (304, b"", "no-cache")
    await stocked.write(*facts(run(5000)))
    assert (
        get(server, COUNT, held).json()["data"]["runs"]["totalCount"] == first.json()["data"]["runs"]["totalCount"] + 1
    )


async def test_shared_caches_may_not_keep_what_a_token_read(server, stocked):
    token = await create_token(stocked.store, "reader", Role.CONTRIBUTOR)
    assert get(server, COUNT, {"authorization": f"bearer {token}"}).headers["cache-control"] == "private, no-cache"


def test_large_answers_are_compressed_for_clients_that_ask(server):
    plain = server.post(DIGESTS, headers={"accept-encoding": "gzip;q=0, br"})
    assert "content-encoding" not in plain.headers
    for _ in range(2):
        packed = server.post(DIGESTS, headers={"accept-encoding": "br, gzip"})
        assert (packed.headers["content-encoding"], packed.content) == ("gzip", plain.content)


@pytest.mark.parametrize(
    ("method", "url", "options", "status", "code"),
    [
        ("POST", "/graphql", {"content": b'{"query": "\xff"}', "headers": JSON}, 400, "BAD_REQUEST"),
        ("POST", "/graphql", {"content": b"[" * 100_000, "headers": JSON}, 400, "BAD_REQUEST"),
        ("POST", "/graphql", {"json": [{"query": COUNT}]}, 400, "BAD_REQUEST"),
        ("GET", "/graphql?query=%ff", {}, 400, "BAD_REQUEST"),
        ("POST", "/graphql", {"data": {"query": COUNT}}, 415, "UNSUPPORTED_MEDIA_TYPE"),
        ("POST", "/graphql", {"content": b" " * (2**20 + 1), "headers": JSON}, 413, "BODY_TOO_LARGE"),
        ("POST", "/graphql", {"content": [b" " * 2**19] * 3, "headers": JSON}, 413, "BODY_TOO_LARGE"),
        ("PUT", "/graphql", {}, 405, "METHOD_NOT_ALLOWED"),
        ("GET", "/graphql?query=mutation{__typename}", {}, 405, "METHOD_NOT_ALLOWED"),
        ("GET", "/graphql?query={__typename}", {"headers": {"accept": "text/xml"}}, 406, "NOT_ACCEPTABLE"),
        ("GET", "/graphql?query={__typename}", {"headers": {"authorization": "Bearer no"}}, 401, "UNAUTHENTICATED"),
        ("GET", "/graphql?query={nothing}", {}, 200, "GRAPHQL_VALIDATION_FAILED"),
        ("GET", "/graphql?query={nothing}", {"headers": MODERN}, 400, "GRAPHQL_VALIDATION_FAILED"),
        ("GET", "/graphql?query=subscription{changes{kind}}", {"headers": MODERN}, 400, "WRONG_TRANSPORT"),
        ("POST", "/healthz", {}, 405, "METHOD_NOT_ALLOWED"),
    ],
)
def test_a_refusal_has_a_status_a_code_and_the_log_size(server, method, url, options, status, code):
    def with_log_size():
        """A refusal waits only a second for it."""
        response = server.http.request(method, url, **options)
        return response.json()["extensions"]["logSize"] and response

    response = eventually(with_log_size)
    assert (response.status_code, code_of(response)) == (status, code)
    assert response.json()["extensions"]["logSize"] >= 36
    assert "data" not in response.json()


def test_headers_without_end_are_cut_off(server):
    with socket.create_connection(("127.0.0.1", server.http.base_url.port)) as client, pytest.raises(ConnectionError):
        client.sendall(b"GET /graphql HTTP/1.1\r\nx-long: " + b"x" * 2**25)


async def test_a_token_may_send_a_larger_body_even_with_a_byte_order_mark(server, stocked):
    token = await create_token(stocked.store, "large", Role.PUBLISHER)
    body = (json.dumps({"query": COUNT}) + " " * 2**21).encode("utf-8-sig")
    response = server.http.post("/graphql", content=body, headers=JSON | {"authorization": f"Bearer {token}"})
    assert response.json()["data"]["runs"]["totalCount"] >= 30


def test_a_persisted_query_is_kept_only_under_its_own_hash(server):
    extensions = json.dumps({"persistedQuery": {"version": 1, "sha256Hash": sha256(COUNT.encode()).hexdigest()}})
    assert code_of(get(server, DIGESTS, extensions=extensions)) == "BAD_REQUEST"
    unknown = get(server, "", extensions=extensions)
    assert (code_of(unknown), unknown.headers["cache-control"]) == ("PERSISTED_QUERY_NOT_FOUND", "no-store")
    registered = get(server, COUNT, extensions=extensions).json()
    assert get(server, "", extensions=extensions).json()["data"] == registered["data"]


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        ("http://localhost:5173", True),
        ("http://[::1]:3000", True),
        ("https://app.example.org", True),
        ("http://app.example.org", False),
        ("http://localhost.example.org", False),
        ("null", False),
    ],
)
def test_only_local_and_listed_sites_may_read(server, origin, allowed):
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}
    preflight = server.http.options("/graphql", headers={"origin": origin} | asking)
    assert preflight.status_code == (204 if allowed else 403)
    assert preflight.headers.get("access-control-allow-headers") == ("authorization" if allowed else None)
    for response in preflight, get(server, COUNT, {"origin": origin}), get(server, "{", {"origin": origin}):
        assert response.headers.get("access-control-allow-origin") == (origin if allowed else None)


@pytest.mark.parametrize("host", ["localhost:8000", "api:8000", "192.0.2.7", "[::1]:8000", "API.example.org:443"])
def test_addresses_container_names_and_listed_names_are_served(server, host):
    assert "data" in get(server, COUNT, {"host": host}).json()


@pytest.mark.parametrize("host", ["rebound.example.org:8000", "127.0.0.1.example.org", "localhost.example.org", "org."])
def test_any_other_name_learns_nothing(server, host):
    for path in "/graphql?query={__typename}", "/metrics", "/":
        response = server.http.get(path, headers={"host": host})
        assert (response.status_code, code_of(response)) == (403, "HOST_NOT_ALLOWED")
        assert response.json()["extensions"]["logSize"] is None


def test_the_checkpoint_is_plain_text_for_the_head(server):
    size = server.post(COUNT).json()["extensions"]["logSize"]
    response = server.http.get("/checkpoint")
    assert (response.headers["content-type"], response.text.split("\n")[1]) == ("text/plain; charset=utf-8", str(size))


def test_failures_are_logged_by_request_id_without_their_token(server):
    refused = get(server, COUNT, {"authorization": "Bearer not-for-the-log", "x-request-id": "trace-7"})
    answered = get(server, COUNT, {"x-request-id": "not an id"})
    lines = {line.get("requestId"): line for line in map(json.loads, server.log().splitlines())}
    assert (refused.headers["x-request-id"], lines["trace-7"]["status"]) == ("trace-7", 401)
    assert answered.headers["x-request-id"] not in [*lines, "not an id"]
    assert "not-for-the-log" not in server.log()


PIECES = [b"query=", b"variables=", b"extensions=", b'{"persistedQuery":', b"}", b"&", b"%", b";q=", b",", b"*/*", b"1"]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3)).map(b"".join))
def test_any_url_or_header_is_read_or_refused_with_a_code(text):
    assert media_type_for(text) is None or b"*" in text or not text
    assert not is_json(text) and takes_gzip(text) in (False, b"*" in text)
    try:
        assert isinstance(Queries().text_of(url_parameters(text)), str)
    except ExpectedError as error:
        assert error.code == "BAD_REQUEST"
