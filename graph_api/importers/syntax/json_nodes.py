"""Strict JSON: whole files, JSON lines, and a value in the middle of other text."""

import json
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import orjson

from graph_api.errors import ExpectedError
from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import LineError
from graph_api.importers.syntax.nodes import Shape, decoded, duplicate_key
from graph_api.manifests.validation import shown

MAX_JSON_BYTES = 32 * 2**20  # of one document, or one line of JSON lines
MAX_RESULTS_BYTES = 256 * 2**20  # of a benchmark tool's file, which cannot be split

_SHAPES: dict[bytes, Shape] = {b"{": "object", b"[": "list"}
_SEPARATOR = re.compile(r"[ \t\r\n]*[,:]?[ \t\r\n]*")
_BETWEEN_DOCUMENTS = re.compile(r"(?:[ \t\r\n]|\xef\xbb\xbf)*")
_SCANNER = json.JSONDecoder(parse_int=len, parse_float=len)  # only finds where a value ends
_TEXT_OR_CONSTANT = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|(NaN|-?Infinity)')
_TOO_DEEP = "Expected JSON nested at most 250 levels deep, found more."


@dataclass(frozen=True, slots=True)
class JsonNode:
    written: bytes
    start: int
    line: int

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.start + len(self.written)

    @property
    def shape(self) -> Shape:
        return _SHAPES.get(self.written[:1], "scalar")

    def value(self) -> Any:
        try:
            value = orjson.loads(self.written)
            # A dropped duplicate takes its colon with it, so the slow search is needed only if one is missing.
            if orjson.dumps(value).count(b":") != self.written.count(b":") or b"\\u003" in self.written:
                json.loads(self.written, object_pairs_hook=_refuse_duplicates)
        except orjson.JSONDecodeError as error:
            decoded(self.written, self.line)
            raise _syntax_error(error, self.line) from None
        except orjson.JSONEncodeError:
            raise LineError("NESTING_TOO_DEEP", _TOO_DEEP, self.line) from None
        return value

    def python_value(self) -> Any:
        """`value`, for files that Python wrote: its bare `NaN` and `Infinity` become text."""
        return replace(self, written=_constants_quoted(self.written)).value()

    def members(self, what: str) -> dict[str, JsonNode]:
        self._expect("object", f"{what} as an object")
        return dict(self.children())

    def items(self, what: str) -> list[JsonNode]:
        self._expect("list", f"{what} as a list")
        return [item for _, item in self.children()]

    def _expect(self, shape: Shape, expected: str) -> None:
        if self.shape != shape:
            raise LineError("RECORD_INVALID", f"Expected {expected}, found {shown(self.python_value())}.", self.line)

    def children(self) -> Iterator[tuple[str, JsonNode]]:
        scanner = JsonScanner(self.written, self.start, self.line)
        if (end := scanner.end_of(0)) != len(self.written):
            raise scanner.error_at(end, "Expected one JSON value on the line, found more text after it.")
        parts = scanner.values(1, end - 1, _SEPARATOR)
        if self.shape == "list":
            return ((str(index), part) for index, part in enumerate(parts))
        members = [(key.value(), next(parts)) for key in parts]
        _refuse_duplicates(members)
        return iter(members)


class JsonScanner:
    """Cuts JSON values out of bytes, from front to back."""

    def __init__(self, data: bytes, offset: int = 0, line: int = 1) -> None:
        self._data = data
        self._text = data.decode("latin-1")  # one character a byte, so that every index is a byte offset
        self._offset = offset
        self._first_line = self._line = line
        self._counted = 0

    def end_of(self, start: int) -> int:
        try:
            return _SCANNER.raw_decode(self._text, start)[1]
        except json.JSONDecodeError as error:
            decoded(self._data, self._first_line)
            index = len(self._data[: error.pos].decode(errors="ignore"))
            raise _syntax_error(json.JSONDecodeError(error.msg, self._data.decode(), index), self._first_line) from None
        except RecursionError:
            raise LineError("NESTING_TOO_DEEP", _TOO_DEEP, self._line_at(start)) from None

    def node_at(self, start: int) -> JsonNode:
        return JsonNode(self._data[start : self.end_of(start)], self._offset + start, self._line_at(start))

    def values(self, start: int, end: int, gap: re.Pattern[str]) -> Iterator[JsonNode]:
        while (skipped := gap.match(self._text, start)) and skipped.end() < end:
            node = self.node_at(skipped.end())
            yield node
            start = skipped.end() + len(node.written)

    def error_at(self, index: int, message: str) -> LineError:
        return LineError("JSON_INVALID", message, self._line_at(index))

    def _line_at(self, index: int) -> int:
        self._line += self._data.count(b"\n", self._counted, index)
        self._counted = index
        return self._line


