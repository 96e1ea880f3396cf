"""YAML with the 1.2 core schema: `no` and timestamps are text, `1e-5` is a number.

Only ruamel's parser is used. Its loader also reads timestamps, merge keys and `1_000`, which would change digests.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from graph_api.importers.files import UpstreamFile
from graph_api.importers.importer import LineError
from graph_api.importers.syntax.nodes import Shape, decoded, duplicate_key
from graph_api.manifests.validation import shown

MAX_YAML_BYTES = 4 * 2**20
MAX_DEPTH = 64
MAX_ALIASED_BYTES = 16 * 2**20  # that the aliases of a file stand for, all told

_CORE_TAG = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", _CORE_TAG + "str"}
_TAGS = {None, *_TEXT_TAGS, *(_CORE_TAG + name for name in ("null", "bool", "int", "float", "seq", "map"))}
_WORDS = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,400})|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<float>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)


@dataclass(slots=True)
class YamlNode:
    data: bytes  # the whole file
    shape: Shape
    line: int
    span: tuple[int, int]
    content: Any
    members: dict[str, YamlNode] = field(default_factory=dict)
    weight: int = 1  # its size with every alias written out
    own_fault: LineError | None = None
    inner_fault: LineError | None = None

    @property
    def written(self) -> bytes:
        return self.data[self.span[0] : self.span[1]]

    def value(self) -> Any:
        if fault := self.own_fault or self.inner_fault:
            raise fault
        return self.content

    def children(self) -> Iterator[tuple[str, YamlNode]]:
        if self.own_fault:
            raise self.own_fault
        return iter(self.members.items())


def yaml_documents(file: UpstreamFile) -> Iterator[YamlNode]:
    """The documents of a file, without the empty ones."""
    data = file.content(MAX_YAML_BYTES)
    text = decoded(data)
    try:
        yield from _Composer(data, text).documents()
    except MarkedYAMLError as error:
        message = f"Expected valid YAML at column {error.problem_mark.column + 1}: {error.problem}."
        raise LineError("YAML_INVALID", message, error.problem_mark.line + 1) from None
    except ReaderError as error:
        message = f"Expected valid YAML, found the control character U+{error.character:04X}."
        raise LineError("YAML_INVALID", message, text.count("\n", 0, error.position) + 1) from None


class _Composer:
    def __init__(self, data: bytes, text: str) -> None:
        self._data = data
        self._events = _events(text)
        self._offsets: Sequence[int] = (
            range(len(data) + 1)
            if text.isascii()
            else array("I", accumulate(map(len, map(str.encode, text)), initial=0))
        )
        self._anchors: dict[str, YamlNode] = {}
        self._aliased = 0

    def documents(self) -> Iterator[YamlNode]:
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                self._anchors = {}
                node = self._node(next(self._events), 0)
                if node.content is not None:
                    yield node

    def _node(self, event: Any, depth: int) -> YamlNode:
        line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            return self._alias(event.anchor, line)
        if depth > MAX_DEPTH:
            raise LineError(
                "NESTING_TOO_DEEP", f"Expected YAML nested at most {MAX_DEPTH} levels deep, found more.", line
            )
        span = self._offsets[event.start_mark.index], self._offsets[event.end_mark.index]
        if isinstance(event, events.ScalarEvent):
            node = YamlNode(self._data, "scalar", line, span, _scalar(event), weight=len(event.value) + 4)
        else:
            is_object = isinstance(event, events.MappingStartEvent)
            node = YamlNode(self._data, "object" if is_object else "list", line, span, None)
            self._fill(node, depth, flow=bool(event.flow_style))
        if event.tag not in _TAGS:
            node.own_fault = LineError("YAML_INVALID", f"Expected a core YAML tag, found {shown(event.tag)}.", line)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _fill(self, node: YamlNode, depth: int, *, flow: bool) -> None:
        end = node.span[1]
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            key = str(len(node.members))
            if node.shape == "object":
                line = self._node(event, depth + 1).line
                if not isinstance(event, events.ScalarEvent):
                    raise LineError("YAML_INVALID", "Expected a key that is text, found a collection or alias.", line)
                key, event = event.value, next(self._events)
                if key in node.members:
                    node.own_fault = LineError("DUPLICATE_KEY", duplicate_key(key), line)
            child = node.members[key] = self._node(event, depth + 1)
            node.weight += child.weight + len(key)
            node.inner_fault = node.inner_fault or child.own_fault or child.inner_fault
            end = max(child.span[1], self._offsets[event.end_mark.index])
        # The end event of a block stands at the next token, past any comments, so a block ends with its last value.
        node.span = node.span[0], self._offsets[event.end_mark.index] if flow else end
        values = {key: child.content for key, child in node.members.items()}
        node.content = values if node.shape == "object" else list(values.values())

    def _alias(self, anchor: str, line: int) -> YamlNode:
        if anchor not in self._anchors:
            raise LineError("YAML_INVALID", f"Expected a finished anchor before the alias {shown(anchor)}.", line)
        self._aliased += self._anchors[anchor].weight
        if self._aliased > MAX_ALIASED_BYTES:
            message = f"Expected aliases that stand for at most {MAX_ALIASED_BYTES // 2**20} MiB, found more."
            raise LineError("TOO_MANY_ALIASES", message, line)
        return self._anchors[anchor]


def _events(text: str) -> Iterator[Any]:
    line = 1
    try:
        for event in YAML(typ="safe", pure=True).parse(text):
            line = event.end_mark.line + 1
            yield event
    except AssertionError, ValueError, OverflowError:  # how ruamel meets `%YAML 1.3` and `"\UFFFFFFFF"`
        raise LineError("YAML_INVALID", "Expected valid YAML, found a bad version or escape.", line) from None


def _scalar(event: Any) -> Any:
    text = event.value
    if event.tag in _TEXT_TAGS or (event.style and event.tag is None):
        # JSON, which is YAML too, escapes a character past U+FFFF as two surrogates.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if text in _WORDS:
        return _WORDS[text]
    number = _NUMBER.fullmatch(text)
    if number is None:
        return text
    if number["decimal"] or number["based"]:
        return int(text, 0 if number["based"] else 10)
    return float(text.replace(".", "") if number["special"] else text)
