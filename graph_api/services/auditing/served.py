"""Compares the lists that a server's API gives with the scratch graph, both ways."""

import asyncio
import sqlite3
from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing, closing
from typing import Any

from graph_api.client.api import NO_VERDICT, Api
from graph_api.errors import ExpectedError
from graph_api.progress import Progress
from graph_api.services.auditing.audit import Report
from graph_api.services.auditing.damage import Damage, differences, failure, shown
from graph_api.services.auditing.expected import SUBJECTS, Derived, Node, Subject
from graph_api.services.auditing.scratch import Scratch

PAGE = 500

_PAST_A_LIMIT = {"COST_EXCEEDED", "LIMIT_EXCEEDED", "DEADLINE_EXCEEDED"}


async def compare(api: Api, scratch: Scratch, report: Report, progress: Progress) -> None:
    """At the position `report.size`, which is that of `scratch`."""
    derived = Derived(scratch, report.size)
    for subject in SUBJECTS:
        with closing(sqlite3.connect("")) as unseen:  # a file, so that memory stays bounded
            try:
                await _compare_list(api, subject, derived, unseen, report, progress)
            except ExpectedError as error:
                if error.code in NO_VERDICT:
                    raise
                report.add(failure(subject.kind.label, error, "the server fails to list them: "))


async def _compare_list(
    api: Api, subject: Subject, derived: Derived, unseen: sqlite3.Connection, report: Report, progress: Progress
) -> None:
    label, done = subject.kind.label, 0
    unseen.execute("CREATE TABLE keys (key PRIMARY KEY) WITHOUT ROWID")
    for keys in derived.scratch.keys(subject.kind):
        report.nodes[label] += unseen.executemany("INSERT INTO keys VALUES (?)", zip(keys)).rowcount
    count = report.nodes[label]
    counted = await api.ask(f"{{ {subject.root} {{ totalCount }} }}", as_of=report.size)
    if (total := _value_at(counted, [subject.root, "totalCount"])) != count:
        report.add(Damage(label, "", f"the server counts {shown(total)} of them, and the log gives {count}"))
    async with aclosing(_pages(api, subject, report.size)) as pages:
        async for nodes in pages:
            for damage in _compare_page(subject, derived, unseen, nodes):
                report.add(damage)
            progress(f"Comparing {subject.root}", done := done + len(nodes), count)
            if done > 2 * count + PAGE:  # it need never end
                break
    for (key,) in unseen.execute("SELECT key FROM keys"):
        report.add(Damage(label, key, "the log gives it, and the server leaves it out"))


def _compare_page(subject: Subject, derived: Derived, unseen: sqlite3.Connection, nodes: list[Any]) -> Iterator[Damage]:
    label, paths = subject.kind.label, {name: name.split(".") for name in subject.fields}
    keys = [str(_value_at(node, ["id"])).removeprefix(f"{label}:")[:200] for node in nodes]
    held = {
        key: Node(derived.as_worded(subject.kind, key, properties), edges, derived)
        for key, properties, edges in derived.scratch.read(subject.kind, keys)
    }
    for key, node in zip(keys, nodes, strict=True):
        if key not in held:
            yield Damage(label, key, "the server lists it, and no entry of the log accounts for it")
            continue
        if not unseen.execute("DELETE FROM keys WHERE key = ?", [key]).rowcount:
            yield Damage(label, key, "the server lists it twice")
        expected = {name: value_of(held[key]) for name, value_of in subject.fields.items()}
        found = {name: _value_at(node, path) for name, path in paths.items()}
        if found != expected:
            yield from (Damage(label, key, problem) for problem in differences(expected, found))


async def _pages(api: Api, subject: Subject, size: int) -> AsyncGenerator[list[Any]]:
    """The server works on each page while the one before is being compared."""
    page = f"nodes {{ id {_selection(subject.fields)} }} pageInfo {{ hasNextPage endCursor }}"
    query = f"query($first: Int!, $after: String) {{ {subject.root}(first: $first, after: $after) {{ {page} }} }}"
    first = PAGE

    async def fetch(after: Any) -> Any:
        nonlocal first
        while True:
            try:
                return _value_at(await api.ask(query, as_of=size, first=first, after=after), [subject.root])
            except ExpectedError as error:
                if error.code not in _PAST_A_LIMIT or first == 1:
                    raise
                first //= 2

    fetching = asyncio.create_task(fetch(None))
    try:
        while True:
            match await fetching:
                case {"nodes": [_, *_] as nodes, "pageInfo": {"hasNextPage": True, "endCursor": after}}:
                    fetching = asyncio.create_task(fetch(after))
                    await asyncio.sleep(0.002)  # lets the request go out
                    yield nodes
                case {"nodes": list(nodes)}:
                    yield nodes
                    return
                case _:
                    return
    finally:
        fetching.cancel()


def _selection(paths: Iterable[str]) -> str:
    """GraphQL merges fields of one name."""
    return " ".join(path.replace(".", " { ") + " }" * path.count(".") for path in paths)


def _value_at(answer: Any, path: list[str]) -> Any:
    """An answer may have any shape. What it lacks is null."""
    for step, name in enumerate(path):
        if step and isinstance(answer, list):
            return [_value_at(each, path[step:]) for each in answer]
        answer = answer.get(name) if isinstance(answer, dict) else None
    return answer
