"""Downloads what a user names by URL. For the command line only: the server must never fetch."""

import re
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any, BinaryIO, cast

import httpx

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.links import without_secrets
from graph_api.importers.options import ImportOptions
from graph_api.importers.syntax.json_nodes import json_document

_RETRIED = {408, 429, 500, 502, 503, 504}
_LEADERBOARD = re.compile(r"(.*/api)/(kernels|kernels/[0-9]{1,15}|submissions)/?")
_FILE_PAGE = re.compile(r"(https://(github\.com|huggingface\.co/datasets)/[^/]+/[^/]+)/blob/(.+)")
_HEADERS = {"User-Agent": "kernel-provenance-graph", "Accept-Encoding": "identity"}


@dataclass(frozen=True, slots=True)
class Limits:
    """For one URL, with all the pages and companions that it leads to."""

    total_bytes: int = 2 * 2**30
    total_seconds: float = 3600
    requests: int = 20_000
    silence_seconds: float = 30
    redirects: int = 5
    attempts: int = 5
    first_retry_seconds: float = 1
    longest_wait_seconds: float = 120
    pause_seconds: float = 0.2  # between requests to an API


DEFAULT_LIMITS = Limits()


def fetch(url: str, options: ImportOptions, limits: Limits = DEFAULT_LIMITS) -> list[UpstreamFile]:
    """The file at `url`; for SOL-ExecBench's API, every page and the kernels' definitions. Raises `ExpectedError`."""
    if page := _FILE_PAGE.fullmatch(url):
        url = f"{page[1]}/{'raw' if page[2] == 'github.com' else 'resolve'}/{page[3]}"
    try:
        address = httpx.URL(url) if without_secrets(url) else None
    except httpx.InvalidURL, ValueError:
        address = None
    if address is None:
        raise ExpectedError("URL_INVALID", "Expected an address that starts with https:// or http:// and names a host.")
    with httpx.Client(headers=_HEADERS) as client:
        session = _Session(client, limits)
        commit = options.commit if options.commit in address.path.split("/") else None
        first = session.get(address, address.path.rstrip("/").rpartition("/")[2] or address.host, commit)
        if (api := _LEADERBOARD.fullmatch(address.path)) and isinstance(_data(first), dict):
            return list(_Leaderboard(session, address.copy_with(path=api[1])).replies(first, api[2]))
        return [first]


class GoneError(ExpectedError):
    """The server says that there is no such file."""


class _RetryError(Exception):
    def __init__(self, why: str, after: float | None = None) -> None:
        self.why, self.after = why, after


class _Session:
    def __init__(self, client: httpx.Client, limits: Limits) -> None:
        self._client, self._limits = client, limits
        self._deadline = time.monotonic() + limits.total_seconds
        self._bytes = self._requests = 0

    def get(self, url: httpx.URL, name: str, commit: str | None = None) -> UpstreamFile:
        limits = self._limits
        if self._requests:
            self._wait(url, limits.pause_seconds)
        for attempt in count(1):
            try:
                with tempfile.TemporaryFile() as body:
                    self._download(url, cast(BinaryIO, body))
                    body.seek(0)
                    return UpstreamFile.from_stream(cast(BinaryIO, body), name, url=str(url), commit=commit)
            except _RetryError as retry:
                if attempt >= limits.attempts:
                    raise _failure(url, f"{retry.why}, {attempt} times in a row") from None
                wait = max(retry.after or 0, limits.first_retry_seconds * 2 ** (attempt - 1))
                if wait > limits.longest_wait_seconds:
                    raise _failure(url, f"{retry.why} and asks for a wait of {wait:,.0f} s. Try again later") from None
                self._wait(url, wait)
        raise AssertionError("count() has no end")

    def _download(self, url: httpx.URL, body: BinaryIO) -> None:
        """Follows redirects itself, since httpx would read their bodies without a limit."""
        request = self._client.build_request("GET", url, timeout=min(self._limits.silence_seconds, self._left(url)))
        for _ in range(self._limits.redirects + 1):
            self._requests += 1
            if self._requests > self._limits.requests:
                raise _failure(url, f"it takes more than {self._limits.requests:,} requests", "FETCH_TOO_LARGE")
            try:
                response = self._client.send(request, stream=True)
                try:
                    if response.next_request is None:
                        return self._save(url, response, body)
                finally:
                    response.close()
            except (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError) as error:
                raise _RetryError(f"the connection failed ({type(error).__name__})") from None
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                raise _failure(url, f"the request failed ({type(error).__name__})") from None
            if response.next_request.url.scheme not in ("https", request.url.scheme):
                raise _failure(url, "it redirects to an address that is not https")
            request = response.next_request
        raise _failure(url, f"it redirects more than {self._limits.redirects} times")

    def _save(self, url: httpx.URL, response: httpx.Response, body: BinaryIO) -> None:
        if response.status_code in _RETRIED:
            raise _RetryError(f"the server answers {response.status_code}", _retry_after(response))
        if response.status_code != 200:
            failure = _failure(url, f"the server answers {response.status_code}")
            raise GoneError(failure.code, failure.message) if response.status_code in (404, 410) else failure
        self._check_size(url, int(response.headers.get("Content-Length", "0")))
        for chunk in response.iter_raw():  # if it is compressed after all, reading limits what it unpacks to
            self._check_size(url, len(chunk))
            self._left(url)
            self._bytes += body.write(chunk)

    def _check_size(self, url: httpx.URL, more: int) -> None:
        if self._bytes + more > self._limits.total_bytes:
            why = f"it is larger than {self._limits.total_bytes:,} bytes. Download it and import the file"
            raise _failure(url, why, "FETCH_TOO_LARGE")

    def _wait(self, url: httpx.URL, seconds: float) -> None:
        self._left(url, seconds)
        time.sleep(seconds)

    def _left(self, url: httpx.URL, needed: float = 0) -> float:
        if (left := self._deadline - time.monotonic()) <= needed:
            raise _failure(url, f"it takes longer than {self._limits.total_seconds:,g} s", "FETCH_TIMEOUT")
        return left