def json_documents(file: UpstreamFile) -> Iterator[JsonNode]:
    """The top-level values of a file. JSON lines are streamed; anything else is read whole."""
    if is_json_lines(file):
        return json_lines(file)
    data = file.content(MAX_JSON_BYTES)
    return JsonScanner(data).values(0, len(data), _BETWEEN_DOCUMENTS)


def json_document(file: UpstreamFile, limit: int = MAX_JSON_BYTES) -> JsonNode:
    """The value of a file that holds just one."""
    data = file.content(limit)
    documents = list(islice(JsonScanner(data).values(0, len(data), _BETWEEN_DOCUMENTS), 2))
    if len(documents) != 1:
        line, found = (documents[1].line, "a second") if documents else (1, "none")
        raise LineError("JSON_INVALID", f"Expected one JSON value in the file, found {found}.", line)
    return documents[0]


def json_lines(file: UpstreamFile, *, progress: bool = True) -> Iterator[JsonNode]:
    """Each line that is not blank, not yet parsed."""
    offset = number = 0
    with file.unpacked(progress=progress) as stream:
        while line := stream.readline(MAX_JSON_BYTES + 1):
            number += 1
            if len(line) > MAX_JSON_BYTES:
                message = f"Expected a line of at most {MAX_JSON_BYTES // 2**20} MiB, found more. Use JSON lines."
                raise LineError("FILE_TOO_LARGE", message, number)
            offset += len(line)
            if rest := line.removeprefix(BOM_UTF8).lstrip():
                yield JsonNode(rest.rstrip(), offset - len(rest), number)


def member(members: Mapping[str, JsonNode], key: str) -> JsonNode:
    if key not in members:
        raise ExpectedError("RECORD_INVALID", f"Expected the field {key!r}, found none.")
    return members[key]


def opens_an_object(head: bytes) -> bool:
    return head.lstrip(BOM_UTF8 + b" \t\r\n").startswith(b"{")


def is_named_json(file: UpstreamFile) -> bool:
    return file.name.lower().endswith((".json", ".jsonl"))


def is_json_lines(file: UpstreamFile) -> bool:
    """Two lines decide, so that a broken first line costs only its own record."""
    lines = (node.written for node in json_lines(file, progress=False))
    first, second = next(lines, b""), next(lines, b"")
    return _is_object(first) or (not first.endswith((b"[", b":", b",")) and _is_object(second))


def _is_object(line: bytes) -> bool:
    try:
        return line.startswith(b"{") and isinstance(orjson.loads(_constants_quoted(line)), dict)
    except orjson.JSONDecodeError:
        return False


def _constants_quoted(text: bytes) -> bytes:
    if b"NaN" not in text and b"Infinity" not in text:
        return text
    return _TEXT_OR_CONSTANT.sub(lambda found: b'"%b"' % found[1] if found[1] else found[0], text)


def _refuse_duplicates(members: list[tuple[str, Any]]) -> None:
    if len(dict(members)) != len(members):
        [(key, _)] = Counter(key for key, _ in members).most_common(1)
        raise ExpectedError("DUPLICATE_KEY", duplicate_key(key))


def _syntax_error(error: json.JSONDecodeError, first_line: int) -> LineError:
    if error.msg == "depth limit exceeded":
        return LineError("NESTING_TOO_DEEP", _TOO_DEEP, first_line + error.lineno - 1)
    found = error.doc[error.pos : error.pos + 20].partition("\n")[0]
    where = f"found {found!r} at column {error.colno}" if error.doc[error.pos :].strip() else "found the text cut short"
    return LineError("JSON_INVALID", f"Expected valid JSON, {where} ({error.msg}).", first_line + error.lineno - 1)
