"""Synthetic logs and statements."""

from contextlib import contextmanager

import pytest

from graph_api.errors import ExpectedError
from graph_api.ledger import merkle

ORIGIN = "example.org/log"
ACTOR = "actor-7f3a"
SUBJECT = "ab" * 32
PREDICATE = {"kind": "REPRODUCED", "signer": ACTOR, "audience": ORIGIN, "claimedAt": "2026-01-31T12:00:00Z"}


class MemoryLog:
    """Builds each root and proof from nothing but the subtrees listed for it."""

    def __init__(self, size):
        self.leaves = [f'{{"n":{index},"name":"é"}}' for index in range(size)]
        self.hashes = [merkle.leaf_hash(leaf.encode()) for leaf in self.leaves]
        self.subtrees = {}
        frontier = merkle.Frontier()
        for hashed in self.hashes:
            for height, completed in enumerate(frontier.append(hashed)):
                self.subtrees[height, frontier.size] = completed

    def fetch(self, subtrees):
        return {subtree: self.subtrees[subtree] for subtree in subtrees}

    def root(self, size):
        return merkle.root(size, self.fetch(merkle.root_subtrees(size)))

    def inclusion(self, index, size):
        return merkle.inclusion_proof(index, size, self.fetch(merkle.inclusion_subtrees(index, size)))

    def consistency(self, old, size):
        return merkle.consistency_proof(old, size, self.fetch(merkle.consistency_subtrees(old, size)))


@contextmanager
def refused(code, match=None):
    with pytest.raises(ExpectedError, match=match) as caught:
        yield caught
    assert caught.value.code == code


def subtree_hash(leaf_hashes):
    """The root of the tree over these leaves, however many they are."""
    frontier = merkle.Frontier()
    for hashed in leaf_hashes:
        frontier.append(hashed)
    return frontier.root()
