import json
from base64 import b64decode
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_api.errors import ExpectedError
from graph_api.ledger import merkle
from tests.ledger.samples import MemoryLog, refused, subtree_hash

LOG = MemoryLog(600)
positions = st.integers(2, 600).flatmap(lambda size: st.tuples(st.integers(1, size - 1), st.just(size)))


def defined_root(leaves):
    """RFC 6962, section 2.1."""
    if len(leaves) < 2:
        return sha256(b"\0" + leaves[0].encode() if leaves else b"").digest()
    half = max(2**power for power in range(12) if 2**power < len(leaves))
    return sha256(b"\1" + defined_root(leaves[:half]) + defined_root(leaves[half:])).digest()


def accepts_vector(kind, case):
    proof = [b64decode(hashed) for hashed in case["proof"] or []]
    try:
        if kind == "inclusion":
            leaf, root = b64decode(case["leafHash"]), b64decode(case["root"])
            merkle.verify_inclusion(leaf, case["leafIdx"], case["treeSize"], proof, root)
        else:
            old_root, root = b64decode(case["root1"]), b64decode(case["root2"])
            merkle.verify_consistency(case["size1"], old_root, case["size2"], root, proof)
    except ExpectedError:
        return False
    return True


@pytest.mark.parametrize("kind", ["inclusion", "consistency"])
def test_published_vectors_get_their_verdicts(shared_data, kind):
    cases = json.loads((shared_data / f"vectors/rfc6962/{kind}.json").read_text())
    valid = {case["file"] for case in cases if not case["wantErr"]}
    # Its roots are 12-byte placeholders, and we take only whole hashes.
    valid.discard("consistency/additional/sizes-are-equal-one-and-proof-is-empty.json")
    assert len(cases) == 98
    assert {case["file"] for case in cases if accepts_vector(kind, case)} == valid


@given(st.integers(0, 300), st.integers(0, 300))
def test_a_log_resumed_from_its_frontier_has_the_root_that_the_rfc_defines(first, more):
    frontier = merkle.Frontier()
    for hashed in LOG.hashes[:first]:
        frontier.append(hashed)
    frontier = merkle.Frontier(frontier.size, frontier.packed)
    size = first + more
    for hashed in LOG.hashes[first:size]:
        frontier.append(hashed)
    assert frontier.root() == LOG.root(size) == defined_root(LOG.leaves[:size])


def test_appending_yields_every_perfect_subtree():
    assert len(LOG.subtrees) == 2 * 600 - (600).bit_count()
    for (height, end), hashed in LOG.subtrees.items():
        assert hashed == subtree_hash(LOG.hashes[end - 2**height : end])


def test_every_proof_of_a_small_log_verifies():
    for size in range(34):
        for index in range(size):
            merkle.verify_inclusion(LOG.hashes[index], index, size, LOG.inclusion(index, size), LOG.root(size))
        for old in range(size + 1):
            merkle.verify_consistency(old, LOG.root(old), size, LOG.root(size), LOG.consistency(old, size))


@given(positions)
def test_a_proof_does_not_serve_another_record_or_position(position):
    index, size = position
    proof, root = LOG.inclusion(index, size), LOG.root(size)
    merkle.verify_inclusion(LOG.hashes[index], index, size, proof, root)
    with refused("BAD_PROOF", f"expected root {root.hex()}, found [0-9a-f]{{64}}"):
        merkle.verify_inclusion(LOG.hashes[index - 1], index, size, proof, root)
    with refused("BAD_PROOF"):
        merkle.verify_inclusion(LOG.hashes[index], index - 1, size, proof, root)


@given(positions, st.integers(0, 600))
def test_a_rewritten_history_or_altered_proof_is_not_consistent(position, choice):
    old, size = position
    proof = LOG.consistency(old, size)
    merkle.verify_consistency(old, LOG.root(old), size, LOG.root(size), proof)
    rewritten = LOG.hashes[:old]
    rewritten[choice % old] = bytes(32)
    with refused("BAD_PROOF"):
        merkle.verify_consistency(old, subtree_hash(rewritten), size, LOG.root(size), proof)
    proof[choice % len(proof)] = bytes(32)
    with refused("BAD_PROOF"):
        merkle.verify_consistency(old, LOG.root(old), size, LOG.root(size), proof)


def test_positions_outside_the_log_are_refused():
    for index in (-1, 5):
        with refused("OUT_OF_RANGE", f"no entry {index}"):
            merkle.inclusion_subtrees(index, 5)
    for old in (-1, 6):
        with refused("OUT_OF_RANGE", f"never had size {old}"):
            merkle.consistency_subtrees(old, 5)


def test_a_frontier_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match="size 3"):
        merkle.Frontier(3, bytes(32))
