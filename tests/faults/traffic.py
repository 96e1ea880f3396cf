"""Readers and writers to keep a server busy, and the checks on what they saw."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.support.commands import graph_api
from tests.support.people import mutation

STANDINGS = """{
  runs(first: 5) { totalCount nodes { digest rank exclusions origins { snapshot { name } } } }
  comparisonGroups(first: 3) { nodes { leader { digest } ranking(first: 5) { totalCount nodes { digest rank } } } }
}"""
_PAGE = """query ($after: String, $first: Int!) {
  runs(first: $first, after: $after) { totalCount nodes { digest } pageInfo { hasNextPage endCursor } }
}"""


def knob(name, default):
    """How long a `long` test goes on, such as its KILLS, RUNS or SECONDS, or its SEED."""
    return int(os.environ.get(f"GRAPH_API_TEST_{name}", default))


@contextmanager
def repeating(*actions):
    """Calls each action again and again in a thread of its own, and raises what any of them raised."""
    done = threading.Event()

    def repeat(action):
        while not done.is_set():
            action()

    with ThreadPoolExecutor(len(actions)) as threads:
        running = [threads.submit(repeat, action) for action in actions]
        try:
            yield
        finally:
            done.set()
    for each in running:
        each.result()


def publish(server, token, *manifests):
    document = f"[{', '.join(manifest.text for manifest in manifests)}]"
    return server.post(mutation("publish"), {"input": {"document": document}}, token=token)


def acknowledged(response):
    answer = response.json()
    return "errors" not in answer and not answer["data"]["publish"]["userErrors"]


def all_runs(server, first=500):
    """Pages through them, and fails on a duplicate or a gap."""
    digests, totals, after = [], set(), None
    while True:
        page = server.data(_PAGE, {"after": after, "first": first})["runs"]
        digests += [node["digest"] for node in page["nodes"]]
        totals.add(page["totalCount"])
        if not page["pageInfo"]["hasNextPage"]:
            assert totals == {len(digests)} == {len(set(digests))}
            return set(digests)
        after = page["pageInfo"]["endCursor"]


class Witness:
    """Keeps the answers given at the head, to ask for each again at its position."""

    def __init__(self, server):
        self._server = server
        self.answers = {}
        self.reads = 0

    def read(self):
        """Returns the log size. Each read has a new connection, so that any worker may get it."""
        answer = self._server.post(STANDINGS, headers={"connection": "close"}).json()
        assert "errors" not in answer, answer["errors"]
        size = answer["extensions"]["logSize"]
        assert self.answers.setdefault(size, answer) == answer
        self.reads += 1
        return size

    def check(self):
        for size, answer in self.answers.items():
            assert self._server.post(STANDINGS, asOf=size).json() == answer


def audited_size(settings):
    result = graph_api(settings, "audit", "--json")
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)["logSize"]