class _Leaderboard:
    def __init__(self, session: _Session, api: httpx.URL) -> None:
        self._session, self._api = session, api

    def replies(self, first: UpstreamFile, asked: str) -> Iterator[UpstreamFile]:
        yield first
        data = _data(first)
        if asked == "submissions":
            kernel_ids = _ids(data, "submissions", "kernel_id")
            for page in self._pages_after(first, self._api.params):
                kernel_ids += _ids(_data(page), "submissions", "kernel_id")
                yield page
            kernels = [self._get(f"kernels/{kernel_id}") for kernel_id in dict.fromkeys(kernel_ids)]
            yield from kernels
        elif asked == "kernels":
            kernels = []  # the list is at hand, with its tags
            for kernel_id in dict.fromkeys(_ids(data, "kernels", "id")):
                yield self._get(f"kernels/{kernel_id}")
                yield from self._submissions(str(kernel_id))
        else:
            kernels = [first]
            yield from self._submissions(asked.removeprefix("kernels/"))
        if any(isinstance(detail := _data(kernel), dict) and not detail.get("tags") for kernel in kernels):
            yield self._get("kernels")

    def _submissions(self, kernel_id: str) -> Iterator[UpstreamFile]:
        query = httpx.QueryParams(kernel_id=kernel_id)
        yield (first := self._get("submissions", query))
        yield from self._pages_after(first, query)

    def _pages_after(self, page: UpstreamFile, query: httpx.QueryParams) -> Iterator[UpstreamFile]:
        seen: set[int] = set()
        while ids := _ids(data := _data(page), "submissions", "id"):
            if seen.issuperset(ids):
                raise _failure(self._api, "the server repeats a page of submissions")
            seen.update(ids)
            offset, total = data.get("offset", 0), data.get("total")
            if type(offset) is not int or type(total) is not int or offset + len(ids) >= total:
                return
            yield (page := self._get("submissions", query.set("offset", offset + len(ids))))

    def _get(self, path: str, query: httpx.QueryParams | None = None) -> UpstreamFile:
        url = self._api.copy_with(path=f"{self._api.path}/{path}", params=query or {})
        numbers = [text for key in ("kernel_id", "offset") if (text := url.params.get(key, "")).isdecimal()]
        return self._session.get(url, "-".join([path.replace("/", "-"), *numbers]) + ".json")


def _data(reply: UpstreamFile) -> Any:
    """None for what is no reply of the API. The import then says what is wrong with it."""
    try:
        value = json_document(reply).python_value()
    except ExpectedError:
        return None
    return value.get("data") if isinstance(value, dict) else None


def _ids(data: Any, listed: str, key: str) -> list[int]:
    items = data.get(listed) if isinstance(data, dict) else None
    items = items if isinstance(items, list) else []
    return [item[key] for item in items if isinstance(item, dict) and type(item.get(key)) is int]


def _retry_after(response: httpx.Response) -> float | None:
    text = response.headers.get("Retry-After", "").strip()
    try:
        return float(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError, OverflowError:
        return None


def _failure(url: httpx.URL, why: str, code: str = "FETCH_FAILED") -> ExpectedError:
    return ExpectedError(code, f"Cannot fetch {without_secrets(str(url))}: {why}.")
